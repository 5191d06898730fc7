package fn

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/fn/printf"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func encodingFunctions() []*Scalar {
	return []*Scalar{
		function("ASCII(text)", "Gives the first byte of text as a signed number, or 0 if it is empty.",
			Example{"ASCII('abc')", "97"}, takes(aText).gives(types.Int).by(firstByte)),
		function("CHR(code)", "Gives the character whose code is a number modulo 256, or no text for a negative one.",
			Example{"CHR(97)", "a"}, takes(anInt).gives(types.String).by(character)),
		function("BIN(n)", "Writes an integer in binary. A negative one shows as 64 bits.", Example{"BIN(12)", "1100"},
			takes(anInt).gives(types.String).by(func(r *row) { r.build(strconv.AppendUint(r.buf, uint64(r.int(0)), 2)) })),
		function("HEX(n | text)", "Writes an integer, or the bytes of a text, in hexadecimal.",
			Example{"HEX(255)", "FF"}, takes(oneOf(anInt, aString)).gives(types.String).with(bindHex)),
		function("UNHEX(text)", "Reads hexadecimal digits as bytes, or gives NULL.",
			Example{"UNHEX('4869')", "x'4869'"}, takes(aText).givesOrNull(types.Bytes).by(unhex)),
		function("TO_BASE64(text)", "Writes text or bytes in Base64.", Example{"TO_BASE64('hi')", "aGk="},
			takes(aString).gives(types.String).by(func(r *row) { r.build(base64.StdEncoding.AppendEncode(r.buf, []byte(r.text(0)))) })),
		function("FROM_BASE64(text)", "Reads Base64 as text.",
			Example{"FROM_BASE64('aGk=')", "hi"}, takes(aString).gives(types.String).failing().by(fromBase64)),
		function("ENCODE(text, charset)", "Gives the bytes of text in UTF-8, UTF-16, UTF-16BE, UTF-16LE, ISO-8859-1 or US-ASCII.",
			Example{"ENCODE('é', 'UTF-8')", "x'c3a9'"}, takes(aText, aText).gives(types.Bytes).with(byCharset(charset.encode))),
		function("DECODE(bytes, charset)", "Reads bytes as text, in one of the character sets of ENCODE.",
			Example{"DECODE(x'e9', 'ISO-8859-1')", "é"}, takes(aBinary, aText).gives(types.String).with(byCharset(charset.decode))),
		function("PRINTF(format, value, ...)", "Writes values by a Java format such as '%s: %05.1f', or gives NULL if they do not fit it.",
			Example{"PRINTF('%s has %03d', 'a', 7)", "a has 007"},
			takes(aText, optional(repeated(anything))).givesOrNull(types.String).seeingNulls().with(bindPrintf)),
	}
}

func firstByte(r *row) {
	r.setInt(0)
	if s := r.text(0); s != "" {
		r.setInt(int64(int8(s[0])))
	}
}

func character(r *row) {
	r.setText("")
	if code := r.int(0); code >= 0 {
		r.build(utf8.AppendRune(r.buf, rune(code%256)))
	}
}

func bindHex(_ *Call, b *Binding) error {
	isInteger := b.Params[0].IsInteger()
	b.NewKernel = eachRow(func(r *row) {
		var buf []byte
		if isInteger {
			buf = strconv.AppendUint(r.buf, uint64(r.int(0)), 16)
		} else {
			buf = hex.AppendEncode(r.buf, []byte(r.text(0)))
		}
		for i, c := range buf {
			if c >= 'a' {
				buf[i] = c - 'a' + 'A'
			}
		}
		r.build(buf)
	})
	return nil
}

func unhex(r *row) {
	s, buf := r.text(0), r.buf
	if len(s)%2 == 1 && strings.IndexByte("0123456789abcdefABCDEF", s[0]) >= 0 {
		s, buf = s[1:], append(buf, 0) // Flink reads a lone first digit as zero
	}
	buf, err := hex.AppendDecode(buf, []byte(s))
	if r.build(buf); err != nil {
		r.setNull()
	}
}

func fromBase64(r *row) {
	s, encoding := r.text(0), base64.StdEncoding
	if !strings.HasSuffix(s, "=") {
		encoding = base64.RawStdEncoding
	}
	buf, err := encoding.AppendDecode(r.buf, []byte(s))
	if err != nil {
		r.err = failure("%s is not Base64", quote(s)).Hintf("keep only the rows where REGEXP(x, '^[A-Za-z0-9+/]*=*$')")
		return
	}
	r.build(buf)
	r.setText(validText(r.out.Strings[r.i]))
}

