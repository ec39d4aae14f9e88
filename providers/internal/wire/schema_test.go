package wire

import (
	"encoding/json"
	"testing"

	"github.com/sayso/sayso/providers"
)

func mendSchema(schema string) string {
	return string(MendTools([]providers.ToolSpec{{Schema: json.RawMessage(schema)}})[0].Schema)
}

const union = `{"oneOf":[{"$ref":"#/$defs/a"},{"properties":{"do":{"const":2},"id":{}}},true],"$defs":{"a":{"properties":{"do":{"const":1},"id":{}}}}}`

func TestMendTools(t *testing.T) {
	const sound = `{"properties":{"z":{"anyOf":[{"type":"array","items":{}}]},"type":{},"not":{}}}`
	for schema, want := range map[string]string{
		sound: sound,
		union: `{"$defs":{"a":{"properties":{"do":{"const":1},"id":{}}}},"properties":{"do":{"anyOf":[{"const":1},{"const":2}]},"id":{}}}`,

		`{"properties":{"a":{"maximum":9007199254740993}},"anyOf":[{"properties":{"a":{}}}],"not":{}}`: `{"properties":{"a":{"maximum":9007199254740993}}}`,
		`{"properties":{"a":{"anyOf":[{"type":["array","null"]}]}}}`:                                   `{"properties":{"a":{"anyOf":[{"items":{},"type":["array","null"]}]}}}`,
	} {
		if got := mendSchema(schema); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", schema, got, want)
		}
	}
}

func FuzzMendTools(f *testing.F) {
	f.Add(union)
	f.Add(`{"anyOf":[{"$ref":"#/properties"}],"properties":{"properties":{"a":{"type":[[],"array"]}}}}`)
	f.Add(`{"anyOf":[{"$ref":"#/properties/a"}],"properties":{"a":{"properties":{"b":{}}}}}`)
	f.Add(`null "array"`)
	f.Fuzz(func(t *testing.T, schema string) {
		mended := mendSchema(schema)
		if json.Valid([]byte(schema)) && !json.Valid([]byte(mended)) || mendSchema(schema) != mended || mendSchema(mended) != mended {
			t.Errorf("%s became %s, which is broken or not stable", schema, mended)
		}
	})
}
