package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/cmd/sayso/settings"
	"github.com/sayso/sayso/tools/files"
)

func TestPruningTakesDraftsAndLeavesWhatPeopleSent(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	a := &app{Settings: settings.Settings{DataDir: s.dir, Workspace: t.TempDir()}}
	s.write("downloads/chart.png", "a picture")
	stays := map[string]bool{filepath.Join(a.downloads(), "chart.png"): true}
	for _, workspace := range []string{a.Workspace, a.ownWorkspace("telegram:member")} {
		name, err := files.Receive(workspace, "bill.pdf", strings.NewReader("a bill"))
		s.ok(err)
		draft := filepath.Join(workspace, "inbox", ".sayso-ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		s.ok(os.WriteFile(draft, []byte("half"), 0o600))
		stays[filepath.Join(workspace, name)], stays[draft] = true, false
	}
	for name := range stays {
		s.ok(os.Chtimes(name, time.Time{}, time.Now().AddDate(-1, 0, 0)))
	}
	a.sweepDrafts()
	for name, want := range stays {
		if _, err := os.Stat(name); (err == nil) != want {
			t.Errorf("a year on, %s gives %v", name, err)
		}
	}
}