// charset is UTF-8 if it is zero.
type charset struct {
	// largest is set if each character is one byte.
	largest rune
	// wide is set for UTF-16, and marked if that starts with a byte order mark.
	wide, littleEndian, marked bool
}

func charsetNamed(name string) (charset, error) {
	switch strings.ToUpper(name) {
	case "UTF-8", "UTF8":
		return charset{}, nil
	case "US-ASCII", "ASCII":
		return charset{largest: unicode.MaxASCII}, nil
	case "ISO-8859-1", "LATIN1":
		return charset{largest: unicode.MaxLatin1}, nil
	case "UTF-16":
		return charset{wide: true, marked: true}, nil
	case "UTF-16BE":
		return charset{wide: true}, nil
	case "UTF-16LE":
		return charset{wide: true, littleEndian: true}, nil
	}
	return charset{}, failure("the character set %s is not supported", quote(name)).
		Hintf("use UTF-8, UTF-16, UTF-16BE, UTF-16LE, ISO-8859-1 or US-ASCII")
}

func byCharset(convert func(c charset, buf []byte, s string) []byte) func(*Call, *Binding) error {
	return func(c *Call, b *Binding) error {
		return bindPrepared(c, b, 1, "", charsetNamed, func(r *row, set charset) { r.build(convert(set, r.buf, r.text(0))) })
	}
}

func (c charset) encode(buf []byte, s string) []byte {
	if c.marked && s != "" {
		buf = append(buf, 0xfe, 0xff)
	}
	for _, char := range s {
		switch {
		case c.wide:
			var units [2]uint16
			for _, u := range utf16.AppendRune(units[:0], char) {
				if c.littleEndian {
					u = bits.ReverseBytes16(u)
				}
				buf = binary.BigEndian.AppendUint16(buf, u)
			}
		case c.largest == 0:
			buf = utf8.AppendRune(buf, char)
		case char <= c.largest:
			buf = append(buf, byte(char))
		default:
			buf = append(buf, '?')
		}
	}
	return buf
}

func (c charset) decode(buf []byte, s string) []byte {
	switch {
	case c.wide:
		return c.decodeWide(buf, s)
	case c.largest == 0:
		return append(buf, validText(s)...)
	}
	for i := range len(s) {
		char := rune(s[i])
		if char > c.largest {
			char = utf8.RuneError
		}
		buf = utf8.AppendRune(buf, char)
	}
	return buf
}

func (c charset) decodeWide(buf []byte, s string) []byte {
	if c.marked && (strings.HasPrefix(s, "\xfe\xff") || strings.HasPrefix(s, "\xff\xfe")) {
		c.littleEndian, s = s[0] == 0xff, s[2:]
	}
	units := make([]uint16, len(s)/2)
	for k := range units {
		if units[k] = uint16(s[2*k])<<8 | uint16(s[2*k+1]); c.littleEndian {
			units[k] = bits.ReverseBytes16(units[k])
		}
	}
	if len(s)%2 == 1 {
		units = append(units, utf8.RuneError)
	}
	return append(buf, string(utf16.Decode(units))...)
}

func bindPrintf(c *Call, b *Binding) error {
	params := b.Params
	seed, err := prepare(c, b, 0, compileFormat)
	b.NewKernel = eachRowWith(func() func(*row) {
		formats, values := seed, make([]printf.Value, len(params)-1)
		return func(r *row) {
			if r.setNull(); r.isNull(0) {
				return
			}
			format, ok := formats.get(r, r.text(0))
			if !ok || format == nil {
				return
			}
			for k := range values {
				values[k] = printf.Value{Type: &params[k+1], Vector: r.Args[k+1], Index: r.i}
			}
			if buf, ok := format.Append(r.buf, values, c.Zone); ok {
				r.out.ClearNull(r.i)
				r.build(buf)
			}
		}
	})
	return err
}

// compileFormat gives nil for a format that Java would refuse, which Flink
// answers with NULL.
func compileFormat(source string) (*printf.Format, error) {
	format, err := printf.Compile(source)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, diag.Errorf(diag.Span{}, diag.Unsupported, "in the format %s, %w", quote(source), err).
			Hintf("use %%s, %%d, %%x, %%o, %%f, %%e, %%g, %%b or %%c")
	}
	return format, nil
}
