package flink

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Form is how a query must give a column for the gateway's JSON to hold it exactly.
// That has only strings for the keys of maps, whole seconds for times, and no variants.
type Form uint8

// The forms.
const (
	AsItIs Form = iota
	AsEntries
	AsText
	AsTimestamp
	Impossible
)

// FormOf returns that of a column.
func FormOf(t types.Type) Form {
	switch {
	case t.Kind == types.KindMap && fitsJSON(t.Fields[0].Type) && fitsJSON(t.Fields[1].Type):
		return AsEntries // which also tells the key NULL from 'null'
	case hasFraction(t):
		return AsTimestamp
	case fitsJSON(t):
		return AsItIs
	case fitsText(t):
		return AsText
	default:
		return Impossible
	}
}

func hasFraction(t types.Type) bool { return t.Kind == types.KindTime && t.Precision > 0 }

func fitsJSON(t types.Type) bool {
	if (t.Kind == types.KindMap || t.Kind == types.KindMultiset) && !t.Fields[0].Type.IsText() || t.Kind == types.KindVariant || hasFraction(t) {
		return false
	}
	return !slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !fitsJSON(f.Type) })
}

// fitsText reports whether the text of a value can be read in only one way.
func fitsText(t types.Type) bool {
	if len(t.Fields) > 0 {
		return t.Class == "" && !slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !fitsText(f.Type) })
	}
	return t.IsNumeric() || !hasFraction(t) && slices.Contains([]types.Kind{types.KindBoolean, types.KindDate, types.KindTime, types.KindTimestamp}, t.Kind)
}

var changeKinds = map[string]batch.Kind{"INSERT": batch.Insert, "UPDATE_BEFORE": batch.UpdateBefore, "UPDATE_AFTER": batch.UpdateAfter, "DELETE": batch.Delete}

// retracts reports whether the change takes back an earlier row.
func (c Change) retracts() bool { return changeKinds[c.Kind].Retracts() }

// Decode reads rows whose columns were given in their forms.
func Decode(columns []types.Field, rows []Change) (*batch.Batch, error) {
	b := &batch.Batch{Size: len(rows)}
	for _, row := range rows {
		kind, known := changeKinds[row.Kind]
		if !known || len(row.Fields) != len(columns) {
			return nil, fault(diag.Data, "the gateway gave a row of kind %q with %d values, for %d columns", row.Kind, len(row.Fields), len(columns))
		}
		b.Kinds = append(b.Kinds, kind)
	}
	values := make([]any, len(rows))
	for c, column := range columns {
		isText := FormOf(column.Type) == AsText
		for r, row := range rows {
			raw := row.Fields[c]
			if isText {
				raw = textAsJSON(raw)
			}
			var ok bool
			if values[r], ok = decodeValue(column.Type, raw); !ok {
				return nil, fault(diag.Data, "the gateway gave %.100s for %s, which is no %s", row.Fields[c], column.Name, column.Type)
			}
		}
		b.Columns = append(b.Columns, batch.Of(column.Type, values...))
	}
	return b, nil
}

// textAsJSON turns "{1=(2.5, NULL)}" into ["1",["2.5",null]].
func textAsJSON(raw []byte) (converted []byte) {
	var text string
	if json.Unmarshal(raw, &text) != nil || text == "" {
		return raw
	}
	for text != "" {
		end := strings.IndexAny(text, "[]{}(),=")
		if end < 0 {
			return nil
		}
		if leaf := strings.TrimSpace(text[:end]); leaf == "NULL" {
			converted = append(converted, "null"...)
		} else if leaf != "" {
			converted = strconv.AppendQuote(converted, leaf)
		}
		converted, text = append(converted, "[][][],,"[strings.IndexByte("[]{}(),=", text[end])]), text[end+1:]
	}
	return converted
}

// decodeValue returns a value in the form that batch.Of takes.
func decodeValue(t types.Type, raw []byte) (any, bool) {
	switch {
	case len(raw) == 0:
		return nil, false
	case string(raw) == "null":
		return nil, true
	case len(t.Fields) > 0:
		return decodeParts(t, raw)
	}
	text := string(raw)
	if raw[0] == '"' && json.Unmarshal(raw, &text) != nil || raw[0] == '[' || raw[0] == '{' {
		return nil, false
	}
	return decodeScalar(t, text)
}

func decodeScalar(t types.Type, text string) (any, bool) {
	switch {
	case t.IsText():
		return text, true
	case t.IsBinary():
		value, err := base64.StdEncoding.DecodeString(text)
		return string(value), err == nil
	case t.IsInteger() || t.IsInterval():
		value, err := strconv.ParseInt(text, 10, 64)
		return value, err == nil
	case t.IsApproximate():
		value, err := strconv.ParseFloat(text, map[bool]int{true: 32, false: 64}[t.Kind == types.KindFloat])
		return value, err == nil
	case t.IsTimestamp():
		wall, ok := datetime.ParseTimestamp(strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1))
		ticks, fits := datetime.FromTime(t, wall)
		return ticks, ok && fits
	case t.Kind == types.KindDecimal:
		return decimal.Parse(text, t.Precision, t.Scale)
	case t.Kind == types.KindDate:
		return datetime.ParseDate(text)
	case t.Kind == types.KindTime:
		return datetime.ParseTime(strings.TrimPrefix(text, "1970-01-01T"))
	default:
		value, err := strconv.ParseBool(text)
		return value, err == nil && t.Kind == types.KindBoolean
	}
}

// decodeParts takes a map as an object, as entries, or as keys and values in turn.
func decodeParts(t types.Type, raw []byte) (any, bool) {
	isMap := t.Kind == types.KindMap || t.Kind == types.KindMultiset
	parts, ok := split(raw, isMap)
	if isMap && raw[0] == '[' && len(parts) > 0 && parts[0][0] == '{' {
		entries := parts
		parts = nil
		for _, entry := range entries {
			pair, isPair := split(entry, false)
			parts, ok = append(parts, pair...), ok && isPair && len(pair) == 2
		}
	}
	if !ok || len(parts)%len(t.Fields) != 0 || t.Kind == types.KindRow && len(parts) != len(t.Fields) {
		return nil, false
	}
	values := make([]any, len(parts))
	for i, part := range parts {
		if values[i], ok = decodeValue(t.Fields[i%len(t.Fields)].Type, part); !ok {
			return nil, false
		}
	}
	return values, true
}

// split returns the values of an array or an object, in their order.
func split(raw []byte, withKeys bool) (parts []json.RawMessage, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	opening, _ := decoder.Token()
	if opening != json.Delim('[') && opening != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		if opening == json.Delim('{') {
			if key, _ := decoder.Token(); withKeys {
				quoted, _ := json.Marshal(fmt.Sprint(key))
				parts = append(parts, quoted)
			}
		}
		var part json.RawMessage
		if decoder.Decode(&part) != nil {
			return nil, false
		}
		parts = append(parts, part)
	}
	return parts, true
}
