package wire

import (
	"encoding/json"
	"testing"

	"github.com/sayso/sayso/providers"
)

func mendSchema(model, schema string) string {
	spec := Spec{Info: providers.Info{Name: "p/" + model}}
	return string(MendTools(spec, []providers.ToolSpec{{Schema: json.RawMessage(schema)}})[0].Schema)
}

const union = `{"oneOf":[{"$ref":"#/$defs/a"},{"properties":{"do":{"const":2},"id":{}}},true],` +
	`"$defs":{"a":{"properties":{"do":{"const":1},"id":{}}}}}`

func TestMendTools(t *testing.T) {
	const sound = `{"properties":{"z":{"anyOf":[{"type":"array","items":{}}]},"type":{},"not":{}}}`
	for _, c := range []struct{ schema, want string }{
		{sound, sound},
		{
			`{"properties":{"a":{"type":"array","items":[{"type":"number"},{"type":"string"}],` +
				`"additionalItems":false}}}`,
			`{"properties":{"a":{"items":{"anyOf":[{"type":"number"},{"type":"string"}]},"type":"array"}}}`,
		},
		{
			union,
			`{"$defs":{"a":{"properties":{"do":{"const":1},"id":{}}}},` +
				`"properties":{"do":{"anyOf":[{"const":1},{"const":2}]},"id":{}}}`,
		},
		{
			`{"properties":{"a":{"maximum":9007199254740993}},"anyOf":[{"properties":{"a":{}}}],"not":{}}`,
			`{"properties":{"a":{"maximum":9007199254740993}}}`,
		},
		{
			`{"properties":{"a":{"anyOf":[{"type":["array","null"]}]}}}`,
			`{"properties":{"a":{"anyOf":[{"items":{},"type":["array","null"]}]}}}`,
		},
	} {
		if got := mendSchema("m", c.schema); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.schema, got, c.want)
		}
	}
}

func TestSchemasForMoonshot(t *testing.T) {
	for _, c := range []struct{ property, want string }{
		{
			`{"type":"string","description":"d","anyOf":[{"enum":["a"]},{"type":"null"}]}`,
			`{"anyOf":[{"enum":["a"],"type":"string"},{"type":"null"}],"description":"d"}`,
		},
		{
			`{"type":"object","properties":{"x":{}},"oneOf":[{"required":["x"]}]}`,
			`{"properties":{"x":{}},"type":"object"}`,
		},
		{
			`{"type":"array","prefixItems":[{"type":"object","$ref":"#/definitions/b"}]}`,
			`{"items":{"anyOf":[{"$ref":"#/$defs/b"}]},"type":"array"}`,
		},
		{
			`{"type":"object","properties":{"type":{},"oneOf":{"$ref":"#/$defs/b"}}}`,
			`{"type":"object","properties":{"type":{},"oneOf":{"$ref":"#/$defs/b"}}}`,
		},
	} {
		got := mendSchema("moonshotai/Kimi-K3", `{"properties":{"a":`+c.property+`}}`)
		if got != `{"properties":{"a":`+c.want+`}}` {
			t.Errorf("%s:\ngot  %s\nwant %s", c.property, got, c.want)
		}
	}
}

func FuzzMendTools(f *testing.F) {
	f.Add(union)
	f.Add(`{"anyOf":[{"$ref":"#/properties"}],"properties":{"properties":{"a":{"type":[[],"array"]}}}}`)
	f.Add(`{"anyOf":[{"$ref":"#/properties/a"}],"properties":{"a":{"properties":{"b":{}}}}}`)
	f.Add(`null "array"`)
	f.Fuzz(func(t *testing.T, schema string) {
		strict := mendSchema("kimi", schema)
		if json.Valid([]byte(schema)) && !json.Valid([]byte(strict)) || mendSchema("kimi", schema) != strict {
			t.Errorf("%s became %s for Moonshot, which is broken or not stable", schema, strict)
		}
		mended := mendSchema("m", schema)
		if json.Valid([]byte(schema)) && !json.Valid([]byte(mended)) ||
			mendSchema("m", schema) != mended || mendSchema("m", mended) != mended {
			t.Errorf("%s became %s, which is broken or not stable", schema, mended)
		}
	})
}
