package gotype_test

import (
	"iter"
	"reflect"
	"testing"
	"text/template"
	"time"
	"unsafe"

	"github.com/runnel/runnel/internal/gotype"
)

type Count struct{ N int }

func TestName(t *testing.T) {
	for want, v := range map[string]any{
		"Count":                       Count{},
		"[]*Count":                    []*Count{},
		"map[string]any":              map[string]any{},
		"func([]byte, ...Count) int":  func([]byte, ...Count) int { return 0 },
		"time.Time":                   time.Time{},
		"iter.Seq[Count]":             iter.Seq[Count](nil),
		"iter.Seq[template.Template]": iter.Seq[template.Template](nil),
		"nil":                         nil,
	} {
		if got := gotype.Name(reflect.TypeOf(v)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

type doubler struct{}

func (doubler) Call(in, out []reflect.Value) { out[0].SetInt(2 * in[0].Int()) }
func (doubler) Uses(string) bool             { return false }
func (doubler) Writes() string               { return "total" }

func TestFunc(t *testing.T) {
	plain := func(n int) int { return 2 * n }
	head := new(gotype.Func)
	head.Init(reflect.ValueOf(plain), doubler{})
	made := *(*func(int) int)(unsafe.Pointer(&head))

	if got := made(4); got != 8 {
		t.Errorf("a direct call gave %d", got)
	}
	if name, _ := gotype.Writes(made); name != "total" {
		t.Errorf("Writes gave %q", name)
	}
	for _, fn := range []any{plain, made} {
		if got := gotype.Caller(fn)([]reflect.Value{reflect.ValueOf(5)})[0].Int(); got != 10 {
			t.Errorf("Caller gave %d", got)
		}
	}
}
