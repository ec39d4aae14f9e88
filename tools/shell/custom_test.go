//go:build linux && (amd64 || arm64)

package shell

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

func toolsFile(t *testing.T, content string) string {
	dir := t.TempDir()
	path := filepath.Join(dir, "tools.json")
	script := "#!/bin/sh\ncat; echo \"$1\"; cat '" + path + "' 2>/dev/null; touch made 2>/dev/null; ls"
	err := errors.Join(os.WriteFile(path, []byte(content), 0o600),
		os.WriteFile(filepath.Join(dir, "tool.sh"), []byte(script), 0o700))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

const sample = "\ufeff" + `{"tools": [{ // as an editor on Windows saves it` + "\r\n" + `
	"name": "lookup", "description": "Look a thing up.", "tier": "read-only", "argv": ["./tool.sh", "$(a b)"],
	"schema": {"type": "object", "properties": {"id": {"type": "integer"}, "note": {"type": "string"}},
		"required": ["id"]},
}]}`

func TestCustomTool(t *testing.T) {
	path := toolsFile(t, sample)
	all, err := confined(t, Config{Hidden: []string{filepath.Dir(path), path}}).Custom(path)
	if err != nil || len(all) != 1 || !all[0].Deferred {
		t.Fatalf("%+v, %v", all, err)
	}
	env := tools.Env{Workspace: t.TempDir()}
	p, err := all[0].Propose(t.Context(), env, []byte(`{"id": "x", "id": 9007199254740993, "note": "<a>\n"}`))
	const input = `{"id":9007199254740993,"note":"<a>\n"}`
	if err != nil || p.Tier != approval.ReadOnly || !strings.Contains(p.Detail, "tool.sh '$(a b)' <<'INPUT'\n"+input) {
		t.Fatalf("%+v, %v", p.Request, err)
	}
	if got := execute(t, p, false); got != input+"\n$(a b)" {
		t.Errorf("unasked: %q", got)
	}
	if got := execute(t, p, true); got != input+"\n$(a b)\nmade" {
		t.Errorf("approved: %q", got)
	}
	for _, bad := range []string{`{}`, `{"id":"1"}`, `null`, `{"id":`} {
		if _, err := all[0].Propose(t.Context(), env, []byte(bad)); err == nil {
			t.Errorf("accepted %s", bad)
		}
	}
}

func TestUnconfinedCustomToolAsks(t *testing.T) {
	all, err := New(Config{Off: true}).Custom(toolsFile(t, sample))
	if err != nil {
		t.Fatal(err)
	}
	p, _ := all[0].Propose(t.Context(), tools.Env{Workspace: t.TempDir()}, []byte(`{"id":1}`))
	if p.Tier != approval.HighRisk {
		t.Errorf("tier %s", p.Tier)
	}
}

func TestCustomFileFaults(t *testing.T) {
	const good = `"name": "a", "description": "d", "argv": ["ls"]`
	entry := func(fields string) string { return `{"tools": [{` + good + `, ` + fields + `}]}` }
	for content, want := range map[string]string{
		"{\n\"tools\": [}":                            "line 2",
		`[{` + good + `}]`:                            `{"tools"`,
		`{"tool": []}`:                                `{"tools"`,
		entry(`"name": "a b"`):                        `"name"`,
		entry(`"description": ""`):                    `"description"`,
		entry(`"argv": "ls -l"`):                      "a list",
		entry(`"argv": ["ls -l"]`):                    "own quotes",
		entry(`"argv": ["sh", "./gone"]`):             "gone cannot be found",
		entry(`"tier": "safe"`):                       "read-only, low-risk, high-risk",
		entry(`"timeout": -1`):                        "seconds",
		entry(`"schema": {"type": "string"}`):         `"object"`,
		entry(`"parameters": {}`):                     `line 1: unknown key "parameters"`,
		`{"tools": [{` + good + `}, {` + good + `}]}`: "earlier tool",
	} {
		if _, err := New(Config{}).Custom(toolsFile(t, content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
	}
	missing := filepath.Join(t.TempDir(), "tools.json")
	if all, err := New(Config{}).Custom(missing); all != nil || err != nil {
		t.Errorf("a missing file gave %v, %v", all, err)
	}
}

func FuzzDefinitions(f *testing.F) {
	f.Add([]byte(strings.Replace(sample, "./tool.sh", "ls", 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		definitions, _ := parseDefinitions(data)
		for _, d := range definitions {
			tool, err := New(Config{Off: true}).custom(d, "/")
			if err == nil && !strings.Contains(string(tool.Schema), `"properties"`) {
				t.Errorf("schema %s", tool.Schema)
			}
		}
	})
}
