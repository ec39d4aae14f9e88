package hubtest

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

// WithTools restarts with more tools.
func (w *World) WithTools(more ...tools.Tool) {
	w.Tools = append(w.Tools, more...)
	w.Restart()
}

// payTool is "pay", which every world has. It needs a card, and must never run twice for one.
func (w *World) payTool() tools.Tool {
	return tools.Simple(tools.Spec{Name: "pay", Tier: approval.HighRisk}, "Pay", nil,
		func(context.Context, tools.Env, struct{}) (tools.Result, error) {
			w.Paid.Add(1)
			return tools.Result{Text: "Paid."}, nil
		})
}

// A Launcher is the tool "launch", whose jobs print a line and then take their time.
type Launcher struct{ Started, Running atomic.Int64 }

type launchArgs struct {
	Seconds int `json:"seconds"`
}

// Tool returns the tool.
func (l *Launcher) Tool() tools.Tool {
	spec := tools.Spec{Name: "launch", Tier: approval.LowRisk}
	return tools.Simple(spec, "Launch", nil, l.launch).Changing(approval.Chat)
}

func (l *Launcher) launch(_ context.Context, env tools.Env, args launchArgs) (tools.Result, error) {
	run := func(ctx context.Context, out io.Writer) (string, error) {
		l.Started.Add(1)
		l.Running.Add(1)
		defer l.Running.Add(-1)
		fmt.Fprintln(out, "compiling with", APIKey)
		err := wait.Sleep(ctx, time.Duration(args.Seconds)*time.Second)
		fmt.Fprint(out, "2 errors")
		return "exit status 2", err
	}
	id, err := env.Background(tools.Job{Command: "make all", Run: run})
	return tools.Result{Text: "Started job " + id}, err
}

// WithLauncher restarts with a new Launcher.
func (w *World) WithLauncher() *Launcher {
	l := &Launcher{}
	w.WithTools(l.Tool())
	return l
}

// CountTool is "count", which adds a mark to count.txt as a confined command would.
func CountTool() tools.Tool {
	propose := func(_ context.Context, env tools.Env, _ struct{}) (tools.Proposal, error) {
		p := contained("Count", "")
		p.Execute = func(context.Context, approval.Reach) (tools.Result, error) {
			name := filepath.Join(env.Workspace, "count.txt")
			marks, _ := os.ReadFile(name)
			return tools.Result{}, os.WriteFile(name, append(marks, '|'), 0o600)
		}
		return p, nil
	}
	return tools.Define(tools.Spec{Name: "count", Tier: approval.HighRisk}, propose)
}

// ShTool runs real commands. It calls them contained, so that no test depends on what this kernel can confine.
func ShTool() tools.Tool {
	propose := func(_ context.Context, env tools.Env, args shArgs) (tools.Proposal, error) {
		p := contained("Run", args.Command)
		p.Execute = func(_ context.Context, allowed approval.Reach) (tools.Result, error) {
			command := exec.Command("sh", "-c", args.Command)
			command.Env = append(os.Environ(), fmt.Sprint("APPROVED=", allowed.Changes == approval.Machine))
			command.Dir = filepath.Join(env.Workspace, env.Folder)
			output, err := command.CombinedOutput()
			return tools.Result{Text: string(output)}, err
		}
		return p, nil
	}
	return tools.Define(tools.Spec{Name: "sh", Tier: approval.HighRisk}, propose)
}

type shArgs struct {
	Command string `json:"command"`
}

// contained starts the proposal of a command that may change anything in the workspace, and nothing outside it.
func contained(action, detail string) tools.Proposal {
	return tools.Proposal{
		Request: approval.Request{Action: action, Detail: detail,
			Reach: approval.Reach{Changes: approval.Workspace, Sandboxed: true}},
		Changes: undo.Scope{Anything: true},
	}
}
