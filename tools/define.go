package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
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
	required := schema.Required
	return Tool{Spec: spec, Schema: raw, Propose: func(ctx context.Context, env Env, arguments json.RawMessage) (Proposal, error) {
		var args A
		if err := decode(arguments, required, &args); err != nil {
			return Proposal{}, fmt.Errorf("bad arguments: %w. %s takes %s", err, spec.Name, raw)
		}
		return propose(ctx, env, args)
	}}
}

// Simple makes a tool with nothing to resolve before it runs. Target names what a call is about.
func Simple[A any](spec Spec, action string, target func(A) string, run func(context.Context, Env, A) (Result, error)) Tool {
	return Define(spec, func(_ context.Context, env Env, args A) (Proposal, error) {
		p := Proposal{Execute: func(ctx context.Context, _ bool) (Result, error) { return run(ctx, env, args) }}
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

func decode[A any](arguments json.RawMessage, required []string, into *A) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal(arguments, &fields) != nil {
		return errors.New("they are not a complete JSON object")
	}
	for _, name := range required {
		if value, ok := fields[name]; !ok || string(value) == "null" {
			return fmt.Errorf("%q is missing", name)
		}
	}
	// A misspelt option must not be dropped in silence: the call would do something else.
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q must be %s, not %s", mismatch.Field, jsonName(mismatch.Type), mismatch.Value)
	}
	return err
}

func jsonName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "an integer"
}
