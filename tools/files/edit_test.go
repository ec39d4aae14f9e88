package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

func TestAnEditForgivesIndentation(t *testing.T) {
	const tabs = "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n"
	for _, c := range []struct{ file, old, with, want string }{
		{tabs, "    if a {\n        b()\n    }", "    if a {\n        for {\n            c()\n        }\n    }",
			"func f() {\n\tif a {\n\t\tfor {\n\t\t\tc()\n\t\t}\n\t}\n}\n"},
		{tabs, "if a {\n        b()\n", "if z {\n        b()\n\n        c()\n",
			"func f() {\n\tif z {\n\t\tb()\n\n\t\tc()\n\t}\n}\n"},
		{tabs, "    b()", "    /*\n     * c\n     */", "func f() {\n\tif a {\n\t\t/*\n\t\t * c\n\t\t */\n\t}\n}\n"},
		{tabs, "        b()", "\t\tc()", "func f() {\n\tif a {\n\t\tc()\n\t}\n}\n"},
		{"if a:\n    if b:\n        c\n", "  if b:\n    c", "  if b:\n    if d:\n      c\ne",
			"if a:\n    if b:\n        if d:\n            c\ne\n"},
		{"a:\r\n    b\r\n", "a:\n\tb", "a:\n\tb\n\t\tc", "a:\r\n    b\r\n        c\r\n"},
	} {
		d := newDesk(t, tree{"f": c.file})
		d.gives("Edited f, with the file's own indentation.",
			"edit_file", args{"path": "f", "old_string": c.old, "new_string": c.with})
		if got := d.read("f"); got != c.want {
			t.Errorf("replacing %q gave %q, want %q", c.old, got, c.want)
		}
	}
}

func TestAMissedEditSaysWhatIsThere(t *testing.T) {
	d := newDesk(t, tree{
		"f":       "one\n\tx()\nfunc total(items) {\n\treturn sum(items)\n}\n\t\tx()\n",
		"py":      "if a:\n    b\nc\n",
		"inbox/f": "func total",
	})
	d.refuses("starts at line 3:\nfunc total(items) {\n\treturn sum(items)",
		"edit_file", args{"path": "f", "old_string": "func total(item) {\n  return sum(item)", "new_string": ""})
	d.refuses("more than once", "edit_file", args{"path": "f", "old_string": "  x()", "new_string": ""})
	d.refuses("nearest passage", "edit_file", args{"path": "py", "old_string": "\tb\n\tc", "new_string": "\td"})
	_, err := d.propose("edit_file", args{"path": "inbox/f", "old_string": "func sum", "new_string": ""})
	if err == nil || strings.Contains(err.Error(), "total") {
		t.Errorf("an error quotes outside content: %v", err)
	}
}

func FuzzReindented(f *testing.F) {
	f.Add("a\n\tb\n", "\n  b", "\n  c")
	f.Add("\tb\n", "  b\n ", " \t c")
	f.Add("10", "0", "0")
	f.Fuzz(func(t *testing.T, text, from, to string) {
		_ = nearest(text, from)
		place, err := findReindented(text, from, to)
		if err != nil {
			return
		}
		bare := strings.NewReplacer(" ", "", "\t", "").Replace
		if bare(text[place.start:place.end]) != bare(from) ||
			strings.TrimSpace(bare(place.text)) != strings.TrimSpace(bare(to)) {
			t.Errorf("got %+v", place)
		}
	})
}

func TestChangesKeepANamedEncoding(t *testing.T) {
	d := newDesk(t, tree{"ru": "\xe4\xe0 1\n"})
	d.refuses("give encoding", "edit_file", args{"path": "ru", "old_string": "да", "new_string": "нет"})
	d.gives("Edited ru.", "edit_file", args{"path": "ru", "old_string": "1", "new_string": "2"})
	d.gives("Edited ru.", "edit_file",
		args{"path": "ru", "old_string": "да", "new_string": "нет", "encoding": "cp1251"})
	d.gives("Wrote new (2 B).", "write_file", args{"path": "new", "content": "да", "encoding": "cp1251"})
	if got := d.read("ru") + d.read("new"); got != "\xed\xe5\xf2 2\n\xe4\xe0" {
		t.Errorf("got %q", got)
	}
	d.refuses("has no 'Ł'", "write_file", args{"path": "ru", "content": "Ł", "encoding": "cp1251"})
	d.refuses("unknown", "write_file", args{"path": "ru", "content": "", "encoding": "klingon"})
}

