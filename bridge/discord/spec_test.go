package discord

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sayso/sayso/bridge/discord/discordtest"
)

// A spec is Discord's OpenAPI description. Every test's requests are held to it, where it is at hand.
type spec struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct{ Schemas map[string]json.RawMessage }

	bodies map[string]*jsonschema.Resolved
}

var readSpec = sync.OnceValues(func() (*spec, error) {
	data, err := os.ReadFile("../../../shared/data/discord-openapi.json")
	if err != nil {
		return nil, err
	}
	s := &spec{bodies: map[string]*jsonschema.Resolved{}}
	return s, json.Unmarshal(bytes.ReplaceAll(data, []byte("#/components/schemas/"), []byte("#/$defs/")), s)
})

func loadSpec(t *testing.T) *spec {
	s, err := readSpec()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	return s
}

func (s *spec) check(r discordtest.Request) error {
	if s == nil || strings.HasPrefix(r.Path, "/attachments/") {
		return nil
	}
	template, method := s.template(r.Path), strings.ToLower(r.Method)
	operation := s.Paths[template][method]
	if operation == nil {
		return errors.New("no such operation")
	}
	if len(r.Body) == 0 {
		return nil
	}
	key := method + template
	if s.bodies[key] == nil {
		schema, err := s.bodySchema(operation)
		if err != nil {
			return err
		}
		s.bodies[key] = schema
	}
	var body any
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	return s.bodies[key].Validate(body)
}

// template returns the most literal path of the specification that matches.
func (s *spec) template(path string) (best string) {
	have := strings.Split(path, "/")
	for template := range s.Paths {
		want := strings.Split(template, "/")
		matches := len(want) == len(have)
		for i := 0; matches && i < len(want); i++ {
			matches = want[i] == have[i] || strings.HasPrefix(want[i], "{")
		}
		if matches && (best == "" || strings.Count(template, "{") < strings.Count(best, "{")) {
			best = template
		}
	}
	return best
}

// bodySchema is stricter than the original: a field that Discord would ignore is an error.
func (s *spec) bodySchema(operation json.RawMessage) (*jsonschema.Resolved, error) {
	var op struct {
		RequestBody struct {
			Content map[string]struct{ Schema json.RawMessage }
		}
	}
	if err := json.Unmarshal(operation, &op); err != nil {
		return nil, err
	}
	raw, root := op.RequestBody.Content["application/json"].Schema, new(jsonschema.Schema)
	if err := json.Unmarshal(raw, root); err != nil {
		return nil, err
	}
	root.Defs = map[string]*jsonschema.Schema{}
	for todo := []json.RawMessage{raw}; len(todo) > 0; todo = todo[1:] {
		for _, rest := range strings.Split(string(todo[0]), "#/$defs/")[1:] {
			name, _, _ := strings.Cut(rest, `"`)
			if root.Defs[name] != nil {
				continue
			}
			def := new(jsonschema.Schema)
			if err := json.Unmarshal(s.Components.Schemas[name], def); err != nil {
				return nil, err
			}
			if def.Properties != nil {
				def.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
			}
			root.Defs[name], todo = def, append(todo, s.Components.Schemas[name])
		}
	}
	return root.Resolve(nil)
}

func TestSpecCatchesBadPayloads(t *testing.T) {
	s := loadSpec(t)
	if s == nil {
		t.Skip("Discord's OpenAPI description is not at hand")
	}
	for body, valid := range map[string]bool{
		`{"content":"hi"}`:  true,
		`{"contents":"hi"}`: false,
		`{"components":[{"type":1,"components":[{"type":2,"style":9,"custom_id":"a"}]}]}`: false,
	} {
		if err := s.check(discordtest.Request{Method: "POST", Path: "/channels/1/messages",
			Body: []byte(body)}); (err == nil) != valid {
			t.Errorf("%s: %v", body, err)
		}
	}
}
