package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/tools"
)

func TestDocsListEveryTool(t *testing.T) {
	s := newStage(t)
	s.env["BRAVE_API_KEY"] = "key"
	_, cfg := s.inProcess()
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "tools.md"))
	s.ok(err)
	var want, got []string
	for _, tool := range cfg.Tools.All() {
		load := map[bool]string{false: "eager", true: "deferred"}[tool.Deferred]
		audience := map[tools.Audience]string{tools.Owners: "owners", tools.Everyone: "everyone",
			tools.PrivateChats: "private chats"}[tool.Audience]
		if tool.Members && tool.Audience != tools.Everyone {
			audience = strings.Replace(audience, "owners", "owners, members", 1)
		}
		want = append(want, fmt.Sprintf("| `%s` | %s | %s | %s |", tool.Name, tool.Tier, load, audience))
	}
	for line := range strings.Lines(string(page)) {
		if cells := strings.SplitAfter(line, "|"); strings.HasPrefix(line, "| `") && len(cells) > 5 {
			got = append(got, strings.Join(cells[:5], ""))
		}
	}
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("docs/tools.md must have these rows:\n%s", strings.Join(want, "\n"))
	}
}

// TestImportsPointOneWay holds each package to the layers in docs/architecture.md.
func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/sayso/sayso/"
	// The first prefix that a package has names what it may import, beside the leaves in internal/.
	// A name that ends in a slash stands for all below it.
	const below = " agent agent/ approval approval/ providers tools tools/ bridge bridge/markup bridge/record "
	rules := [][2]string{
		{"cmd/", below + "bridge/ cmd/sayso/ providers/"},
		{"internal/eval", below + "bridge/store bridge/telegram/telegramtest"},
		{"internal/", ""},
		{"bridge/hub/hubtest", below + "bridge/"},
		{"bridge/feature/", below + "bridge/hub bridge/internal/ bridge/store providers/directory"},
		{"bridge/hub", below + "bridge/internal/"},
		{"bridge/internal/", below + "bridge/internal/"},
		{"bridge/store", below},
		{"bridge/record", "agent agent/journal approval bridge providers"},
		{"bridge/markup", "bridge/markup"},
		{"bridge/", "bridge bridge/internal/upload bridge/markup tools"},
		{"bridge", "tools"},
		{"agent", "agent/ approval approval/ providers tools"},
		{"tools", "approval approval/ tools tools/"},
		{"providers", "catalog providers providers/"},
		{"catalog", "providers"},
		{"approval", "approval/"},
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		pkg := strings.TrimPrefix(paths[0], module)
		i := slices.IndexFunc(rules, func(rule [2]string) bool { return strings.HasPrefix(pkg, rule[0]) })
		if i < 0 {
			t.Fatalf("no rule says what %s may import", pkg)
		}
		allowed := strings.Fields(rules[i][1] + " internal/")
		for _, path := range paths[1:] {
			name, ours := strings.CutPrefix(path, module)
			covers := func(rule string) bool {
				return rule == name || strings.HasSuffix(rule, "/") && strings.HasPrefix(name, rule)
			}
			if ours && !slices.ContainsFunc(allowed, covers) || path == "database/sql" && pkg != "bridge/store" {
				t.Errorf("%s must not import %s", pkg, name)
			}
		}
	}
}
