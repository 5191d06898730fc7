// Package gotype tells the engine about users' Go types and functions, in the
// same way whether they were compiled or typed into a cell.
package gotype

import (
	"fmt"
	"reflect"
	"strings"
	"unicode"
)

// Name returns t as its user would write it: "Count", "[]time.Time",
// "func(string) any".
func Name(t reflect.Type) string {
	if t == nil {
		return "nil"
	}
	text := strings.ReplaceAll(t.String(), "interface {}", "any")
	var name strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, endsWord)
		if end < 0 {
			end = len(text)
		}
		name.WriteString(shorten(text[:end], name.String()))
		if end < len(text) {
			name.WriteByte(text[end])
			end++
		}
		text = text[end:]
	}
	return name.String()
}

func endsWord(r rune) bool {
	return r < unicode.MaxASCII && strings.ContainsRune(" []()*,;{}\"", r)
}

// shorten drops what the user did not write from one word of a type's name.
func shorten(word, before string) string {
	if rest, variadic := strings.CutPrefix(word, "..."); variadic {
		return "..." + shorten(rest, before)
	}
	if word == "uint8" && strings.HasSuffix(before, "[]") {
		return "byte"
	}
	word = word[strings.LastIndexByte(word, '/')+1:]
	if pkg, name, ok := strings.Cut(word, "."); ok && (pkg == "main" || strings.HasSuffix(pkg, "_test")) {
		return name
	}
	return word
}

// FieldName returns the name that the user gave to a field.
func FieldName(f reflect.StructField) string { return f.Name }

// Sprint formats v as fmt.Sprint does in a cell, String methods included.
func Sprint(v any) string { return fmt.Sprint(v) }
