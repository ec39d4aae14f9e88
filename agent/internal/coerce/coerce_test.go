package coerce_test

import (
	"encoding/json"
	"testing"

	"github.com/sayso/sayso/agent/internal/coerce"
)

const schema = `{"type":"object","required":["must"],
	"$defs":{"p":{"properties":{"x":{"type":"number"}}},"loop":{"$ref":"#/$defs/loop"}},"properties":{
	"n":{"type":"integer"}, "must":{"type":"integer"}, "b":{"type":"boolean"}, "s":{"type":"string"},
	"list":{"type":"array","items":{"type":"integer"}}, "words":{"type":"array","items":{"type":"string"}},
	"maybe":{"anyOf":[{"type":"integer"},{"type":"null"}]}, "either":{"type":["string","integer"]},
	"point":{"$ref":"#/$defs/p"}, "loop":{"$ref":"#/$defs/loop"}, "any":{}}}`

var cases = map[string]string{ // "" means unchanged
	`{"n":"2","s":"<a>"}`:                   `{"n":2,"s":"<a>"}`,
	`{"n":2.0}`:                             `{"n":2}`,
	`{"n":"12345678901234567890"}`:          `{"n":12345678901234567890}`,
	`{"b":"True","s":7}`:                    `{"b":true,"s":"7"}`,
	`{"list":"[1,\"2\"]"}`:                  `{"list":[1,2]}`,
	`{"words":"Accept: x"}`:                 `{"words":["Accept: x"]}`,
	`{"maybe":"3"}`:                         `{"maybe":3}`,
	`{"point":"{\"x\":\"1.5\"}"}`:           `{"point":{"x":1.5}}`,
	`{"maybe":null,"must":null,"n":null}`:   `{"maybe":null,"must":null}`,
	`"{\"n\":1}"`:                           `{"n":1}`,
	`{ "s": "2", "either": "2", "any":"2"}`: "",
	`{"n":"two","b":"yes","list":"1,2"}`:    "",
	`{"n":"2.5","words":"a, b","loop":"1"}`: "",
	`{"n":"007","s":{"a":1},"other":"1"}`:   "",
	`{"n":"2"`:                              "",
}

func TestOnlyWhatIsBeyondDoubtIsMended(t *testing.T) {
	for in, want := range cases {
		if want == "" {
			want = in
		}
		if got := coerce.Arguments([]byte(schema), []byte(in)); string(got) != want {
			t.Errorf("%s became %s, not %s", in, got, want)
		}
	}
}

func FuzzMendingIsStable(f *testing.F) {
	for in := range cases {
		f.Add(schema, in)
	}
	f.Fuzz(func(t *testing.T, schema, in string) {
		once := coerce.Arguments([]byte(schema), []byte(in))
		if json.Valid(once) != json.Valid([]byte(in)) {
			t.Fatalf("%s became %s", in, once)
		}
		if twice := coerce.Arguments([]byte(schema), once); string(twice) != string(once) {
			t.Fatalf("%s became %s, and then %s", in, once, twice)
		}
	})
}
