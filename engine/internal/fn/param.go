package fn

import (
	"fmt"
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// param is what a function accepts in one place.
type param struct {
	// what completes the sentence "it needs ...".
	what    string
	accepts func(types.Type) bool
	// as is the type of a bare NULL here, and of any argument if converts is set.
	as       types.Type
	converts bool

	optional, repeats bool
}

var (
	aText    = param{what: "text", accepts: types.Type.IsText, as: types.String}
	aBinary  = param{what: "bytes", accepts: types.Type.IsBinary, as: types.Bytes}
	aString  = param{what: "text or bytes", accepts: isString, as: types.String}
	aBoolean = param{what: "a condition", accepts: isBoolean, as: types.Boolean}
	anInt    = param{what: "an integer", accepts: types.Type.IsInteger, as: types.Int}
	aNumber  = param{what: "a number", accepts: types.Type.IsNumeric, as: types.Int}
	aDouble  = param{what: "a number", accepts: types.Type.IsNumeric, as: types.Double, converts: true}
	aMoment  = param{what: "a date, time or timestamp", accepts: isMoment, as: types.Timestamp(3)}
	anArray  = param{what: "an array", accepts: isArray, as: types.Array(types.Null)}
	aMap     = param{what: "a map", accepts: isMap, as: types.Map(types.Null, types.Null)}
	anything = param{what: "a value", accepts: func(types.Type) bool { return true }}
)

func isString(t types.Type) bool  { return t.IsText() || t.IsBinary() }
func isBoolean(t types.Type) bool { return t.Kind == types.KindBoolean }
func isArray(t types.Type) bool   { return t.Kind == types.KindArray }
func isMap(t types.Type) bool     { return t.Kind == types.KindMap }
func isDated(t types.Type) bool   { return t.Kind == types.KindDate || t.IsTimestamp() }
func isMoment(t types.Type) bool  { return t.Kind == types.KindTime || isDated(t) }

func optional(p param) param {
	p.optional = true
	return p
}

// repeated is a last parameter that takes one argument or more.
func repeated(p param) param {
	p.repeats = true
	return p
}

// oneOf accepts what either parameter does.
func oneOf(p, q param) param {
	return param{
		what:    p.what + " or " + q.what,
		accepts: func(t types.Type) bool { return p.accepts(t) || q.accepts(t) },
		as:      p.as,
	}
}

// values returns the arguments that are not keywords.
func (c *Call) values() []Arg {
	return slices.DeleteFunc(slices.Clone(c.Args), func(arg Arg) bool { return arg.Symbol != "" })
}

// symbol returns the keyword at position k of all arguments, or "".
func (c *Call) symbol(k int) string {
	if k >= len(c.Args) {
		return ""
	}
	return c.Args[k].Symbol
}

// match checks the values of a call, and returns the types they are cast to.
func (c *Call) match(params []param) ([]types.Type, error) {
	args := c.values()
	if err := c.checkCount(len(args), params); err != nil {
		return nil, err
	}
	matched := make([]types.Type, len(args))
	for k, arg := range args {
		p, isNull := params[min(k, len(params)-1)], arg.Type.Kind == types.KindNull
		if !isNull && !p.accepts(arg.Type) {
			return nil, diag.Errorf(arg.Span, diag.Type, "%s needs %s here, but this is %s", c.Name, p.what, arg.Type)
		}
		matched[k] = arg.Type
		if isNull || p.converts {
			matched[k] = p.as.WithNullable(!arg.Type.NotNull)
		}
	}
	return matched, nil
}

func (c *Call) checkCount(count int, params []param) error {
	fewest, most := 0, len(params)
	for _, p := range params {
		if !p.optional {
			fewest++
		}
		if p.repeats {
			most = math.MaxInt
		}
	}
	var wanted string
	switch {
	case fewest <= count && count <= most:
		return nil
	case fewest == most:
		wanted = arguments(most)
	case count < fewest:
		wanted = "at least " + arguments(fewest)
	default:
		wanted = "at most " + arguments(most)
	}
	return diag.Errorf(c.Span, diag.Type, "%s takes %s, not %d", c.Name, wanted, count)
}

func arguments(n int) string {
	if n == 1 {
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", n)
}

// unify returns the type that join gives to all of args.
func (c *Call) unify(args []Arg, join func(a, b types.Type) (types.Type, bool)) (types.Type, error) {
	common := args[0].Type
	for _, arg := range args[1:] {
		wider, ok := join(common, arg.Type)
		if !ok {
			return common, diag.Errorf(arg.Span, diag.Type, "%s cannot mix %s and %s", c.Name, common, arg.Type).
				Hintf("CAST them to one type")
		}
		common = wider
	}
	return common, nil
}

func (a Arg) isConstant() bool { return a.Constant != nil && !a.Constant.IsNull(0) }

// constantInt returns the value of an integer argument, if all rows share it.
func (a Arg) constantInt() (int64, bool) {
	if !a.isConstant() || !a.Type.IsInteger() {
		return 0, false
	}
	return a.Constant.Ints[0], true
}

// constantText returns the value of a text argument, if all rows share it.
func (a Arg) constantText() (string, bool) {
	if !a.isConstant() || !a.Type.IsText() {
		return "", false
	}
	return a.Constant.Strings[0], true
}
