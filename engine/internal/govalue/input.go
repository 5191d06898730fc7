package govalue

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/internal/packed"
)

// input reads the parts of values.
type input struct{ packed.Reader[string] }

func inputOf(data string) input { return input{packed.Reader[string]{Data: data}} }

// time keeps the zone if this machine has it with the same offset, and else the offset.
func (in *input) time() time.Time {
	name := in.Text()
	t, offset := time.Unix(in.Int(), in.Int()), int(in.Int())
	zone, known := time.Local, name == "Local"
	if name == "UTC" {
		zone, known = time.UTC, true
	} else if !known {
		zone, known = datetime.LoadZone(name)
	}
	if known {
		if _, there := t.In(zone).Zone(); there == offset {
			return t.In(zone)
		}
	}
	return t.In(time.FixedZone(name, offset))
}

func (in *input) skip() { in.appendJSON(nil, 0) }

// JSON shows a written value to people. It needs none of its types.
func JSON(data string) string { return string(new(inputOf(data)).appendJSON(nil, 0)) }

func (in *input) appendJSON(out []byte, depth int) []byte {
	if depth > 3*maxDepth {
		in.Fail()
	}
	switch tag := in.Byte(); tag {
	case tagFalse, tagTrue:
		return strconv.AppendBool(out, tag == tagTrue)
	case tagInt:
		return strconv.AppendInt(out, in.Int(), 10)
	case tagUint:
		return strconv.AppendUint(out, in.Uint(), 10)
	case tagFloat:
		f := in.Float()
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return appendQuoted(out, fmt.Sprint(f))
		}
		return strconv.AppendFloat(out, f, 'g', -1, 64)
	case tagComplex:
		return appendQuoted(out, fmt.Sprint(complex(in.Float(), in.Float())))
	case tagText:
		return appendQuoted(out, in.Text())
	case tagBinary:
		return appendQuoted(out, fmt.Sprintf("%x", in.Text()))
	case tagTime:
		return appendQuoted(out, in.time().Format(time.RFC3339Nano))
	case tagTyped:
		in.Text()
		return in.appendJSON(out, depth+1)
	case tagPointer:
		return in.appendJSON(out, depth+1)
	case tagList, tagMap, tagStruct:
		return in.appendMembers(out, tag, depth+1)
	default:
		return append(out, "null"...)
	}
}

func (in *input) appendMembers(out []byte, tag byte, depth int) []byte {
	brackets := "{}"
	if tag == tagList {
		brackets = "[]"
	}
	out = append(out, brackets[0])
	for i := range in.Count() {
		if i > 0 {
			out = append(out, ',')
		}
		switch tag {
		case tagStruct:
			out = append(appendQuoted(out, in.Text()), ':')
		case tagMap:
			key := in.appendJSON(nil, depth)
			if key[0] != '"' {
				key = appendQuoted(nil, string(key))
			}
			out = append(append(out, key...), ':')
		}
		out = in.appendJSON(out, depth)
	}
	return append(out, brackets[1])
}

func appendQuoted(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always can be
	return append(out, quoted...)
}
