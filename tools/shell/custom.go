package shell

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/plainjson"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/tools"
)

const largestToolsFile = 1 << 20

// A definition is one entry of the custom tools file.
type definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	Tier        string          `json:"tier"`
	Argv        []string        `json:"argv"`
	Timeout     int             `json:"timeout"`
}

// Custom returns the tools defined in the JSON file at path. A missing file
// defines none. The error names every entry that is wrong.
func (r *Runner) Custom(path string) ([]tools.Tool, error) {
	data, err := textfile.Read(os.OpenFile, path, largestToolsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	definitions, err := parseDefinitions(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var all []tools.Tool
	var faults []error
	for i, d := range definitions {
		tool, err := r.custom(d, dir)
		if slices.ContainsFunc(definitions[:i], func(other definition) bool { return other.Name == d.Name }) {
			err = cmp.Or(err, errors.New("an earlier tool has that name; rename one"))
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: tool %d (%q): %w", path, i+1, d.Name, err))
		}
		all = append(all, tool)
	}
	if faults != nil {
		return nil, errors.Join(faults...)
	}
	return all, nil
}

func parseDefinitions(data []byte) ([]definition, error) {
	var top json.RawMessage
	if err := textfile.ParseJSON(data, &top); err != nil {
		return nil, err
	}
	var file struct {
		Tools []definition `json:"tools"`
	}
	if top[0] == '{' {
		if err := textfile.ParseJSON(data, &file); err != nil {
			return nil, err
		}
	}
	if file.Tools == nil && len(bytes.Trim(top, "{} \t\r\n")) > 0 {
		return nil, errors.New(`the tools must stand in a list: {"tools": [{"name": …}]}`)
	}
	if len(file.Tools) == 0 {
		return nil, nil
	}
	// Only the entries are checked for unknown keys, so the file may hold notes of its own beside "tools".
	var strict struct {
		Tools []strictDefinition `json:"tools"`
	}
	return file.Tools, textfile.ParseJSON(data, &strict)
}

// A strictDefinition refuses the keys that a definition does not have.
type strictDefinition struct{}

func (*strictDefinition) UnmarshalJSON(entry []byte) error {
	var known struct {
		definition
		Editor string `json:"$schema"`
	}
	return textfile.UnmarshalStrict(entry, &known)
}

func (r *Runner) custom(d definition, dir string) (tools.Tool, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	spec := tools.Spec{Name: d.Name, Description: strings.TrimSpace(d.Description), Deferred: true}
	seconds, err := timeout(d.Timeout)
	switch {
	case d.Name == "" || len(d.Name) > 64 || !strings.Contains(letters, d.Name[:1]) ||
		strings.Trim(d.Name, letters+"0123456789_-") != "":
		return tools.Tool{}, errors.New(`"name" must be a letter followed by up to 63 letters, digits, _ or -`)
	case spec.Description == "":
		return tools.Tool{}, errors.New(`"description" is missing; the model chooses the tool by it`)
	case len(d.Argv) == 0 || strings.TrimSpace(d.Argv[0]) == "":
		return tools.Tool{}, errors.New(`"argv" must list the program and its arguments, ` +
			`such as ["python3", "./tool.py"]`)
	case err != nil:
		return tools.Tool{}, err
	}
	if err := spec.Tier.UnmarshalText([]byte(cmp.Or(d.Tier, string(approval.HighRisk)))); err != nil {
		return tools.Tool{}, fmt.Errorf(`"tier": %w`, err)
	}
	schema, validator, err := compileSchema(d.Schema)
	if err != nil {
		return tools.Tool{}, fmt.Errorf(`"schema": %w`, err)
	}
	l := launch{timeout: seconds, custom: true, toApprove: "the operator must make this tool high-risk."}
	if l.argv, l.files, err = locate(d.Argv, dir); err != nil {
		return tools.Tool{}, fmt.Errorf(`"argv": %w`, err)
	}

	propose := func(_ context.Context, env tools.Env, arguments json.RawMessage) (tools.Proposal, error) {
		input, err := checkArguments(arguments, validator)
		if err != nil {
			return tools.Proposal{}, fmt.Errorf("bad arguments: %w. %s takes %s", err, d.Name, schema)
		}
		if _, err := workingDir(env); err != nil {
			return tools.Proposal{}, err
		}
		call := l
		call.stdin = input
		request := approval.Request{
			Tier: spec.Tier, Action: r.action(env, l), Target: d.Name,
			Detail: fmt.Sprintf("%s <<'INPUT'\n%sINPUT", quote(l.argv), input), Syntax: "sh",
			Reach: approval.ServerReach(d.Name, spec.Tier == approval.ReadOnly, schema, input),
		}
		if request.Reach.Sandboxed = r.Confinement() == nil; !request.Reach.Sandboxed {
			request.Tier = approval.HighRisk
		}
		// Any other tier can be approved, and then writes.
		p := tools.Proposal{Request: request, Changes: undo.Scope{Anything: request.Tier != approval.ReadOnly}}
		p.Execute = func(ctx context.Context, allowed approval.Reach) (tools.Result, error) {
			return r.execute(ctx, env, call.within(allowed))
		}
		return p, nil
	}
	return tools.Tool{Spec: spec, Schema: schema, Propose: propose}, nil
}

// compileSchema returns the schema as the model is sent it, and its validator.
func compileSchema(raw json.RawMessage) (json.RawMessage, *jsonschema.Resolved, error) {
	schema := jsonschema.Schema{Type: "object"}
	if len(raw) > 0 && string(raw) != "null" {
		if err := json.Unmarshal(raw, &schema); err != nil {
			return nil, nil, fmt.Errorf("it is no JSON Schema: %w", err)
		}
	}
	if schema.Type != "object" {
		return nil, nil, errors.New(`it needs "type": "object"`)
	}
	if schema.Properties == nil { // some providers insist on the key
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	schema.Schema = "" // and some refuse this one
	validator, err := schema.Resolve(nil)
	if err != nil {
		return nil, nil, err
	}
	raw, err = json.Marshal(schema)
	return raw, validator, err
}

// checkArguments returns the arguments as one line. They are encoded anew, so
// that a repeated key cannot show the validator one value and the program another.
func checkArguments(arguments json.RawMessage, validator *jsonschema.Resolved) ([]byte, error) {
	var loose map[string]any
	if json.Unmarshal(arguments, &loose) != nil || loose == nil {
		return nil, errors.New("they are not a complete JSON object")
	}
	if err := validator.Validate(loose); err != nil {
		return nil, err
	}
	// It was parsed above, but a long id would not survive as a float.
	exact, _ := plainjson.Parse[map[string]any](arguments)
	line, err := plainjson.Marshal(exact)
	return append(line, '\n'), err
}

// locate resolves the words that start with "./" or "../" against dir, and lists the files that argv names.
func locate(words []string, dir string) (argv, files []string, err error) {
	for i, word := range words {
		word = expandHome(word)
		slashed := filepath.ToSlash(word)
		relative := strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../") ||
			i == 0 && strings.Contains(slashed, "/") && !filepath.IsAbs(word)
		if relative {
			word = filepath.Join(dir, word)
		}
		if filepath.IsAbs(word) {
			if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
				files = append(files, filepath.Clean(word))
			} else if err != nil && (relative || i == 0) {
				return nil, nil, fmt.Errorf("%s cannot be found", word)
			}
		} else if i == 0 && strings.Contains(word, " ") {
			return nil, nil, errors.New(`each word needs its own quotes, such as ["python3", "./tool.py"]`)
		}
		argv = append(argv, word)
	}
	return argv, files, nil
}

// quote writes argv as one would type it.
func quote(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'\"\\$`&|;<>()*?[]{}#~") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