const key, otherKey = "sk-0123456789", "sk-abcdefghijklmnop"

func TestHiddenKeysSurviveOrTheChangeIsRefused(t *testing.T) {
	const env = "A=" + key + "\nPORT=80\nB=" + otherKey + "@db\n"
	const twins = "[a]\nk=" + key + "\n[b]\nk=" + otherKey + "\n"
	write := func(content string) args { return args{"content": content} }
	edit := func(old, with string) args { return args{"old_string": old, "new_string": with} }
	for _, c := range []struct {
		file string
		args args
		want string // "" for a refusal
	}{
		{env, write("B=[secret]@db\n  A=[secret]\nPORT=81\n"), "B=" + otherKey + "@db\n  A=" + key + "\nPORT=81\n"},
		{env, edit("A=[secret]\nPORT=80", "A=[secret]\nPORT=81"), strings.Replace(env, "80", "81", 1)},
		{env, edit("@db", "@host"), strings.Replace(env, "@db", "@host", 1)},
		{twins, edit("[b]\nk=[secret]", "[c]\nk=[secret]"), strings.Replace(twins, "[b]", "[c]", 1)},
		{env, write("PORT=81\n"), ""},
		{env, write("A=[secret]\nB=[secret]@db\nC=[secret]\n"), ""},
		{env, edit("A=[secret]", "A=none"), ""},
		{env, edit("A=[sec", "A= [sec"), ""},
		{env, edit("A=sk-012", "A=sk- 012"), ""},
		{twins, write("[b]\nk=[secret]\n[a]\nk=[secret]\n"), ""},
	} {
		d := newDesk(t, tree{"f": c.file})
		d.env.Secrets = secret.NewSet(key, otherKey)
		tool := "edit_file"
		if c.args["path"] = "f"; c.args["content"] != nil {
			tool = "write_file"
		}
		p, err := d.propose(tool, c.args)
		if shown := fmt.Sprint(p.Detail, err); strings.Contains(shown, "sk-") || (err != nil) != (c.want == "") {
			t.Errorf("%v shows %s", c.args, shown)
		} else if _, _ = d.call(tool, c.args); c.want != "" && d.read("f") != c.want {
			t.Errorf("%v gave %q", c.args, d.read("f"))
		}
	}
}

func TestACardShowsWhereAKeyComes(t *testing.T) {
	d := newDesk(t, tree{"f": "A=[secret 1]\n"})
	d.env.Secrets = secret.NewSet(key)
	p, err := d.propose("write_file", args{"path": "f", "content": "A=" + key + "\n"})
	if !strings.HasSuffix(p.Detail, "-A=[secret 1]\n+A=[secret 2]\n") {
		t.Errorf("got %q, %v", p.Detail, err)
	}
	d.gives("Wrote g (8 B). Where you wrote [secret], the file has that word and not a key.",
		"write_file", args{"path": "g", "content": "[secret]"})
}

func TestChangesOnOneCardSeeTheEarlierOnes(t *testing.T) {
	d := newDesk(t, tree{"a": "one two\n", "d/b": ""})
	calls := []struct {
		tool string
		args args
	}{
		{"edit_file", args{"path": "a", "old_string": "one", "new_string": "1"}},
		{"write_file", args{"path": "new/n", "content": "x"}},
		{"move_file", args{"path": "d", "to": "e"}},
		{"edit_file", args{"path": "a", "old_string": "1 two", "new_string": "1 2"}},
		{"edit_file", args{"path": "new/n", "old_string": "x", "new_string": "y"}},
	}
	var card []tools.Proposal
	for _, c := range calls {
		p, err := d.propose(c.tool, c.args)
		d.check(err)
		card, d.env.Earlier = append(card, p), append(d.env.Earlier, p.Effects...)
	}
	d.refuses("earlier change", "write_file", args{"path": "e/b", "content": "x"})
	d.refuses("earlier change", "delete_file", args{"path": "a"})
	d.env.Earlier = nil
	for i, c := range calls {
		p, err := d.propose(c.tool, c.args)
		if err != nil || p.Fingerprint() != card[i].Fingerprint() {
			t.Fatalf("call %d showed %q and would do %q; %v", i, card[i].Detail, p.Detail, err)
		}
		_, err = p.Execute(t.Context(), p.Approved())
		d.check(err)
	}
	if got := d.read("a") + d.read("new/n"); got != "1 2\ny" {
		t.Errorf("got %q", got)
	}
}
