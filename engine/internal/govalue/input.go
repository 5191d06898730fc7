package govalue

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
)

// input reads the parts of values. Once it is damaged, all of them are zero.
type input struct {
	data    string
	damaged bool
}

func (in *input) take(n int) string {
	if n > len(in.data) || n < 0 {
		in.data, in.damaged = "", true
		return ""
	}
	taken := in.data[:n]
	in.data = in.data[n:]
	return taken
}

func (in *input) tag() byte {
	if tag := in.take(1); tag != "" {
		return tag[0]
	}
	return tagNil
}

func (in *input) uint() uint64 {
	n, length := binary.Uvarint([]byte(in.data[:min(len(in.data), binary.MaxVarintLen64)]))
	if length <= 0 {
		length = -1
	}
	in.take(length)
	return n
}

func (in *input) int() int64 {
	n := in.uint()
	return int64(n>>1) ^ -int64(n&1)
}

// count reads a number of things that each take at least a byte.
func (in *input) count() int {
	n := in.uint()
	if n > uint64(len(in.data)) {
		in.take(-1)
		return 0
	}
	return int(n)
}

func (in *input) text() string { return in.take(in.count()) }

func (in *input) float() float64 {
	var bits [8]byte
	copy(bits[:], in.take(len(bits)))
	return math.Float64frombits(binary.LittleEndian.Uint64(bits[:]))
}

// time keeps the zone if this machine has it with the same offset, and else the offset.
func (in *input) time() time.Time {
	name := in.text()
	t, offset := time.Unix(in.int(), in.int()), int(in.int())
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
func JSON(data string) string { return string((&input{data: data}).appendJSON(nil, 0)) }

func (in *input) appendJSON(out []byte, depth int) []byte {
	if depth > 3*maxDepth {
		in.take(-1)
	}
	switch tag := in.tag(); tag {
	case tagFalse, tagTrue:
		return strconv.AppendBool(out, tag == tagTrue)
	case tagInt:
		return strconv.AppendInt(out, in.int(), 10)
	case tagUint:
		return strconv.AppendUint(out, in.uint(), 10)
	case tagFloat:
		f := in.float()
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return appendQuoted(out, fmt.Sprint(f))
		}
		return strconv.AppendFloat(out, f, 'g', -1, 64)
	case tagComplex:
		return appendQuoted(out, fmt.Sprint(complex(in.float(), in.float())))
	case tagText:
		return appendQuoted(out, in.text())
	case tagBinary:
		return appendQuoted(out, fmt.Sprintf("%x", in.text()))
	case tagTime:
		return appendQuoted(out, in.time().Format(time.RFC3339Nano))
	case tagTyped:
		in.text()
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
	for i := range in.count() {
		if i > 0 {
			out = append(out, ',')
		}
		switch tag {
		case tagStruct:
			out = append(appendQuoted(out, in.text()), ':')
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
