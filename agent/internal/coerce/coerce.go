// Package coerce mends arguments that a model wrote in the wrong JSON type,
// such as "2" for 2, where the tool's schema leaves no doubt about what was meant.
package coerce

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/plainjson"
)

// maxNesting ends the search through a schema that refers to itself.
const maxNesting = 8

type object = map[string]any

// Arguments returns arguments in the types that schema asks for. What is in
// doubt stays as it is, for the tool to refuse; if nothing changes, so do the bytes.
func Arguments(schema, arguments json.RawMessage) json.RawMessage {
	root, _ := plainjson.Parse[any](schema)
	before, ok := plainjson.Parse[any](arguments)
	if !ok {
		return arguments
	}
	after := mender{root}.mend(before, root)
	if reflect.DeepEqual(before, after) {
		return arguments
	}
	mended, err := plainjson.Marshal(after)
	if err != nil {
		return arguments
	}
	return mended
}

type mender struct{ root any }

// A choice is one type that a schema allows. The empty kind allows anything.
type choice struct {
	kind   string
	schema object
}

func (m mender) choices(schema any, nesting int) (all []choice) {
	s, _ := schema.(object)
	if nesting > maxNesting {
		return []choice{{}}
	}
	if ref, ok := s["$ref"].(string); ok {
		return m.choices(m.resolve(ref), nesting+1)
	}
	for _, kind := range list(s["type"]) {
		name, _ := kind.(string)
		all = append(all, choice{name, s})
	}
	if all != nil {
		return all
	}
	branches := slices.Concat(list(s["anyOf"]), list(s["oneOf"]))
	if only := list(s["allOf"]); len(only) == 1 {
		branches = append(branches, only[0])
	}
	for _, branch := range branches {
		all = append(all, m.choices(branch, nesting+1)...)
		if slices.ContainsFunc(all, func(c choice) bool { return c.kind == "" }) {
			break
		}
	}
	switch {
	case all != nil:
		return all
	case s["properties"] != nil:
		return []choice{{"object", s}}
	}
	return []choice{{}}
}

func list(value any) []any {
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}

// resolve follows a reference within the schema. Any other leads nowhere.
func (m mender) resolve(ref string) any {
	steps := strings.Split(ref, "/")
	if steps[0] != "#" {
		return nil
	}
	at := m.root
	for _, step := range steps[1:] {
		parent, _ := at.(object)
		at = parent[step]
	}
	return at
}

// fitting lists the choices that take value as it is.
func fitting(choices []choice, value any) []choice {
	return slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return !fits(value, c.kind) })
}

func fits(value any, kind string) bool {
	is := "null"
	switch v := value.(type) {
	case string:
		is = "string"
	case bool:
		is = "boolean"
	case []any:
		is = "array"
	case object:
		is = "object"
	case json.Number:
		is = "number"
		if kind == "integer" {
			return !strings.ContainsAny(string(v), ".eE")
		}
	}
	return kind == "" || kind == is
}

func (m mender) mend(value, schema any) any {
	choices := m.choices(schema, 0)
	if len(fitting(choices, value)) == 0 {
		var readings []any
		for _, c := range choices {
			v, ok := m.convert(value, c)
			if ok && !slices.ContainsFunc(readings, func(r any) bool { return reflect.DeepEqual(r, v) }) {
				readings = append(readings, v)
			}
		}
		if len(readings) != 1 {
			return value
		}
		value = readings[0]
	}
	if fit := fitting(choices, value); len(fit) == 1 && fit[0].kind != "" {
		return m.mendParts(value, fit[0].schema)
	}
	return value
}

func (m mender) mendParts(value any, schema object) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = m.mend(item, schema["items"])
		}
		return items
	case object:
		properties, _ := schema["properties"].(object)
		fields := object{}
		for name, field := range v {
			own, listed := properties[name]
			if !listed && schema["patternProperties"] == nil {
				own = schema["additionalProperties"]
			}
			// Models write null for an option that they do not use.
			unused := field == nil && len(fitting(m.choices(own, 0), nil)) == 0 &&
				!slices.Contains(list(schema["required"]), any(name))
			if !unused {
				fields[name] = m.mend(field, own)
			}
		}
		return fields
	}
	return value
}

// convert reads value as the choice's type.
func (m mender) convert(value any, c choice) (any, bool) {
	read := value
	switch v := value.(type) {
	case nil:
		return nil, false
	case string:
		if lower := strings.ToLower(v); c.kind == "boolean" {
			v = lower
		}
		if parsed, ok := plainjson.Parse[any]([]byte(v)); ok && c.kind != "null" {
			read = parsed
		}
	case json.Number, bool:
		if c.kind == "string" {
			text, _ := json.Marshal(v)
			return string(text), true
		}
	}
	if n, ok := read.(json.Number); ok && c.kind == "integer" {
		if whole, fraction, _ := strings.Cut(string(n), "."); strings.Trim(fraction, "0") == "" {
			read = json.Number(whole)
		}
	}
	if fits(read, c.kind) {
		return read, true
	}
	// One item stands for a list of it, unless it may be several items in one text.
	text, isText := value.(string)
	several := isText && (text == "" || strings.ContainsAny(text, ",\n["))
	if c.kind == "array" && !several && len(fitting(m.choices(c.schema["items"], 0), value)) > 0 {
		return []any{value}, true
	}
	return nil, false
}
