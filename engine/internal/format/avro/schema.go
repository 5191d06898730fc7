// Package avro reads and writes rows in Avro's binary encoding.
//
// A library parses and checks schemas. Values go straight between bytes and
// columns, by functions that are compiled for a schema and a table.
package avro

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/twmb/avro"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
)

// mostDepth bounds the nesting of a recursive schema's values.
const mostDepth = 500

type node = avro.SchemaNode

// Schema is the schema of a record.
type Schema struct {
	text  string
	root  *node
	named map[string]*node
}

// Parse reads a schema.
func Parse(text string) (*Schema, error) {
	parsed, err := avro.Parse(text)
	if err != nil {
		return nil, err
	}
	s := &Schema{text: text, root: parsed.Root(), named: map[string]*node{}}
	s.index(s.root)
	s.qualify(s.root, "")
	if record := s.withoutNull(s.root); record.Type != "record" {
		return nil, fmt.Errorf("the schema is of a %s, not of a record", record.Type)
	}
	return s, nil
}

func (s *Schema) String() string { return s.text }

func parts(n *node) (list []*node) {
	for i := range n.Fields {
		list = append(list, &n.Fields[i].Type)
	}
	for i := range n.Branches {
		list = append(list, &n.Branches[i])
	}
	return slices.DeleteFunc(append(list, n.Items, n.Values), func(part *node) bool { return part == nil })
}

func fullName(namespace, name string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return name
	}
	return namespace + "." + name
}

func (s *Schema) index(n *node) {
	if n.Type == "record" || n.Type == "enum" || n.Type == "fixed" {
		s.named[fullName(n.Namespace, n.Name)] = n
	}
	for _, part := range parts(n) {
		s.index(part)
	}
}

// qualify makes each reference to a named type its full name.
func (s *Schema) qualify(n *node, namespace string) {
	if n.Type == "record" {
		namespace = n.Namespace
	} else if name := fullName(namespace, n.Type); s.isReference(n) && s.named[name] != nil {
		n.Type = name
	}
	for _, part := range parts(n) {
		s.qualify(part, namespace)
	}
}

// isReference tells a reference from a definition, even of a type named "record".
func (*Schema) isReference(n *node) bool {
	switch n.Type {
	case "null", "boolean", "int", "long", "float", "double", "string", "bytes":
		return false
	default:
		return n.Name == "" && n.Items == nil && n.Values == nil && n.Branches == nil
	}
}

func (s *Schema) resolve(n *node) *node {
	if s.isReference(n) && s.named[n.Type] != nil {
		return s.named[n.Type]
	}
	return n
}

// withoutNull returns the other branch of a union with null, or else n.
func (s *Schema) withoutNull(n *node) *node {
	others := slices.DeleteFunc(parts(n), func(branch *node) bool { return branch.Type == "null" })
	if n.Type == "union" && len(others) == 1 {
		n = others[0]
	}
	return s.resolve(n)
}

// Columns returns the columns that hold the record's fields.
func (s *Schema) Columns() ([]types.Field, error) {
	row, err := s.typeOf(s.root, nil)
	return row.Fields, err
}

func (s *Schema) typeOf(n *node, within []*node) (t types.Type, err error) {
	switch n = s.withoutNull(n); {
	case slices.Contains(within, n):
		return t, fmt.Errorf("the record %s contains itself", n.Name)
	case n.LogicalType == "decimal" && n.Precision > 0 && n.Precision <= types.MaxDecimalPrecision:
		return types.Decimal(n.Precision, n.Scale), nil
	case n.LogicalType == "date":
		return types.Date, nil
	case strings.HasPrefix(n.LogicalType, "time-"):
		return types.Time(3), nil
	case strings.HasPrefix(n.LogicalType, "timestamp-"):
		return types.TimestampLTZ(digitsOf(n)), nil
	case strings.HasPrefix(n.LogicalType, "local-timestamp-"):
		return types.Timestamp(digitsOf(n)), nil
	}
	var fields []types.Field
	for i, part := range parts(n) {
		if t, err = s.typeOf(part, append(within, n)); err != nil && n.Type != "union" {
			return t, err
		}
		if fields = append(fields, types.Field{Type: t}); n.Type == "record" {
			fields[i].Name = n.Fields[i].Name
		}
	}
	switch n.Type {
	case "record":
		return types.Row(fields...), nil
	case "array":
		return types.Array(t), nil
	case "map":
		return types.Map(types.String, t), nil
	}
	t, ok := map[string]types.Type{
		"boolean": types.Boolean, "int": types.Int, "long": types.BigInt, "float": types.Float, "double": types.Double,
		"string": types.String, "enum": types.String, "bytes": types.Bytes, "fixed": types.Bytes,
	}[n.Type]
	if !ok {
		return t, fmt.Errorf("SQL has no type for a %s of this kind", n.Type)
	}
	return t, nil
}

