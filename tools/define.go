package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
)

// Define makes a tool whose schema is derived from the struct A. A field is
// required unless its json tag has omitempty; its jsonschema tag describes it.
func Define[A any](spec Spec, propose func(context.Context, Env, A) (Proposal, error)) Tool {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", spec.Name, err)) // A is fixed at compile time
	}
	simplify(schema)
	raw, _ := json.Marshal(schema)
	decodeAndPropose := func(ctx context.Context, env Env, arguments json.RawMessage) (Proposal, error) {
		var args A
		if err := decode(arguments, schema, &args); err != nil {
			return Proposal{}, fmt.Errorf("bad arguments: %w. Call %s again, with %s", err, spec.Name, describe(schema))
		}
		return propose(ctx, env, args)
	}
	return Tool{Spec: spec, Schema: raw, Propose: decodeAndPropose}
}

// Simple makes a tool with nothing to resolve before it runs. Target names what a call is about.
func Simple[A any](
	spec Spec, action string, target func(A) string, run func(context.Context, Env, A) (Result, error),
) Tool {
	return Define(spec, func(_ context.Context, env Env, args A) (Proposal, error) {
		var p Proposal
		p.Execute = func(ctx context.Context, _ approval.Reach) (Result, error) { return run(ctx, env, args) }
		p.Action = action
		if target != nil {
			p.Target = target(args)
		}
		return p, nil
	})
}

// simplify drops what costs tokens in every request or what some providers refuse.
func simplify(s *jsonschema.Schema) {
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
		if s.Properties == nil {
			s.Properties = map[string]*jsonschema.Schema{}
		}
	}
	if s.Items != nil {
		simplify(s.Items)
	}
	for _, property := range s.Properties {
		simplify(property)
	}
}

// describe lists an object's fields in words, which small models follow better than a schema.
func describe(s *jsonschema.Schema) string {
	var fields []string
	for _, name := range s.PropertyOrder {
		field := s.Properties[name]
		kind := field.Type
		switch items := field.Items; {
		case items != nil && items.Type == "object":
			kind += " of {" + describe(items) + "}"
		case items != nil:
			kind += " of " + items.Type
		}
		if slices.Contains(s.Required, name) {
			kind += ", required"
		}
		if field.Description != "" {
			kind += ": " + field.Description
		}
		fields = append(fields, name+" ("+kind+")")
	}
	return cmp.Or(strings.Join(fields, ", "), "no arguments")
}

func decode[A any](arguments json.RawMessage, schema *jsonschema.Schema, into *A) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal(arguments, &fields) != nil {
		return errors.New("they are not a complete JSON object")
	}
	for _, name := range schema.Required {
		if value, ok := fields[name]; ok && string(value) != "null" {
			continue
		}
		for _, stray := range slices.Sorted(maps.Keys(fields)) {
			if schema.Properties[stray] == nil {
				return fmt.Errorf("%q is missing, and there is no %q", name, clip.Line(stray, 64))
			}
		}
		return fmt.Errorf("%q is missing", name)
	}
	// A misspelt option must not be dropped in silence: the call would do something else.
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q must be %s, not %s", mismatch.Field, jsonName(mismatch.Type), mismatch.Value)
	}
	// This error has no type of its own.
	if name, unknown := strings.CutPrefix(fmt.Sprint(err), "json: unknown field "); unknown {
		return errors.New("there is no " + clip.Line(name, 64))
	}
	return err
}

func jsonName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "an integer"
}

// Changing returns the tool with what its calls change filled in.
func (t Tool) Changing(what approval.Extent) Tool {
	propose := t.Propose
	t.Propose = func(ctx context.Context, env Env, arguments json.RawMessage) (Proposal, error) {
		p, err := propose(ctx, env, arguments)
		p.Reach.Changes = what
		return p, err
	}
	return t
}
