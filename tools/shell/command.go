package shell

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/tools"
)

const (
	commandTool = "execute_command"
	// longestCommand keeps under Linux's limit for one argument.
	longestCommand = 100 << 10
	longestWhy     = 160 // characters
)

// errMark keeps a model that has read a file from writing it back without its keys.
var errMark = errors.New(secret.Mark + " only stands where a key is hidden. " +
	"The command would get that word, and could write it over the key. " +
	"Use edit_file, which keeps keys, or leave that part out. If you mean the word itself, spell it in two pieces")

type commandArgs struct {
	Command    string `json:"command"`
	Why        string `json:"why,omitempty" jsonschema:"its purpose in a few plain words, for the user"`
	Timeout    int    `json:"timeout,omitempty" jsonschema:"seconds, default 120"`
	Background bool   `json:"background,omitempty" jsonschema:"for servers and long work"`
	Ask        bool   `json:"ask,omitempty" jsonschema:"only after a result says so"`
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
		Description: "Run a " + language + " command in the workspace. Its processes and $TMPDIR end with it. " +
			"Never imitate a listed tool with a command: call that tool.",
	}, r.propose)
}

func (r *Runner) propose(ctx context.Context, env tools.Env, args commandArgs) (tools.Proposal, error) {
	l, err := r.command(env, args)
	if err != nil {
		return tools.Proposal{}, err
	}
	var parsed approval.Command
	if runtime.GOOS != "windows" { // PowerShell's grammar is not the one that is parsed
		parsed = approval.ParseCommand(args.Command)
	}
	// needsApproval is true of a command that could not do its work in any other way.
	needsApproval := args.Ask || parsed.Reaches || len(l.secrets) > 0 || r.Confinement() != nil
	request := approval.Request{
		Tool: commandTool, Tier: approval.HighRisk,
		Action: r.action(env, l), Detail: args.Command, Syntax: "sh",
		Why: clip.Line(env.Secrets.Hide(args.Why), longestWhy),
		Reach: approval.Reach{Changes: approval.Workspace, Places: parsed.Hosts, Secrets: l.secrets,
			Sandboxed: r.Confinement() == nil},
		Command: withGrants(env, parsed, args.Command, l.secrets),
	}
	if needsApproval || l.background {
		request.Reach.Changes = approval.Machine
	}
	if env.Task && request.Reach.Changes == approval.Machine {
		request.Note = "The task's allowance does not cover this. If you approve, it also has the network."
	}
	l.plainReader = !needsApproval && parsed.Verdict == approval.Reads
	// The classifier costs a model call, so it is asked only if its answer could spare a tap.
	undecided := !needsApproval && parsed.Verdict == approval.Unknown && !env.Task
	switch {
	case l.plainReader:
		request.Tier = approval.ReadOnly
	case strings.Contains(args.Command, secret.Mark):
		return tools.Proposal{}, errMark
	case undecided && (env.Allowed == nil || !env.Allowed(request)):
		request.Tier = r.classifier.Tier(ctx, args.Command, env.Classify)
	}

	var changes undo.Scope
	if l.background {
		request.Note = strings.TrimSpace(request.Note + " /undo does not cover what a job changes.")
	} else if !l.plainReader {
		changes = undo.Scope{Anything: true, Named: fromWorkspace(env, parsed.Named)}
	}
	p := tools.Proposal{Request: request, Changes: changes}
	p.Execute = func(ctx context.Context, allowed approval.Reach) (tools.Result, error) {
		if l.background {
			return r.startJob(env, l.within(allowed), args.Command)
		}
		return r.execute(ctx, env, l.within(allowed))
	}
	return p, nil
}

// within returns the launch with the access that a reach allows.
func (l launch) within(allowed approval.Reach) launch {
	switch allowed.Changes {
	case approval.Machine:
		l.access = approved
	case approval.Workspace:
		l.access = underTask
	}
	return l
}

// fromWorkspace gives the paths that a command names from the top of the workspace, where they lie in it.
func fromWorkspace(env tools.Env, named []undo.Named) []undo.Named {
	for i, n := range named {
		if !path.IsAbs(n.Path) {
			named[i].Path = path.Join(env.Folder, n.Path)
		} else if name, inside := fspath.Below(n.Path, env.Workspace); inside {
			named[i].Path = name
		}
	}
	return named
}

// withGrants adds to a parsed command what only its surroundings can tell about the grants that may cover it.
func withGrants(env tools.Env, parsed approval.Command, text string, secrets []string) *approval.Command {
	if env.Secrets.Hide(text) == text { // A grant would store and list a key that stands in the command.
		parsed.Exact = approval.Exact(text, append([]string{env.Folder}, secrets...)...)
	}
	workspace := fspath.FollowLinks(env.Workspace)
	parsed.Destroys = parsed.Destroys || slices.ContainsFunc(parsed.Harms, func(name string) bool {
		if !path.IsAbs(name) {
			name = path.Join(env.Workspace, env.Folder, name)
		}
		_, inside := fspath.Below(fspath.FollowLinks(name), workspace)
		return !inside
	})
	return &parsed
}

// command checks the arguments, and returns what they would run.
func (r *Runner) command(env tools.Env, args commandArgs) (launch, error) {
	seconds, err := timeout(args.Timeout)
	switch {
	case err != nil:
		return launch{}, err
	case strings.TrimSpace(args.Command) == "":
		return launch{}, errors.New(`"command" is empty`)
	case strings.ContainsRune(args.Command, 0):
		return launch{}, errors.New("a command cannot contain a NUL character")
	case len(args.Command) > longestCommand:
		return launch{}, errors.New("the command is over 100 KB: write it to a file and run that")
	case args.Background && env.Background == nil:
		return launch{}, errors.New(`there are no background jobs here; ` +
			`call again without "background", with a "timeout" of up to 3600 if it is slow`)
	case args.Background:
		seconds = args.Timeout // a job has a lifetime of its own
	}
	_, err = workingDir(env)
	return launch{
		argv:    append(interpreter(), args.Command),
		secrets: r.namedSecrets(args.Command),
		timeout: seconds, background: args.Background,
		toApprove: `call again with "ask": true.`,
	}, err
}

// namedSecrets returns the secrets that a command writes as variables, also inside quotes, where
// another shell may read them.
func (r *Runner) namedSecrets(command string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.config.Secrets)), func(name string) bool {
		return !regexp.MustCompile(`\$(\{#?)?(env:)?` + regexp.QuoteMeta(name) + `\b`).MatchString(command)
	})
}

// Check runs a command that a person approved earlier, such as a schedule's
// check. The output is "" if it printed nothing. A command that hit a limit has
// a status that is not 0, and the last line of its output names the limit.
func (r *Runner) Check(ctx context.Context, env tools.Env, command string) (output string, status int, err error) {
	l, err := r.command(env, commandArgs{Command: command})
	if err != nil {
		return "", 0, err
	}
	l.access = approved
	output, end, err := r.capture(ctx, env, l)
	if end.timedOut || end.Exceeded != "" {
		return strings.TrimSpace(output + "\n[" + r.status(l, end) + "]"), max(end.Status, 1), err
	}
	return output, end.Status, err
}

// DescribeCheck returns what a card must say of a command for Check besides its
// text, such as "with the secret TOKEN, not confined", or "". It fails if the command could not run.
func (r *Runner) DescribeCheck(env tools.Env, command string) (remarks string, err error) {
	l, err := r.command(env, commandArgs{Command: command})
	if err != nil {
		return "", err
	}
	return r.remarks(env, l), nil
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
