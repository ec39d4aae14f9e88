package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestChatWorksInItsFolder(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Must(os.MkdirAll(filepath.Join(w.Workspace, "site", "css"), 0o700))
		w.Put("site/AGENTS.md", "Indent with tabs.")
		w.Me.Tap(w.Me.Ask("/cd", "the top of the workspace"), "site/")
		w.Has(w.Me.Sees("Folder: site").Text, "AGENTS.md")
		w.Me.Ask("/cd ../..", "/cd failed")
		w.Me.Ask("/cd nowhere", "/cd failed")
		w.Crash()
		w.Has(w.Me.Ask("/status", "Idle").Text, "Folder: site")

		w.Script("edit", model.Writes("index.html", "hi"), model.Says("Edited."))
		card := w.Me.Card("edit")
		w.Has(w.LastRequest().System, "Indent with tabs.")
		w.Me.Ask("/cd /", "from the next request")
		w.Me.Tap(card, "Approve")
		w.Me.Sees("Edited.")
		hubtest.Equal(w, "the file, where its card was made", w.File("site/index.html"), "hi")
		w.Me.Ask("hello", "echo: hello")
		w.Lacks(w.LastRequest().System, "Indent with tabs.")
	})
}
