package mcp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/roomtest"
)

// checked opens the server "s", a shell with this script and these further fields, and tries it.
func checked(t *testing.T, config Config, script, fields string) Status {
	t.Helper()
	config.Path, config.Environ, config.Getenv = filepath.Join(t.TempDir(), "mcp.json"), os.Environ(), os.Getenv
	file := fmt.Sprintf(`{"s":{"command":"sh","args":["-c","eval $SCRIPT"],"env":{"SCRIPT":%q}%s}}`, script, fields)
	if err := os.WriteFile(config.Path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Open(config)
	t.Cleanup(s.Close)
	if err != nil {
		return Status{Problem: err.Error()}
	}
	status, _ := s.Check(t.Context(), "s")
	return status
}

func TestAFailedServerShowsItsErrorAndTheFieldToSet(t *testing.T) {
	dir := t.TempDir()
	note := filepath.Join(dir, "note")
	if err := os.WriteFile(note, []byte("the note"), 0o600); err != nil {
		t.Fatal(err)
	}
	script := "cat " + note + " >&2"
	s := checked(t, Config{}, script, "")
	if !strings.Contains(s.LastWords, "Permission denied") || !strings.Contains(s.Advice, `"readPaths"`) {
		t.Errorf("got %+v", s)
	}
	inDir := `,"paths":["` + dir + `"]`
	for _, fields := range []string{`,"readPaths":"` + note + `"`, inDir, `,"sandbox":false`, `,"sandbox":"False"`} {
		s := checked(t, Config{}, script, fields)
		if s.LastWords != "the note" || (s.Unconfined != "") != strings.Contains(fields, "sandbox") {
			t.Errorf("%s: got %+v", fields, s)
		}
	}
	old := Config{Confinement: func() error { return errors.New("no Landlock") }}
	if s := checked(t, old, script, ""); s.Unconfined != "no Landlock" || s.Advice != "" {
		t.Errorf("got %+v", s)
	}
	for fields, want := range map[string]string{`,"sandbox":"never"`: "true or false", inDir: "Sayso's own"} {
		if s := checked(t, Config{Own: Own{DataDir: dir}}, script, fields); !strings.Contains(s.Problem, want) {
			t.Errorf("%s: got %+v", fields, s)
		}
	}
}

func TestAServerLeavesRoom(t *testing.T) {
	roomtest.Run(t, 64, func(dir string) {
		s := checked(t, Config{DataDir: dir}, "while :; do yes >> ~/big; done", "")
		if !strings.Contains(s.Problem, "filling the disk") {
			t.Errorf("got %+v", s)
		}
	})
}
