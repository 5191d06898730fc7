package fn

import (
	"encoding/binary"
	"math"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/runnel/runnel/engine/internal/types"
)

func stringFunctions() []*Scalar {
	ofText := takes(aText).gives(types.String)
	ofCount := takes(aText, anInt).gives(types.String)
	padding := takes(aText, anInt, aText).givesOrNull(types.String).failing()
	trimming := takes(aText, optional(aText)).gives(types.String)
	return []*Scalar{
		operator("||", "a || b", "Joins two texts. It is NULL if either is.", Example{"'run' || 'nel'", "runnel"},
			takes(aString, aString).with(bindConcat)),
		function("CONCAT(text, ...)", "Joins texts. It is NULL if any is.", Example{"CONCAT('a', 'b', 'c')", "abc"},
			takes(repeated(aString)).with(bindConcat)),
		function("CONCAT_WS(separator, text, ...)", "Joins the texts that are not NULL, with a separator between them.",
			Example{"CONCAT_WS('-', 'a', NULL, 'b')", "a-b"}, takes(repeated(aText)).givesOrNull(types.String).seeingNulls().by(concatWith)),
		function("CHAR_LENGTH(text)", "Counts the characters in text.", Example{"CHAR_LENGTH('née')", "3"},
			takes(aText).gives(types.Int).by(func(r *row) { r.setInt(countChars(r.text(0))) })).alias("CHARACTER_LENGTH"),
		function("UPPER(text)", "Writes text in capitals.", Example{"UPPER('Straße')", "STRASSE"}, ofText.byKernel(changeCase('a', cases.Upper))),
		function("LOWER(text)", "Writes text in small letters.", Example{"LOWER('ÉA')", "éa"}, ofText.byKernel(changeCase('A', cases.Lower))),
		function("INITCAP(text)", "Starts each run of ASCII letters and digits with a capital, and makes the rest of it small.",
			Example{"INITCAP('the FOX')", "The Fox"}, ofText.by(initCap)),
		function("REVERSE(text)", "Writes the characters backwards.", Example{"REVERSE('abc')", "cba"}, ofText.by(reverse)),
		function("SUBSTRING(text FROM start [FOR length])", "Gives a part of text. Positions count from 1, or from the end if negative.",
			Example{"SUBSTRING('runnel' FROM 2 FOR 3)", "unn"},
			takes(aText, anInt, optional(anInt)).givesOrNull(types.String).by(substring)).alias("SUBSTR"),
		function("LEFT(text, length)", "Gives the first characters of text.", Example{"LEFT('runnel', 3)", "run"},
			ofCount.by(func(r *row) { r.setText(firstChars(r.text(0), r.int(1))) })),
		function("RIGHT(text, length)", "Gives the last characters of text.", Example{"RIGHT('runnel', 3)", "nel"},
			ofCount.by(func(r *row) { r.setText(skipChars(r.text(0), countChars(r.text(0))-max(r.int(1), 0))) })),
		function("REPEAT(text, count)", "Writes text count times.", Example{"REPEAT('ab', 3)", "ababab"}, ofCount.failing().by(repeat)),
		function("LPAD(text, length, padding)", "Pads text on the left, or cuts it, to a length.",
			Example{"LPAD('7', 3, '0')", "007"}, padding.by(pad(true))),
		function("RPAD(text, length, padding)", "Pads text on the right, or cuts it, to a length.",
			Example{"RPAD('a', 4, 'xy')", "axyx"}, padding.by(pad(false))),
		function("TRIM([BOTH | LEADING | TRAILING] [characters] FROM text)", "Drops spaces, or the given characters, from the ends of text.",
			Example{"TRIM(LEADING '0' FROM '0070')", "70"}, takes(aText, aText).gives(types.String).with(bindTrim)),
		function("BTRIM(text [, characters])", "Drops spaces, or the given characters, from both ends of text.",
			Example{"BTRIM('xxaxx', 'x')", "a"}, trimming.by(trim(strings.Trim))),
		function("LTRIM(text [, characters])", "Drops spaces, or the given characters, from the start of text.",
			Example{"LTRIM('  a')", "a"}, trimming.by(trim(strings.TrimLeft))),
		function("RTRIM(text [, characters])", "Drops spaces, or the given characters, from the end of text.",
			Example{"RTRIM('a!?', '?!')", "a"}, trimming.by(trim(strings.TrimRight))),
		function("OVERLAY(text PLACING other FROM start [FOR length])", "Replaces a part of text, by default as long as other.",
			Example{"OVERLAY('abcdef' PLACING '##' FROM 2)", "a##def"},
			takes(aText, aText, anInt, optional(anInt)).gives(types.String).by(overlay)),
		function("ELT(n, text, ...)", "Gives the nth of the texts, or NULL.", Example{"ELT(2, 'a', 'b')", "b"},
			takes(anInt, repeated(aString)).seeingNulls().with(bindElt)),
	}
}

