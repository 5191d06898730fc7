package fn

import (
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// CastIsFree reports whether a cast changes no stored value.
func CastIsFree(from, to types.Type) bool {
	switch {
	case from.Same(to):
		return true
	case from.IsInteger() && to.IsInteger(), from.IsApproximate() && to.IsApproximate():
		return from.Kind <= to.Kind
	case from.IsText() && to.Kind == types.KindVarchar, from.IsBinary() && to.Kind == types.KindVarbinary:
		return from.Precision <= to.Precision
	case from.Kind != to.Kind, isString(from), from.Kind == types.KindRecord:
		return false
	case from.IsInterval():
		return true
	case from.IsTimestamp() && from.TicksPerSecond() != to.TicksPerSecond():
		return false
	}
	return from.Precision <= to.Precision && from.Scale == to.Scale &&
		slices.EqualFunc(from.Fields, to.Fields, func(a, b types.Field) bool { return CastIsFree(a.Type, b.Type) })
}

// Cast returns how to convert a value. If try is set, a value that cannot be
// converted gives NULL and not an error.
func Cast(from, to types.Type, try bool, zone *time.Location) (Binding, error) {
	c := caster{from: from, to: to, try: try, zone: zone}
	b, err := c.bind()
	b.Params = []types.Type{from}
	b.Result = b.Result.WithNullable(!b.Result.NotNull || !from.NotNull || try)
	b.MayFail = b.MayFail && !try
	return b, err
}

type caster struct {
	from, to types.Type
	try      bool
	zone     *time.Location
}

func (c caster) bind() (Binding, error) {
	from, to := c.from, c.to
	switch {
	case from.Kind == types.KindNull:
		return c.lossy(eachRow((*row).setNull)), nil
	case to.Kind == from.Kind && len(from.Fields) == len(to.Fields) && len(from.Fields) > 0:
		return c.nested()
	case CastIsFree(from, to):
		return c.total(loop(func(in *Input, out *batch.Vector) { out.CopyRows(in.Args[0], in.Rows) })), nil
	case to.IsText():
		return c.total(c.toText()), nil
	case to.IsBinary() && isString(from):
		return c.total(c.toBytes()), nil
	case from.IsText() && (to.IsNumeric() || isBoolean(to) || isMoment(to)):
		return c.fromText(), nil
	case (from.IsNumeric() || isBoolean(from)) && (to.IsNumeric() || isBoolean(to)):
		return c.betweenNumbers(), nil
	case isMoment(from) && isMoment(to) && (from.IsTimestamp() || to.IsTimestamp() || from.Kind == to.Kind):
		return c.betweenMoments(), nil
	}
	return Binding{}, c.refusal()
}

func (c caster) refusal() error {
	err := diag.Errorf(diag.Span{}, diag.Type, "cannot cast %s to %s", c.from, c.to)
	switch {
	case c.from.IsNumeric() && isDated(c.to):
		return err.Hintf("use TO_TIMESTAMP_LTZ(x, 3) for milliseconds since 1970, or TO_TIMESTAMP_LTZ(x, 0) for seconds")
	case isDated(c.from) && c.to.IsNumeric():
		return err.Hintf("use EXTRACT, or UNIX_TIMESTAMP(CAST(x AS STRING)) for the seconds since 1970")
	case c.from.IsNumeric() && c.to.IsInterval():
		return err.Hintf("multiply, as in x * INTERVAL '1' DAY")
	}
	return err
}

// total binds a cast that has a result for every value.
func (c caster) total(newKernel func() Kernel) Binding {
	return Binding{Result: c.to.Required(), NewKernel: newKernel}
}

// lossy binds a cast that gives NULL for some values.
func (c caster) lossy(newKernel func() Kernel) Binding {
	return Binding{Result: c.to.Optional(), NewKernel: newKernel}
}

// partial binds a cast that rejects the values for which convert reports false.
func (c caster) partial(convert func(*row) bool) Binding {
	b := c.total(eachRow(func(r *row) {
		switch {
		case convert(r):
		case c.try:
			r.setNull()
		default:
			r.err = c.rejection(r)
		}
	}))
	b.MayFail = true
	return b
}

func (c caster) rejection(r *row) error {
	value := string(text.Style{Zone: c.zone}.Append(nil, &c.from, r.Args[0], r.i))
	if c.from.IsText() {
		value = quote(value)
	}
	err := failure("cannot cast %s to %s", value, c.to)
	if c.to.IsTimestamp() && c.to.TicksPerSecond() == 1e9 {
		err.Message += ", which reaches from 1678 to 2261"
	}
	if c.from.IsText() && isDated(c.to) {
		return err.Hintf("write it like '2025-03-01 10:00:00', or read another form with TO_TIMESTAMP(text, pattern); TRY_CAST gives NULL for such a value")
	}
	return err.Hintf("TRY_CAST gives NULL for such a value")
}

func (c caster) betweenMoments() Binding {
	zone := c.zone
	if c.from.Kind == c.to.Kind { // an instant stays that instant
		zone = time.UTC
	}
	from, to := timeline{c.from, zone}, timeline{c.to, zone}
	b := c.partial(func(r *row) bool {
		stored, ok := to.store(from.wall(r.int(0)))
		r.setInt(stored)
		return ok
	})
	b.MayFail = to.isShort()
	return b
}

// nested converts the parts of an ARRAY, MAP, MULTISET or ROW.
func (c caster) nested() (Binding, error) {
	b := Binding{Result: c.to.Required()}
	b.Result.Fields = slices.Clone(c.to.Fields)
	parts := make([]Binding, len(c.to.Fields))
	for k, f := range c.to.Fields {
		var err error
		if parts[k], err = Cast(c.from.Fields[k].Type, f.Type, false, c.zone); err != nil {
			return b, err
		}
		b.MayFail = b.MayFail || parts[k].MayFail
		b.Result.Fields[k].Type = parts[k].Result.WithNullable(!f.Type.NotNull || !parts[k].Result.NotNull)
	}
	b.NewKernel = eachRowWith(func() func(*row) {
		converters := make([]*partConverter, len(parts))
		for k, part := range parts {
			converters[k] = newPartConverter(part)
		}
		return func(r *row) {
			if r.err = convertParts(r, converters); r.err != nil && c.try {
				r.err = nil
				r.setNull()
			}
		}
	})
	return b, nil
}

func convertParts(r *row, converters []*partConverter) error {
	from, to := batch.Range{Start: int32(r.i), End: int32(r.i) + 1}, r.i
	if r.out.Type.Storage() == types.StoreList {
		from = r.list(0)
		to = r.out.NewList(r.i, from.Len())
	}
	for k := range converters {
		converted, err := converters[k].convert(r.Args[0].Children[k], from)
		if err != nil {
			return err
		}
		for j := range from.Len() {
			r.out.Children[k].Set(to+j, converted, j)
		}
	}
	return nil
}

// partConverter runs a cast over a range of one child of a nested vector.
type partConverter struct {
	kernel  Kernel
	in      Input
	out     *batch.Vector
	present []int32
}

func newPartConverter(cast Binding) *partConverter {
	return &partConverter{kernel: cast.NewKernel(), in: Input{Args: batch.NewVectors(cast.Params)}, out: batch.NewVector(cast.Result)}
}

func (p *partConverter) convert(src *batch.Vector, elements batch.Range) (*batch.Vector, error) {
	gathered := p.in.Args[0]
	gathered.Reset(0)
	gathered.Append(src, elements.Rows())
	p.out.Reset(elements.Len())
	p.out.AddNulls(gathered)
	p.in.Rows = gathered.WithoutNulls(batch.All(elements.Len()), &p.present)
	return p.out, p.kernel(&p.in, p.out)
}

// constantAs returns a constant argument as a value of type t.
func (c *Call) constantAs(arg Arg, t types.Type) (*batch.Vector, error) {
	b, err := Cast(arg.Type, t, false, c.Zone)
	if err != nil {
		return nil, diag.At(arg.Span, diag.Type, err)
	}
	value, err := newPartConverter(b).convert(arg.Constant, batch.Range{End: 1})
	return value, diag.At(arg.Span, diag.Data, err)
}
