package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/tools/files"
)

func TestPruningTakesDraftsAndLeavesWhatPeopleSent(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Stop()
		downloads := filepath.Join(filepath.Dir(w.MemberFolders), "downloads")
		w.PutIn(downloads, "chart.png", "a picture")
		stays := map[string]bool{filepath.Join(downloads, "chart.png"): true}
		for _, workspace := range []string{w.Workspace, filepath.Join(w.MemberFolders, "telegram_member")} {
			name, err := files.Receive(workspace, "bill.pdf", strings.NewReader("a bill"))
			w.Must(err)
			const draft = "inbox/.sayso-ABCDEFGHIJKLMNOPQRSTUVWXYZ"
			w.PutIn(workspace, draft, "half")
			stays[filepath.Join(workspace, name)], stays[filepath.Join(workspace, draft)] = true, false
		}
		for name := range stays {
			w.Must(os.Chtimes(name, time.Time{}, time.Now().AddDate(-1, 0, 0)))
		}
		w.Start()
		w.Pass(time.Hour)
		for name, want := range stays {
			if _, err := os.Stat(name); (err == nil) != want {
				w.Errorf("a year on, %s gives %v", name, err)
			}
		}
	})
}
