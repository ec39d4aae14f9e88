package main

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/skills"
)

func TestDocsListEveryTool(t *testing.T) {
	a, err := process{environ: []string{"SAYSO_DATA_DIR=" + t.TempDir(), "BRAVE_API_KEY=key"}}.load(noLog)
	page, err2 := os.ReadFile(filepath.Join("..", "..", "docs", "tools.md"))
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	var want, got []string
	for _, tool := range a.builtins(skills.Open(a.SkillsDir, slog.New(slog.DiscardHandler)), new(bridge.Bridge).Tools()) {
		load := map[bool]string{false: "eager", true: "deferred"}[tool.Deferred]
		audience := map[tools.Audience]string{tools.Owners: "owners", tools.Everyone: "everyone", tools.PrivateChats: "private chats"}[tool.Audience]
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
	// The first prefix that a package has names the prefixes that it may import, beside the small helpers.
	rules := [][2]string{
		{"cmd/", "agent approval bridge internal providers tools"},
		{"internal/store", "agent internal/record tools"},
		{"internal/eval", "agent internal/"},
		{"internal/record", "agent approval internal/platform providers"},
		{"internal/platform", "internal/platform tools"},
		{"internal/metrics", "agent"},
		{"internal/settings", "approval providers"},
		{"internal/", "internal/"},
		{"bridge/markup", ""},
		{"bridge/internal/", "agent approval bridge/internal bridge/markup internal/ providers tools"},
		{"bridge/", "bridge internal/platform tools"},
		{"bridge", "agent approval bridge/internal bridge/markup internal/ providers tools"},
		{"agent", "agent/ approval providers tools"},
		{"tools", "approval internal/ tools"},
		{"providers", "catalog providers"},
		{"catalog", "providers"},
	}
	helpers := []string{"internal/child", "internal/clip", "internal/dotenv", "internal/frontmatter", "internal/fspath", "internal/plainjson", "internal/room", "internal/secret", "internal/textfile", "internal/undo", "internal/wait"}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		pkg := strings.TrimPrefix(paths[0], module)
		allowed := helpers // approval gets no more
		if i := slices.IndexFunc(rules, func(rule [2]string) bool { return strings.HasPrefix(pkg, rule[0]) }); i >= 0 {
			allowed = append(strings.Fields(rules[i][1]), helpers...)
		}
		for _, path := range paths[1:] {
			name, ours := strings.CutPrefix(path, module)
			if ours && !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) ||
				path == "database/sql" && pkg != "internal/store" {
				t.Errorf("%s must not import %s", pkg, name)
			}
		}
	}
}
