package approval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/undo"
)

func TestThePathsThatACommandPlainlyNames(t *testing.T) {
	uses := map[undo.Use]string{undo.Given: "given", undo.Moved: "moved",
		undo.Removed: "removed", undo.Written: "written"}
	for command, want := range map[string]string{
		"cat a | grep b > /dev/null":      "",
		"mkdir -p a; touch a/b":           "",
		`rm -rf "$dir"/x`:                 "",
		"rm -rf ./a/ 'b c' *.mp4":         "removed a, removed b c, removed *.mp4",
		"cd web && rm -r ../node_modules": "removed node_modules",
		"mv ~/a b":                        "moved /~/a, given b",
		"cp a b":                          "given b",
		"echo x >> log; tee out":          "written log, written out",
		"dd if=/dev/zero of=disk.img":     "given /dev/zero, given disk.img",
		".venv/bin/python fix.py data.db": "given fix.py, given data.db",
	} {
		var got []string
		for _, n := range ParseCommand(command).Named {
			got = append(got, fmt.Sprint(uses[n.Use], " ", n.Path))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s names %q, want %q", command, got, want)
		}
	}
}
