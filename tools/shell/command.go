package shell

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

const (
	commandTool = "execute_command"
	// longestCommand keeps under Linux's limit for one argument.
	longestCommand = 100 << 10
)

type commandArgs struct {
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty" jsonschema:"seconds, default 120"`
	Ask     bool   `json:"ask,omitempty" jsonschema:"only after a result says so"`
}

// Tool returns execute_command.
func (r *Runner) Tool() tools.Tool {
	language := "shell"
	if runtime.GOOS == "windows" {
		language = "PowerShell"
	}
	return tools.Define(tools.Spec{
		Name: commandTool,
		Tier: approval.HighRisk,
		Description: "Run a " + language + " command in the workspace. Background jobs and $TMPDIR end with it. " +
			"Never imitate a listed tool with a command: call that tool.",
	}, r.propose)
}

func (r *Runner) propose(ctx context.Context, env tools.Env, args commandArgs) (tools.Proposal, error) {
	seconds, err := timeout(args.Timeout)
	switch {
	case err != nil:
		return tools.Proposal{}, err
	case strings.TrimSpace(args.Command) == "":
		return tools.Proposal{}, errors.New(`"command" is empty`)
	case strings.ContainsRune(args.Command, 0):
		return tools.Proposal{}, errors.New("a command cannot contain a NUL character")
	case len(args.Command) > longestCommand:
		return tools.Proposal{}, errors.New("the command is over 100 KB: write it to a file and run that")
	}
	if err := checkWorkspace(env); err != nil {
		return tools.Proposal{}, err
	}
	request := approval.Request{
		Tool: commandTool, Tier: approval.HighRisk,
		Action: r.action(seconds), Detail: args.Command, Syntax: "sh",
	}
	parsed := approval.ParseCommand(args.Command)
	if runtime.GOOS != "windows" { // PowerShell's grammar is not the one that was parsed
		request.Needs = parsed.Needs
	}
	confined := r.Confinement() == nil
	switch {
	case args.Ask || parsed.Verdict == approval.Writes || !confined:
	case parsed.Verdict == approval.Reads:
		request.Tier = approval.ReadOnly
	case env.Allowed == nil || !env.Allowed(request):
		request.Tier = r.classifier.Tier(ctx, args.Command, env.Classify)
	}
	return tools.Proposal{Request: request, Execute: func(ctx context.Context, approved bool) (tools.Result, error) {
		return r.run(ctx, env, launch{
			argv:    append(interpreter(), args.Command),
			timeout: seconds,
			advice:  `If that is why it failed, call again with "ask": true.`,
		}, approved)
	}}, nil
}

// interpreter prefers bash, which is what models write.
func interpreter() []string {
	if runtime.GOOS == "windows" {
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command"}
	}
	if _, err := os.Stat("/bin/bash"); err == nil {
		return []string{"/bin/bash", "--norc", "-c", "--"}
	}
	return []string{"/bin/sh", "-c", "--"}
}
