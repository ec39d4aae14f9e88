package skills

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/tools"
)

func propose(t *testing.T, l *Library, name, description, instructions string) (tools.Proposal, error) {
	arguments, _ := json.Marshal(saveArgs{name, description, instructions})
	return l.saveTool().Propose(t.Context(), tools.Env{Secrets: secret.NewSet("s3cret-value")}, arguments)
}

// A saving is one call of save_skill, with the store that recorded it.
type saving struct {
	tools.Proposal
	store *undo.Store
}

func save(t *testing.T, l *Library, name, description, instructions string) saving {
	t.Helper()
	p, err := propose(t, l, name, description, instructions)
	if err != nil {
		t.Fatal(err)
	}
	store := undo.Open(t.TempDir(), undo.Released{})
	recording := store.Begin(t.Context(), "", undo.Task{ID: "task", Asked: true}, p.Changes)
	_, err = p.Execute(t.Context(), p.Approved())
	if err = errors.Join(err, recording.Failure, recording.End(t.Context())); err != nil {
		t.Fatal(err)
	}
	return saving{p, store}
}

func (s saving) undo(t *testing.T, l *Library, want string) {
	t.Helper()
	outcome, err := s.store.Move(t.Context(), undo.Request{Folders: l.Roots()})
	if err != nil || !strings.HasPrefix(outcome.Text, want) {
		t.Errorf("got %q, %v; want %q", outcome.Text, err, want)
	}
	l.Rescan()
}

func TestSaveChangeAndUndo(t *testing.T) {
	l, dir := library(t, nil)
	p := save(t, l, "invoices", "Bill: a client", "One\nTwo")
	made := p
	stored, _ := os.ReadFile(filepath.Join(dir, "invoices", manifest))
	if p.Reach.Changes != approval.Instructions || p.Detail != string(stored) ||
		!strings.HasPrefix(l.Index(), "- invoices: Bill: a client\n") {
		t.Errorf("the card %+v led to %q", p.Request, stored)
	}
	p = save(t, l, "Invoices", "Bill: a client", "One\nThree")
	if p.Reach.Changes != approval.Instructions || !strings.Contains(p.Detail, "-Two\n+Three") || !l.List()[0].Saved {
		t.Errorf("the card was %+v", p.Request)
	}
	made.undo(t, l, "Changed since")
	p.undo(t, l, "Restored")
	if r, _ := call(t, l, "load_skill", `{"name":"invoices"}`); !strings.HasSuffix(r.Text, "One\nTwo") {
		t.Errorf("got %q", r.Text)
	}
	made.undo(t, l, "Removed")
	if left, _ := os.ReadDir(dir); len(left) > 0 || strings.Contains(l.Index(), "invoices") {
		t.Errorf("%v is left", left)
	}
}

func TestChangedSkillOfTheUserStaysTheirs(t *testing.T) {
	const text = "\uFEFF---\r\ndescription: Ship\r\ndisable-model-invocation: true\r\n---\r\nOld"
	l, dir := library(t, map[string]string{"repo/skills/deploy/SKILL.md": text})
	saved := save(t, l, "deploy", "Ship it", "New")
	if s := l.List()[0]; s != (Info{Name: "deploy", Description: "Ship it", Manual: true}) ||
		l.Remove("deploy") == nil || l.Remove("research") == nil {
		t.Errorf("got %+v", s)
	}
	saved.undo(t, l, "Restored")
	if stored, _ := os.ReadFile(filepath.Join(dir, "repo/skills/deploy", manifest)); string(stored) != text {
		t.Errorf("got %q", stored)
	}
	save(t, l, "research", "Mine", "x")
	if l.Remove("research") != nil || !strings.Contains(l.Index(), "- research: ") {
		t.Error("the built-in skill did not come back")
	}
}

func TestSaveRefuses(t *testing.T) {
	l, dir := library(t, map[string]string{"repo/a/SKILL.md": "---\ndescription: d\n---"})
	for want, args := range map[string]saveArgs{
		"the name":       {"../x", "d", "i"},
		"a description":  {"x", " ", "i"},
		"up to 32 KB":    {"x", "d", strings.Repeat("i", maxSaved+1)},
		"a secret":       {"x", "d", "use s3cret-value"},
		"something else": {"repo", "d", "i"},
	} {
		_, err := propose(t, l, args.Name, args.Description, args.Instructions)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q; got %v", want, err)
		}
	}
	stale, _ := propose(t, l, "a", "d", "first")
	save(t, l, "a", "d", "second")
	if _, err := stale.Execute(t.Context(), stale.Approved()); err == nil {
		t.Error("a diff was applied to another text than it was made for")
	}
	if all := Open(Config{Dir: dir, ReadOnly: true}).Tools(); len(all) != 3 {
		t.Errorf("a read-only library has %d tools", len(all))
	}
}

func TestSavedTextReadsBack(t *testing.T) {
	awkward := rapid.StringMatching(`(---|\n|: |#|"|'|null|true|7|é|\[|disable-model-invocation: true| ){0,8}x`)
	rapid.Check(t, func(t *rapid.T) {
		args := saveArgs{
			rapid.SampledFrom([]string{"a", "null", "12", "-"}).Draw(t, "name"),
			awkward.Draw(t, "description"),
			awkward.Draw(t, "instructions"),
		}
		text, _ := compose("", args.Name, args)
		doc, err := parse(text, "folder")
		if err != nil || doc.Name != args.Name ||
			doc.Description != strings.Join(strings.Fields(args.Description), " ") ||
			doc.body != strings.TrimSpace(args.Instructions) || doc.manual() || !doc.saved() {
			t.Fatalf("%q gave %+v, %v", text, doc, err)
		}
	})
}

func TestClonedCollection(t *testing.T) {
	skill := func(description string) string { return "---\ndescription: " + description + "\n---\nSteps" }
	l, _ := library(t, map[string]string{
		"repo/plugins/a/skills/knots/SKILL.md": skill("KNOTS") + strings.Repeat("Tie it well.\n", 6000),
		"repo/.claude/skills/knots/SKILL.md":   skill("COPY"),
		"repo/skills/.curated/pdf/SKILL.md":    skill("PDF"),
		"repo/node_modules/x/SKILL.md":         skill("COPY"),
		"repo/docs/README.md":                  "",
		"deploy/SKILL.md": "---\ndescription: MANUAL\nargument-hint: [a] [b]\n" +
			"disable-model-invocation: true\n---\nShip $ARGUMENTS.",
	})
	found, _ := call(t, l, "find_skills", `{}`)
	index := l.Index()
	if !strings.HasPrefix(index, "- knots: KNOTS\n- pdf: PDF\n") || strings.Contains(index+found.Text, "COPY") ||
		strings.Contains(index+found.Text, "MANUAL") || len(l.Problems()) > 0 {
		t.Errorf("index %q, %v", index, l.Problems())
	}
	if r, err := call(t, l, "load_skill", `{"name":"knots"}`); len(r.Text) < 78_000 {
		t.Errorf("got %d bytes, %v", len(r.Text), err)
	}
	_, err := call(t, l, "load_skill", `{"name":"deploy"}`)
	_, err2 := call(t, l, "load_skill_section", `{"name":"deploy","section":"./SKILL.md"}`)
	if request, _ := l.Request("deploy", "v2"); err == nil || err2 == nil || !strings.HasSuffix(request, "Ship v2.") {
		t.Errorf("the model got %v and %v, and the user %q", err, err2, request)
	}
}
