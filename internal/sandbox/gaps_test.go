//go:build linux && (amd64 || arm64)

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGaps(t *testing.T) {
	root := plant(t, "home/note", "home/docs/letter", "home/.config/sayso/sayso.env",
		"home/skills/script", "home/data/db",
		"home/data/named.db", "closed/other", "closed/old.json", "closed/notes.txt", "shelf/book", "shelf/data/db")
	at := func(name string) string { return filepath.Join(root, name) }
	must(0, os.Symlink(at("home/data"), at("home/shortcut")))
	limits := Limits{
		Write: []string{at("home")}, Read: []string{at("shelf")}, Seamless: true, Frozen: []string{at("home/skills")},
		Hidden: []string{at("home/.config/sayso/sayso.env"), at("home/data"), at("home/.env"),
			at("home/later/key"), at("shelf/data")},
		Files: []string{at("closed/new.db"), at("closed/old.json"), at("closed/notes"), at("home/data/named.db")},
	}
	works := func(script string) (bool, string) {
		var out strings.Builder
		program := shellProgram(root, script)
		program.Limits, program.Output, program.Errors = &limits, &out, &out
		return must(newPool(t).Run(t.Context(), program)).Status == 0, out.String()
	}
	for _, script := range []string{
		"ls home home/ home/.config shelf && cd home && ls . docs/..",
		"cd home && echo a > new && cat new && chmod 600 new && mv new note && cat note",
		"cd home && mv note docs/ && mv docs/note . && rm note",
		"cd home && mkdir -p a/b && echo a > a/b/c && ls a/b && rm -r a",
		"umask 077 && echo a > home/private && test $(stat -c %a home/private) = 600",
		"cd closed && echo a > new.db && echo a > new.db-journal && rm new.db-journal && cat new.db",
		"cd closed && echo a > .old.json.tmp && mv .old.json.tmp old.json && cat old.json",
		"cd closed && echo b > $TMPDIR/x && mv $TMPDIR/x old.json",
		"mkdir closed/notes && echo a > closed/notes/first",
		"echo a >> home/data/named.db && cat home/skills/script",
	} {
		if ok, out := works(script); !ok {
			t.Errorf("%s failed: %s", script, out)
		}
	}
	for _, script := range []string{
		"ls home/data", "cat home/data/db", "cat home/shortcut/db", "cat home/docs/../data/db",
		"cat home/.config/sayso/sayso.env",
		"echo a > home/data/new", "echo a > home/.env", "echo a > home/x && mv home/x home/.env", "rm home/data/db",
		"mv home/data home/open", "mv home/.config home/open", "mv home/docs home/later",
		"mkdir home/later", "mv home moved",
		"ln home/data/db home/docs/db", "ln -s ../data/db home/docs/link && cat home/docs/link",
		"echo a > home/skills/script", "echo a > home/skills/new", "echo a > shelf/new",
		"rm shelf/book", "ls shelf/data",
		"ls closed", "cat closed/other", "cat closed/notes.txt",
		"echo a > closed/new.dbx", "mv closed/other closed/new.db",
		"ln -s other $TMPDIR/link && mv $TMPDIR/link closed/new.db-x",
	} {
		if ok, out := works(script); ok {
			t.Errorf("%s worked: %s", script, out)
		}
	}
}
