package skills

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

func library(t *testing.T, files map[string]string) (*Library, string) {
	dir := filepath.Join(t.TempDir(), "skills")
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
	return Open(Config{Dir: dir, Log: slog.New(slog.DiscardHandler)}), dir
}

func call(t *testing.T, l *Library, name, arguments string) (tools.Result, error) {
	for _, tool := range l.Tools() {
		if tool.Name == name {
			p, err := tool.Propose(t.Context(), tools.Env{}, json.RawMessage(arguments))
			if err != nil {
				t.Fatal(err)
			}
			return p.Execute(t.Context(), approval.Reach{})
		}
	}
	panic(name)
}

func TestBuiltInSkillsAreCheap(t *testing.T) {
	l, _ := library(t, nil)
	if index := l.Index(); strings.Count(index, "\n") != 3 || len(index) >= 260 || len(l.Problems()) > 0 {
		t.Errorf("index of %d bytes: %q, %v", len(index), index, l.Problems())
	}
	size := 0
	for _, tool := range l.Tools() {
		if !tool.Deferred {
			size += len(fmt.Sprintf(`{"name":%q,"description":%q,"parameters":%s}`,
				tool.Name, tool.Description, tool.Schema))
		}
	}
	if size > 250 {
		t.Errorf("the eager tools take %d bytes", size)
	}
	if r, err := call(t, l, "load_skill", `{"name":"research"}`); err != nil || !strings.HasPrefix(r.Text, "1. Split") {
		t.Errorf("got %q, %v", r.Text, err)
	}
}

func TestLoadsInSteps(t *testing.T) {
	l, dir := library(t, map[string]string{
		"brew/SKILL.md":      "---\nname: brew\ndescription: Make coffee\n---\nPLAYBOOK\n---\nMORE",
		"brew/ref/ratios.md": "SECTION", "brew/.env": "PRIVATE", "private.txt": "PRIVATE",
		"mine/SKILL.md": "---\nname: research\ndescription: Mine\n---\nMY WAY",
	})
	_ = os.Symlink("../private.txt", filepath.Join(dir, "brew/link"))
	index := l.Index()
	if !strings.HasPrefix(index, "- brew: Make coffee\n- research: Mine\n") || strings.Count(index, "research") != 1 {
		t.Errorf("index %q", index)
	}
	r, err := call(t, l, "load_skill", `{"name":"Brew"}`)
	for _, want := range []string{"PLAYBOOK\n---\nMORE", filepath.Join(dir, "brew"), "ref/ratios.md"} {
		if err != nil || !r.Keep || !strings.Contains(r.Text, want) || strings.Contains(r.Text, ".env") {
			t.Errorf("want %q; got %+v, %v", want, r, err)
		}
	}
	r, err = call(t, l, "load_skill_section", `{"name":"brew","section":"./ref/ratios.md"}`)
	if err != nil || !r.Keep || !strings.HasSuffix(r.Text, "SECTION") {
		t.Errorf("got %+v, %v", r, err)
	}
	for _, section := range []string{"../private.txt", "link", ".env", "ref", "", filepath.Join(dir, "private.txt")} {
		r, err := call(t, l, "load_skill_section", fmt.Sprintf(`{"name":"brew","section":%q}`, section))
		if err == nil || !strings.Contains(err.Error(), "ref/ratios.md") {
			t.Errorf("%q gave %q, %v", section, r.Text, err)
		}
	}
	if _, err := call(t, l, "load_skill", `{"name":"tea"}`); err == nil {
		t.Error("loaded a skill that does not exist")
	}
}

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"\uFEFF\r\n--- \r\nname: brew\r\ndescription: \"Use when: thirsty\"\r\n---\r\n",
		"---\ndescription: Use when: thirsty\nmetadata:\n  a: [1]\n---",
		"---\nname: Brew Coffee\ndescription: >\n  Use when:\n  thirsty\n---\nx",
	} {
		l, _ := library(t, map[string]string{"brew/SKILL.md": text})
		if !strings.HasPrefix(l.Index(), "- brew: Use when: thirsty\n") {
			t.Errorf("%q gave %q, %v", text, l.Index(), l.Problems())
		}
	}
}

func TestBrokenSkillIsSkippedWithItsReason(t *testing.T) {
	for want, file := range map[string][2]string{
		"must start":      {"x/SKILL.md", "# Title"},
		"must follow":     {"x/SKILL.md", "---\nname: x"},
		"description:":    {"x/SKILL.md", "---\nname: x\n---"},
		"line 3":          {"x/SKILL.md", "---\ndescription: d\nname: a: b\n---"},
		"needs a name":    {"x y/SKILL.md", "---\ndescription: d\n---"},
		"missing":         {"x/README.md", ""},
		"subfolder":       {"SKILL.md", ""},
		"binary":          {"x/SKILL.md", "\x00\x00\x00"},
		"limit is 256 KB": {"x/SKILL.md", strings.Repeat("x", 270_000)},
		"rename one":      {"x/SKILL.md", "---\nname: good\ndescription: d\n---"},
	} {
		files := map[string]string{file[0]: file[1], "good/SKILL.md": "---\ndescription: d\n---", ".git/HEAD": ""}
		l, _ := library(t, files)
		p := l.Problems()
		if len(p) != 1 || !strings.Contains(p[0].Error(), want) || strings.Count(l.Index(), "\n") != 4 {
			t.Errorf("want %q; got %v", want, p)
		}
	}
}

func TestIndexIsBoundedAndSearchReachesTheRest(t *testing.T) {
	files := map[string]string{"zebra/SKILL.md": "---\ndescription: Counts stripes\n---"}
	for i := range 40 {
		files[fmt.Sprintf("s%d/SKILL.md", i)] = "---\ndescription: " + strings.Repeat("word ", 300) + "\n---"
	}
	l, _ := library(t, files)
	index := l.Index()
	if len(index) > maxIndex+50 || !strings.Contains(index, "find_skills") || strings.Contains(index, "zebra") {
		t.Errorf("index %q", index)
	}
	if r, _ := call(t, l, "find_skills", `{"query":"STRIPES"}`); r.Text != "- zebra: Counts stripes\n" {
		t.Errorf("found %q", r.Text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\nname: a\ndescription: b: c\n---\nbody")
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := parse(text, "folder")
		if err == nil && (doc.Description == "" || strings.Contains(doc.Name+doc.Description, "\n")) {
			t.Errorf("this would break the index: %+v", doc)
		}
	})
}
