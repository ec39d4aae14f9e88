package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// subcommands is the grammar of the command line. Each field's type holds the flags and arguments
// of one subcommand, and has a Run method that does it and a Help method that describes it.
type subcommands struct {
	Init        initCommand        `cmd:"" help:"Ask for a bot token and a model, and save them"`
	Trust       trustCommand       `cmd:"" help:"Show what the .env in this folder sets, and accept it"`
	Serve       serveCommand       `cmd:"" help:"Run every platform that has a token"`
	Service     serviceCommand     `cmd:"" help:"Keep sayso serve running in the background"`
	Chat        chatCommand        `cmd:"" help:"Talk to the agent in this terminal"`
	Run         runCommand         `cmd:"" help:"Do one thing and print the answer"`
	Doctor      doctorCommand      `cmd:"" help:"Check the set-up, and name each fix"`
	Usage       usageCommand       `cmd:"" help:"Show tokens and cost"`
	Backup      backupCommand      `cmd:"" help:"Pack all but the keys, or everything"`
	Restore     restoreCommand     `cmd:"" help:"Put a backup back"`
	Healthcheck healthcheckCommand `cmd:"" help:"Ask a running server whether it is well"`
	Version     versionCommand     `cmd:"" help:"Print the build"`
}

func (p process) dispatch(ctx context.Context, args []string) error {
	helped := false
	parser, err := p.parser(func(int) { helped = true })
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(flagsFirst(parser.Model, p.spelledOut(args)))
	if helped { // Kong expects to have exited, and so goes on to miss the arguments.
		return nil
	}
	if wrong, ok := errors.AsType[*kong.ParseError](err); ok {
		return withAdvice(wrong)
	} else if err != nil {
		return usageError{err}
	}
	parsed.BindTo(ctx, (*context.Context)(nil))
	return parsed.Run(p)
}

// withAdvice points to the help of the subcommand that was meant, or else lists them all.
func withAdvice(wrong *kong.ParseError) error {
	if meant := wrong.Context.Selected(); meant != nil {
		return usagef("%w\nSee `sayso %s --help`", wrong, meant.Name)
	}
	var overview strings.Builder
	wrong.Context.Stdout = &overview
	_ = wrong.Context.PrintUsage(false) // A Builder takes all that it is given.
	return usagef("%w\n\n%s", wrong, strings.TrimSpace(overview.String()))
}

// parser calls exit once it has printed help.
func (p process) parser(exit func(code int)) (*kong.Kong, error) {
	about := fmt.Sprintf("Sayso puts a tool-using AI agent in %s and the terminal.\n\n"+
		"Settings come from the environment, then from a trusted .env in this folder, "+
		"then from the file that `sayso init` writes.", newPlatforms().titles(", "))
	return kong.New(new(subcommands), kong.Name("sayso"), kong.Description(about),
		kong.Writers(p.stdout, p.stderr), kong.Exit(exit), kong.HelpOptions{Compact: true, WrapUpperBound: 100})
}

// spelledOut turns the short ways to call Sayso into a subcommand and its flags.
func (p process) spelledOut(args []string) []string {
	if len(args) == 0 {
		if p.terminal() != nil && !p.hasPlatform() {
			return []string{"chat"}
		}
		return []string{"serve"}
	}
	switch args[0] {
	case "--version":
		return []string{"version"}
	case "help", "-h", "-help", "--help":
		return slices.Concat(args[1:min(len(args), 2)], []string{"--help"})
	}
	return args
}

// flagsFirst moves a subcommand's flags before its other arguments. Kong takes a list of arguments
// only in one piece, and so would refuse `sayso run "Review this" --json -`.
func flagsFirst(app *kong.Application, args []string) []string {
	at := slices.IndexFunc(app.Children, func(c *kong.Node) bool { return c.Name == args[0] })
	if at < 0 {
		return args
	}
	takesValue := func(arg string) bool {
		named := func(f *kong.Flag) bool { return arg == "--"+f.Name && !f.IsBool() }
		return slices.ContainsFunc(app.Children[at].Flags, named)
	}
	flags, others := []string{args[0]}, []string{}
	for rest := args[1:]; len(rest) > 0; {
		n := 1
		switch arg := rest[0]; {
		case arg == "--":
			others, n = append(others, rest[1:]...), len(rest)
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			others = append(others, arg)
		case takesValue(arg) && len(rest) == 1:
			return args // Kong says that the value is missing.
		case takesValue(arg):
			flags, n = append(flags, rest[:2]...), 2
		default:
			flags = append(flags, arg)
		}
		rest = rest[n:]
	}
	if len(others) == 0 {
		return flags
	}
	return slices.Concat(flags, []string{"--"}, others)
}

type serveCommand struct{}

func (serveCommand) Help() string {
	return "Answers in " + newPlatforms().titles(" and ") + ` until it is stopped. The log goes to standard
error. With no owner set, it shows how to become the owner.`
}

func (serveCommand) Run(ctx context.Context, p process) error { return p.serve(ctx) }

type doctorCommand struct{}

func (doctorCommand) Help() string {
	return `Says which settings files are read, and checks the settings, tokens, models,
database and confinement. It exits with 1 if it finds a fault.`
}

func (doctorCommand) Run(ctx context.Context, p process) error { return p.doctor(ctx) }

type healthcheckCommand struct{}

func (healthcheckCommand) Help() string {
	return "Asks /healthz at SAYSO_HTTP_ADDR, and exits with 1 unless the answer is good."
}

func (healthcheckCommand) Run(ctx context.Context, p process) error { return p.healthcheck(ctx) }
