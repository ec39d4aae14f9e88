// Package workspace gives the agent a chat's files, and lets people move about in them and be sent them.
package workspace

import (
	"context"
	"fmt"
	"strings"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
)

type feature struct{ *hub.Core }

// Feature returns the feature.
func Feature() hub.Feature {
	return hub.Feature{Open: func(core *hub.Core) hub.Parts {
		f := feature{core}
		var all []tools.Tool
		if core.HasWorkspace() {
			all = files.Tools(files.Config{CacheDir: core.Writable("cache")})
		}
		if core.HasChats() {
			all = append(all, f.sendTool())
		}
		return hub.Parts{
			Tools: all,
			Commands: []command.Command{
				{Name: "cd", Argument: "folder", Description: "Work in a folder",
					Group: command.Working, Run: chooseFolder},
			},
			Run:    func(ctx context.Context) { wait.Prune(ctx, f.sweepDrafts) },
			Doctor: checkReader,
		}
	}}
}

// sweepDrafts clears away the halves of files that a crash left. It deletes no file of a user's.
func (f feature) sweepDrafts() {
	for _, workspace := range f.AllWorkspaces() {
		files.SweepDrafts(workspace)
	}
}

func checkReader(ctx context.Context, r *doctor.Report) {
	page := reader.Request{Source: reader.Source{MediaType: "text/html"}}
	if _, err := reader.Read(ctx, strings.NewReader("<p>"), page); err != nil {
		r.Check("Pages and documents", fmt.Errorf("none can be read: %w", err), "")
	}
}