// digitsOf returns the digits of a second that a time counts.
func digitsOf(n *node) int {
	switch {
	case strings.HasSuffix(n.LogicalType, "-micros"):
		return 6
	case strings.HasSuffix(n.LogicalType, "-nanos"):
		return 9
	default:
		return 3
	}
}

// SchemaOf returns the schema that Flink derives from a table's columns. In its
// legacy mapping, a TIMESTAMP is marked as an instant.
func SchemaOf(columns []types.Field, legacy bool) (*Schema, error) {
	tree, err := describe(types.Row(columns...).Required(), "org.apache.flink.avro.generated.record", legacy)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	return Parse(string(text))
}

type object = map[string]any

func describe(t types.Type, name string, legacy bool) (tree any, err error) {
	if !t.NotNull {
		tree, err = describe(t.Required(), name, legacy)
		return []any{"null", tree}, err
	}
	switch {
	case t.IsText():
		return "string", nil
	case t.IsBinary():
		return "bytes", nil
	case t.IsTimestamp():
		logical := "timestamp-" + []string{"millis", "micros", "nanos"}[max(t.Precision-1, 0)/3]
		if t.Kind == types.KindTimestamp && !legacy {
			logical = "local-" + logical
		}
		return object{"type": "long", "logicalType": logical}, nil
	case t.Kind == types.KindDecimal:
		return object{"type": "bytes", "logicalType": "decimal", "precision": t.Precision, "scale": t.Scale}, nil
	case t.Kind == types.KindArray:
		tree, err = describe(t.Fields[0].Type, name, legacy)
		return object{"type": "array", "items": tree}, err
	case isMap(t):
		tree, err = describe(t.Fields[1].Type, name, legacy)
		return object{"type": "map", "values": tree}, err
	case t.Kind == types.KindRow:
		return describeRecord(t, name, legacy)
	}
	tree, ok := map[types.Kind]any{
		types.KindBoolean: "boolean", types.KindTinyInt: "int", types.KindSmallInt: "int", types.KindInt: "int", types.KindBigInt: "long",
		types.KindFloat: "float", types.KindDouble: "double",
		types.KindDate: object{"type": "int", "logicalType": "date"}, types.KindTime: object{"type": "int", "logicalType": "time-millis"},
	}[t.Kind]
	if !ok {
		return nil, fmt.Errorf("there is no Avro type for %s", t)
	}
	return tree, nil
}

func describeRecord(t types.Type, name string, legacy bool) (any, error) {
	fields := []object{}
	for _, f := range t.Fields {
		tree, err := describe(f.Type, name+"_"+f.Name, legacy)
		if err != nil {
			return nil, err
		}
		if fields = append(fields, object{"name": f.Name, "type": tree}); !f.Type.NotNull {
			fields[len(fields)-1]["default"] = nil
		}
	}
	return object{"type": "record", "name": name, "fields": fields}, nil
}

func isMap(t types.Type) bool {
	return (t.Kind == types.KindMap || t.Kind == types.KindMultiset) && t.Fields[0].Type.IsText()
}

// misfit says that a column and a field cannot hold each other's values.
func misfit(n *node, t types.Type, path string) error {
	return fmt.Errorf("%s is %s, but in Avro it is %s", path, t, strings.TrimSpace(n.LogicalType+" "+n.Type))
}

// units returns how many of its steps make a second, in an integer field and in
// a column that it suits. Both are 1 if neither is a time.
func units(n *node, t types.Type) (inField, inColumn int64, ok bool) {
	inField = int64(math.Pow10(digitsOf(n)))
	switch {
	case t.IsInteger():
		return 1, 1, true
	case t.Kind == types.KindDate:
		return 1, 1, n.LogicalType == "date" || n.LogicalType == ""
	case t.Kind == types.KindTime:
		return inField, 1000, strings.HasPrefix(n.LogicalType, "time-") || n.LogicalType == ""
	case t.IsTimestamp():
		return inField, t.TicksPerSecond(), strings.Contains(n.LogicalType, "timestamp-") || n.LogicalType == ""
	default:
		return 0, 0, false
	}
}

// convert changes the unit of n, or reports false on overflow.
func convert(n, from, to int64) (int64, bool) {
	if from >= to {
		return datetime.FloorDiv(n, from/to), true
	}
	return n * (to / from), n*(to/from)/(to/from) == n
}
