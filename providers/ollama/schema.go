package ollama

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
)

// mostRefs ends a schema that refers to itself.
const mostRefs = 32

// A schema is the part of JSON Schema that survives the way to an Ollama model.
type schema struct {
	Ref         string `json:"$ref"`
	Type        json.RawMessage
	Description string
	Enum        []any
	Required    []string
	Items       *schema
	Properties  map[string]schema

	AnyOf, OneOf, AllOf       []schema
	Default, Minimum, Maximum json.RawMessage
	Const                     any

	Defs        map[string]schema `json:"$defs"`
	Definitions map[string]schema
}

// flatten rewrites what api.Tool would discard: it resolves references, turns
// oneOf into anyOf, and moves defaults and bounds into the description.
func flatten(raw json.RawMessage) api.ToolFunctionParameters {
	var root schema
	_ = json.Unmarshal(raw, &root) // a part of another shape stays empty, and allows anything
	f := flattener{root: root}
	p := f.property(root)
	properties := cmp.Or(p.Properties, api.NewToolPropertiesMap())
	return api.ToolFunctionParameters{Type: "object", Required: p.Required, Properties: properties}
}

type flattener struct {
	root schema
	refs int
}

func (f *flattener) property(s schema) api.ToolProperty {
	p := api.ToolProperty{Enum: s.Enum, Required: slices.Clone(s.Required), Description: s.Description}
	_ = json.Unmarshal(s.Type, &p.Type) // absent for any type
	if s.Const != nil {
		p.Enum = []any{s.Const}
	}
	if s.Items != nil {
		p.Items = f.property(*s.Items)
	}
	for _, choice := range slices.Concat(s.AnyOf, s.OneOf) {
		p.AnyOf = append(p.AnyOf, f.property(choice))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		set(&p, name, f.property(s.Properties[name]))
	}
	for _, base := range f.bases(s) {
		inherit(&p, f.property(base))
	}
	for i, value := range []json.RawMessage{s.Default, s.Minimum, s.Maximum} {
		if value != nil {
			keyword := []string{"default", "minimum", "maximum"}[i]
			p.Description = strings.TrimSpace(p.Description + " (" + keyword + " " + string(value) + ")")
		}
	}
	return p
}

// bases lists the schemas that s takes in, by allOf or by reference.
func (f *flattener) bases(s schema) []schema {
	if s.Ref == "" || f.refs >= mostRefs {
		return s.AllOf
	}
	f.refs++
	name := s.Ref[strings.LastIndex(s.Ref, "/")+1:]
	target, ok := f.root.Defs[name]
	if !ok {
		target = f.root.Definitions[name]
	}
	return append([]schema{target}, s.AllOf...)
}

func inherit(p *api.ToolProperty, base api.ToolProperty) {
	if p.Type == nil {
		p.Type = base.Type
	}
	if p.Items == nil {
		p.Items = base.Items
	}
	if p.Enum == nil {
		p.Enum = base.Enum
	}
	p.Description = cmp.Or(p.Description, base.Description)
	p.AnyOf, p.Required = append(p.AnyOf, base.AnyOf...), append(p.Required, base.Required...)
	for name, property := range base.Properties.All() {
		set(p, name, property)
	}
}

func set(p *api.ToolProperty, name string, property api.ToolProperty) {
	if p.Properties == nil {
		p.Properties = api.NewToolPropertiesMap()
	}
	p.Properties.Set(name, property)
}