func bindConcat(c *Call, b *Binding) error {
	common, err := c.unify(c.values(), types.Common)
	b.Result = types.String.Required()
	if common.IsBinary() {
		b.Result = types.Bytes.Required()
	}
	b.NewKernel = eachRow(func(r *row) {
		buf := r.buf
		for k := range r.Args {
			buf = append(buf, r.text(k)...)
		}
		r.build(buf)
	})
	return err
}

func concatWith(r *row) {
	if r.isNull(0) {
		r.setNull()
		return
	}
	buf, separator := r.buf, ""
	for k := 1; r.has(k); k++ {
		if !r.isNull(k) {
			buf, separator = append(append(buf, separator...), r.text(k)...), r.text(0)
		}
	}
	r.build(buf)
}

// changeCase flips the 26 ASCII letters from first on, and leaves other text to
// the rules of Unicode.
func changeCase(first byte, newCaser func(language.Tag, ...cases.Option) cases.Caser) func() Kernel {
	return eachRowWith(func() func(*row) {
		caser := sync.OnceValue(func() cases.Caser { return newCaser(language.Und) })
		return func(r *row) {
			s := r.text(0)
			if buf := append(r.startWith(s), "1234567"...); flipLetters(buf, first) {
				r.build(buf[:len(s)])
			} else {
				r.setText(caser().String(s))
			}
		}
	})
}

// flipLetters works on 8 bytes at a time, and so may skip the last 7. It reports
// false, and spoils buf, if the text is not ASCII.
func flipLetters(buf []byte, first byte) bool {
	const each, highBits = 0x0101010101010101, 0x8080808080808080
	var all uint64
	for ; len(buf) >= 8; buf = buf[8:] {
		word := binary.LittleEndian.Uint64(buf)
		// Each sum sets a byte's high bit if the byte has reached a bound.
		isLetter := (word + each*uint64(0x80-first)) &^ (word + each*uint64(0x80-first-26)) & highBits
		binary.LittleEndian.PutUint64(buf, word^isLetter>>2)
		all |= word
	}
	return all&highBits == 0
}

func initCap(r *row) {
	buf, inWord := r.startWith(r.text(0)), false
	for i, c := range buf {
		isLetter := c|0x20-'a' < 26
		if isLetter && inWord {
			buf[i] = c | 0x20
		} else if isLetter {
			buf[i] = c &^ 0x20
		}
		inWord = isLetter || c-'0' <= 9
	}
	r.build(buf)
}

func reverse(r *row) {
	buf := r.buf
	for s := r.text(0); s != ""; {
		_, size := utf8.DecodeLastRuneInString(s)
		buf, s = append(buf, s[len(s)-size:]...), s[:len(s)-size]
	}
	r.build(buf)
}

func substring(r *row) {
	s, start, length := r.text(0), r.int(1), r.intOr(2, math.MaxInt32)
	skip := max(start, 1) - 1
	if start < 0 {
		if skip = countChars(s) + start; skip < 0 {
			s = ""
		}
	}
	r.setTextOrNull(firstChars(skipChars(s, skip), length), length >= 0)
}

func repeat(r *row) {
	s, count, buf := r.text(0), r.int(1), r.buf
	if s != "" && r.fits(count, len(s)) {
		for range count {
			buf = append(buf, s...)
		}
	}
	r.build(buf)
}

func pad(left bool) func(*row) {
	return func(r *row) {
		s, length, padding := r.text(0), r.int(1), r.text(2)
		switch missing := length - countUnits(s); {
		case length < 0 || padding == "":
			r.setNull()
		case !r.fits(length, 1):
		case missing <= 0:
			r.build(appendUnits(r.buf, s, length))
		case left:
			r.build(append(appendUnits(r.buf, padding, missing), s...))
		default:
			r.build(appendUnits(append(r.buf, s...), padding, missing))
		}
	}
}

func trim(cut func(s, characters string) string) func(*row) {
	return func(r *row) { r.setText(cut(r.text(0), r.textOr(1, " "))) }
}

func bindTrim(c *Call, b *Binding) error {
	cut := strings.Trim
	switch c.symbol(0) {
	case "LEADING":
		cut = strings.TrimLeft
	case "TRAILING":
		cut = strings.TrimRight
	}
	b.NewKernel = eachRow(func(r *row) { r.setText(cut(r.text(1), r.text(0))) })
	return nil
}

func overlay(r *row) {
	s, other, start := r.text(0), r.text(1), r.int(2)
	if start < 1 || start > countChars(s) {
		r.setText(s)
		return
	}
	buf := append(append(r.buf, firstChars(s, start-1)...), other...)
	if length := r.intOr(3, countChars(other)); length > 0 { // Flink drops the tail otherwise
		buf = append(buf, skipChars(skipChars(s, start-1), length)...)
	}
	r.build(buf)
}

func bindElt(c *Call, b *Binding) error {
	common, err := c.unify(c.values()[1:], types.Common)
	b.Result = types.String
	if common.IsBinary() {
		b.Result = types.Bytes
	}
	b.NewKernel = eachRow(func(r *row) {
		if n := r.int(0); !r.isNull(0) && 1 <= n && n < int64(len(r.Args)) {
			r.out.Set(r.i, r.Args[n], r.i)
		} else {
			r.setNull()
		}
	})
	return err
}
