package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/sayso/sayso/providers"
)

// MendTools returns a copy of tools with schemas that providers take. One that
// is refused fails the whole request. A mended schema only allows more: the
// tool still checks its own arguments.
func MendTools(tools []providers.ToolSpec) []providers.ToolSpec {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		if !containsAny(string(tool.Schema), `Of"`, `"not"`, `"array"`) {
			continue
		}
		var root object
		decoder := json.NewDecoder(bytes.NewReader(tool.Schema))
		decoder.UseNumber()
		if decoder.Decode(&root) != nil || root == nil {
			continue
		}
		// A schema that needs nothing keeps the order of its properties.
		if lifted, filled := liftBranches(root), fillItems(root); lifted || filled {
			tools[i].Schema, _ = Marshal(root) // it was decoded from JSON
		}
	}
	return tools
}

type object = map[string]any

// liftBranches leaves a plain object at the top, as Anthropic and OpenAI
// insist, with the properties of all the branches that stood there.
func liftBranches(root object) (changed bool) {
	forms := map[string][]any{} // of each property
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not"} {
		branches, _ := root[keyword].([]any)
		changed = changed || root[keyword] != nil
		delete(root, keyword)
		for _, branch := range branches {
			for name, form := range child(resolve(root, branch), "properties") {
				if !slices.ContainsFunc(forms[name], func(seen any) bool { return reflect.DeepEqual(seen, form) }) {
					forms[name] = append(forms[name], form)
				}
			}
		}
	}
	properties := child(root, "properties")
	for name, all := range forms {
		switch {
		case properties[name] != nil:
		case len(all) == 1:
			properties[name] = all[0]
		default:
			properties[name] = object{"anyOf": all}
		}
	}
	root["properties"] = properties
	return changed
}

// resolve follows one reference within root.
func resolve(root object, schema any) object {
	o, _ := schema.(object)
	ref, _ := o["$ref"].(string)
	if path, ok := strings.CutPrefix(ref, "#/"); ok {
		o = root
		for step := range strings.SplitSeq(path, "/") {
			o = child(o, step)
		}
	}
	return o
}

// child is the object under a key, or a new one.
func child(o object, key string) object {
	if found, ok := o[key].(object); ok {
		return found
	}
	return object{}
}

// fillItems gives every array an items, without which OpenAI and Google refuse it.
func fillItems(value any) (changed bool) {
	switch v := value.(type) {
	case object:
		types, _ := v["type"].([]any)
		if (v["type"] == "array" || slices.Contains(types, "array")) && v["items"] == nil {
			v["items"], changed = object{}, true
		}
		for _, inner := range v {
			changed = fillItems(inner) || changed
		}
	case []any:
		for _, inner := range v {
			changed = fillItems(inner) || changed
		}
	}
	return changed
}
