package jsonpath

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	const document = `{"o": {"z": 1.50, "a": [1e2, "é\n", null]}, "x y": true, "list": [{"a": 1}, {"a": 5, "b": "x"}, {"b": "y"}]}`
	for source, want := range map[string]string{
		`$.o`:                                `{"a":[1E+2,"é\n",null],"z":1.50}`,
		`o.a[-2]`:                            `"é\n"`,
		`$.['x y']`:                          `true`,
		`$['x y', 'nope']`:                   `{"x y":true}`,
		`$.list[*].a`:                        `[1,5]`,
		`$.list[1:].b`:                       `["x","y"]`,
		`$.list[0, 1].a`:                     `[1,5]`,
		`$..b`:                               `["x","y"]`,
		`$.list.length()`:                    `3`,
		`$.list[?(@.a > 2 || @.b == 'y')].b`: `["x","y"]`,
		`$.list[?(!@.a)]`:                    `[{"b":"y"}]`,
		`$.o.a[3]`:                           ``,
		`$.nope[*]`:                          ``,
		`lax $.nope[*]`:                      `[]`,
		`lax $.nope.deeper`:                  ``,
	} {
		path, err := Compile(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		var reader Reader
		var got []byte
		root, _ := reader.Read(document)
		if found := reader.Find(root, path); found != nil {
			got = found.Append(nil)
		}
		if string(got) != want {
			t.Errorf("%s finds %s, want %s", source, got, want)
		}
	}
}

func TestMalformedPaths(t *testing.T) {
	for _, source := range []string{"", "$.", "$[", "$['a", "$[a]", "$.a b", "$[?(@.a =~ /x/)]", "$.a.max()", "$['a','b'].c"} {
		if _, err := Compile(source); err == nil {
			t.Errorf("%q is accepted", source)
		}
	}
}

func TestReadAgreesWithPackageJSON(t *testing.T) {
	parts := strings.Fields(`{ } [ ] , : "a" "a": "\u00e9" "\x" " 0 1 - . e+ true nul null`)
	r := rand.New(rand.NewPCG(1, 2))
	var reader Reader
	for range 50000 {
		var picked []string
		for range r.IntN(7) {
			picked = append(picked, parts[r.IntN(len(parts))])
		}
		s := "[" + strings.Join(picked, "") + "]"
		v, ok := reader.Read(s)
		if whole := ok && reader.rest == ""; whole != json.Valid([]byte(s)) || ok && !json.Valid(v.Append(nil)) {
			t.Fatalf("%s is misread", s)
		}
	}
}
