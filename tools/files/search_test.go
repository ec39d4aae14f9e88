package files

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/secret"
)

func TestGrepHidesBeforeItCutsOrMatches(t *testing.T) {
	d := newDesk(t, tree{"f": "HIT" + strings.Repeat("x", 188) + key + strings.Repeat("y", 300)})
	d.env.Secrets = secret.NewSet(key)
	d.gives("f:1:HIT"+strings.Repeat("x", 188)+"[secret]y…", "grep", args{"pattern": "HIT"})
	d.gives("(no matches)", "grep", args{"pattern": "sk-0"})
}

func TestGrepReadsWhatEditorsSave(t *testing.T) {
	d := newDesk(t, tree{"a": "\uFEFFé\r\n", "b": "\xff\xfex\x00\n\x00\xe9\x00",
		"c": "\xe9\nde la tarte et un th\xe9\n", "d": "\xd2\xee\xe2\xe0\xf0;\xd6\xe5\xed\xe0\n\xd5\xeb\xe5\xe1;45\n"})
	d.gives("a:1:é\nb:2:é\nc:1:é\n[Not UTF-8, so a match may be missed in 2 of the files; "+
		"search for the ASCII part, or use read_file.]", "grep", args{"pattern": "^é$"})
	d.gives("d:2:Хлеб;45", "grep", args{"pattern": "45"})
}

// fuse is a context that ends once it has been asked so many times.
type fuse struct {
	context.Context
	asked *int
}

func (f fuse) Err() error {
	if *f.asked++; *f.asked > 100 {
		return context.Canceled
	}
	return nil
}

func TestASearchEndsInTheMiddleOfALine(t *testing.T) {
	m, err := newMatcher(".{0,500}needle.{0,500}")
	if err != nil {
		t.Fatal(err)
	}
	line := strings.Repeat("var a=1;", 1000) + "needle"
	if asked := new(int); m.find(fuse{t.Context(), asked}, line) != -1 || *asked > 110 {
		t.Errorf("it went on for %d characters", *asked)
	}
	if at := m.find(t.Context(), line); at != len(line)-506 {
		t.Errorf("the match starts at %d", at)
	}
}

func TestEveryToolHeedsCancellation(t *testing.T) {
	d := newDesk(t, tree{"a": "x"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	before := d.state()
	for tool, a := range map[string]args{
		"list_files": {}, "grep": {"pattern": "x"}, "write_file": {"path": "a", "content": "y"},
		"edit_file":   {"path": "a", "old_string": "x", "new_string": "y"},
		"move_file":   {"path": "a", "to": "b"},
		"delete_file": {"path": "a"},
	} {
		p, err := d.propose(tool, a)
		d.check(err)
		if _, err := p.Execute(ctx, p.Approved()); !errors.Is(err, context.Canceled) || d.state() != before {
			t.Errorf("%s: %v", tool, err)
		}
	}
}

func TestGlobs(t *testing.T) {
	deep := strings.Repeat("a/", 2000)
	for _, c := range []struct {
		glob, name string
		want       bool
	}{
		{"src/**", "src", false}, {"src/**", "x/src/a/b", true},
		{"a/**/b", "a/b", true}, {"a/*/b", "a/b", false}, {"a/b", "a/a/b", true},
		{"{src,lib}/*.{js,ts}", "x/lib/a.ts", true}, {"{src,lib}/*.{js,ts}", "lib/a.go", false}, {"**", "a", true},
		{strings.Repeat("a/**/", 20) + "b", deep + "b", true}, {strings.Repeat("a/**/", 20) + "b", deep + "c", false},
	} {
		if match, err := globMatcher(c.glob); err != nil || match(c.name) != c.want {
			t.Errorf("%s on %.20s: %v", c.glob, c.name, err)
		}
	}
}
