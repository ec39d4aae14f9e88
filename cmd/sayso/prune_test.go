package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/internal/settings"
	"github.com/sayso/sayso/tools/files"
)

func TestOldFilesArePrunedWhereverTheyWereSaved(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	a := &app{Settings: settings.Settings{DataDir: s.dir, Workspace: t.TempDir()}}
	s.write("downloads/chart.png", "a picture")
	saved := []string{filepath.Join(a.downloads(), "chart.png")}
	for _, workspace := range []string{a.Workspace, a.ownWorkspace("telegram:member")} {
		name, err := files.Receive(workspace, "bill.pdf", strings.NewReader("a bill"))
		s.ok(err)
		saved = append(saved, filepath.Join(workspace, name))
	}
	for _, age := range []time.Duration{time.Hour, -time.Hour} {
		s.ok(a.pruneFiles(time.Now().Add(-age)))
		for _, name := range saved {
			if _, err := os.Stat(name); (err == nil) != (age > 0) {
				t.Errorf("after pruning what is older than %s, %s gives %v", age, name, err)
			}
		}
	}
}
