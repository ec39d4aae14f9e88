package prompt

import (
	"strings"
	"testing"
)

// These tests hold the layout, which a misplaced dash in a template would spoil, and leave the wording free.

func TestASystemPromptWithoutSectionsIsOneLine(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range []System{{}, {Guest: true}, {SubAgent: true}, {Silence: "HUSH"}} {
		text := s.Text()
		if strings.Index(text, "\n") != len(text)-1 || strings.Contains(text, "  ") || seen[text] {
			t.Errorf("%+v gives %q", s, text)
		}
		seen[text] = true
	}
}

func TestEachSectionIsAnEmptyLineATitleAndItsText(t *testing.T) {
	for want, s := range map[string]System{
		"- a\n- b":     {MoreTools: "- a\n- b\n"},
		"- skill":      {Skills: "- skill\n\n"},
		"- a: A\n- b":  {Profiles: []Profile{{"a", "A"}, {"b", ""}}},
		"/a\n/b":       {ReadPaths: []string{"/a", "/b"}},
		"- KEY":        {Secrets: []string{"- KEY"}},
		"site":         {Folder: "site"},
		"<b> & {{.}}":  {Guide: "<b> & {{.}}"},
		"role":         {Role: "role\n"},
		"persona":      {Persona: "persona"},
		"- one\n- two": {Notes: []string{"one", "two\n"}},
	} {
		section, _ := strings.CutPrefix(s.Text(), System{}.Text()+"\n")
		if title, text, _ := strings.Cut(section, "\n"); !strings.HasSuffix(title, ":") || text != want+"\n" {
			t.Errorf("the section for %q is %q", want, section)
		}
	}
	if got := (System{Persona: "\n", Notes: []string{}}).Text(); got != (System{}).Text() {
		t.Errorf("sections with nothing in them give %q", got)
	}
}

func TestASummaryIsAskedForWithNothingAroundIt(t *testing.T) {
	if text := Summary(); text == "" || text != strings.TrimSpace(text) {
		t.Errorf("the instructions are %q", text)
	}
	if got := Transcript("", "PAGE\n"); got != "PAGE\n" {
		t.Errorf("the first page is %q", got)
	}
	if got := Transcript("GIST", "PAGE"); !strings.Contains(got, ":\nGIST\n\n") || !strings.HasSuffix(got, ":\nPAGE") {
		t.Errorf("a later page is %q", got)
	}
}
