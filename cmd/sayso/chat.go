package main

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/terminal"
	"github.com/sayso/sayso/cmd/sayso/metrics"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/fspath"
)

// terminalChat is the key of the terminal's chat, whose workspace sayso run shares.
const terminalChat = "terminal:local"

type chatCommand struct {
	Flags runFlags `embed:""`
}

func (chatCommand) Help() string {
	return `The same conversations, commands and cards as in a chat app. Type a number to
press a button. Ctrl-C stops the run, and exit leaves.

  sayso chat --here    work on the project in this folder`
}

func (c chatCommand) Run(ctx context.Context, p process) error {
	a, err := c.Flags.load(ctx, p, textLog(slog.LevelError))
	if err != nil {
		return err
	}
	return p.converse(ctx, a, &c.Flags)
}

func (p process) converse(ctx context.Context, a *app, flags *runFlags) error {
	// Each project has a chat of its own, so that a card or a run from one never goes on in another.
	var project string
	if flags.Here {
		project = "-" + digest.Of(fspath.FollowLinks(a.Workspace))[:16]
	}
	var b *hub.Hub
	screen := terminal.New(p.stdin, p.stdout, func(ctx context.Context) error { return b.Idle(ctx) })
	a.logs.out = screen.Beside(p.stderr)
	stop, err := a.open(ctx, "chat"+project)
	if err != nil {
		return err
	}
	defer stop()
	screen.Name += project
	if err := flags.overrule(a.store, screen.Name+":local"); err != nil {
		return err
	}
	if !a.volatile {
		screen.HistoryFile, screen.Downloads = filepath.Join(a.DataDir, "history"), a.downloads()
	}
	b, err = a.openHub(ctx, metrics.New(), hub.Link{Platform: screen, Owners: []string{"local"}})
	if err != nil {
		return err
	}
	defer b.Close()
	if p.terminal() != nil {
		fmt.Fprintf(p.stderr, "Sayso with %s, working in %s\n", a.models.Model, a.terminalWorkspace())
		if len(a.Files) > 0 {
			fmt.Fprintln(p.stderr, "Settings from", strings.Join(a.Files, " and "))
		}
	}
	return b.Run(ctx)
}

// downloads is where the terminal saves the files that it cannot print.
func (a *app) downloads() string { return filepath.Join(a.DataDir, "downloads") }
