package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// An action is a subcommand whose flags have been read. It gets the other arguments.
type action func(ctx context.Context, args []string) error

// A subcommand is one of the things that sayso does.
type subcommand struct {
	name      string
	arguments string // as its usage line shows them; "" if it takes none
	summary   string
	help      string
	// define declares the flags, and returns what to do once they are read.
	define func(*flag.FlagSet) action
}

func (p process) subcommands() []subcommand {
	plain := func(do func(context.Context) error) func(*flag.FlagSet) action {
		return func(*flag.FlagSet) action { return func(ctx context.Context, _ []string) error { return do(ctx) } }
	}
	return []subcommand{
		{"init", "", "ask for a bot token and a model, and save them", `
Asks for a bot token and a model, checks each against its service, and saves
them in your settings file, so that Sayso works from any folder. It keeps the
other lines of that file, and offers to run Sayso as a service.`, p.setUp},
		{"trust", "[FOLDER]", "show what the .env in this folder sets, and accept it", `
Shows what the .env in this folder, or in FOLDER, sets, without its secrets, and
asks whether to trust it as it is now. Sayso reads no other .env, and stops if
one sets any of its settings. After each change, trust it again.`, p.trust},
		{"serve", "", "run every platform that has a token", `
Answers in Telegram and Discord until it is stopped. The log goes to standard
error. With no owner set, it shows how to become the owner.`, plain(p.serve)},
		{"service", "install|uninstall|status", "keep sayso serve running in the background", `
Runs sayso serve as a systemd user service or a launchd agent. It reads your
settings file, and .env in this folder if the bot token is there. It does not
see this shell's variables. Install again to restart it after a change.`, func(*flag.FlagSet) action { return p.service }},
		{"chat", "", "talk to the agent in this terminal", `
The same conversations, commands and cards as in a chat app. Type a number to
press a button. Ctrl-C stops the run, and exit leaves.

  sayso chat --here    work on the project in this folder`, p.chat},
		{"run", "PROMPT [-]", "do one thing and print the answer", `
Does one thing in a fresh conversation, and prints only the answer. A final -
adds standard input. Nobody is asked: what the policy does not allow is denied.

  sayso run --here "What does this project do?"
  git diff | sayso run "Review this" -`, p.run},
		{"doctor", "", "check the set-up, and name each fix", `
Says which settings files are read, and checks the settings, tokens, models,
database and confinement. It exits with 1 if it finds a fault.`, plain(p.doctor)},
		{"usage", "", "show tokens and cost", `
Shows the tokens and cost of the model calls, by model and purpose.`, p.usage},
		{"backup", "FILE", "pack all but the keys, or everything", `
Packs the database, workspaces, skills and configuration into a new .tar.gz, also
while Sayso serves. Name a file that the agent cannot read.

  sayso backup ~/sayso.tar.gz`, p.backup},
		{"restore", "FILE", "put a backup back", `
Restores either kind of backup to the places that the settings name. It deletes
nothing, and refuses if a database is there or Sayso is running. Work that was
unfinished ends with a Retry button, since it may have been done since.`, p.restore},
		{"healthcheck", "", "ask a running server whether it is well", `
Asks /healthz at SAYSO_HTTP_ADDR, and exits with 1 unless the answer is good.`, plain(p.healthcheck)},
		{"version", "", "print the build", `
Prints the versions of Sayso and Go, and the system that it was built for.`, plain(p.version)},
	}
}

func (p process) dispatch(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0:
		args = []string{"serve"}
		if p.terminal() != nil && !p.hasPlatform() {
			args[0] = "chat"
		}
	case args[0] == "--version":
		args = []string{"version"}
	case slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]):
		if len(args) == 1 {
			_, err := io.WriteString(p.stdout, p.overview())
			return err
		}
		args = []string{args[1], "--help"}
	}
	all := p.subcommands()
	i := slices.IndexFunc(all, func(c subcommand) bool { return c.name == args[0] })
	if i < 0 {
		return usagef("sayso has no command %q.\n\n%s", args[0], p.overview())
	}
	c, flags := all[i], flag.NewFlagSet(args[0], flag.ContinueOnError)
	do := c.define(flags)
	rest, err := parse(flags, args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = io.WriteString(p.stdout, c.manual(flags))
		return err
	case err != nil:
		return usagef("%w\nSee `sayso %s --help`", err, c.name)
	case len(rest) > 0 && c.arguments == "":
		return usagef("sayso %s takes no arguments; see `sayso %[1]s --help`", c.name)
	}
	return do(ctx, rest)
}

// parse reads flags from anywhere before "--", and returns the other arguments.
func parse(flags *flag.FlagSet, args []string) (rest []string, err error) {
	flags.SetOutput(io.Discard)
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		left := flags.Args()
		if read := len(args) - len(left); len(left) == 0 || read > 0 && args[read-1] == "--" {
			return append(rest, left...), nil
		}
		rest, args = append(rest, left[0]), left[1:]
	}
	return rest, nil
}

func (p process) overview() string {
	var text strings.Builder
	text.WriteString("Sayso puts a tool-using AI agent in Telegram, Discord and the terminal.\n\n")
	for _, c := range p.subcommands() {
		fmt.Fprintf(&text, "  sayso %-13s %s\n", c.name, c.summary)
	}
	text.WriteString("\n`sayso help COMMAND` says more. Settings come from the environment, then from\n" +
		"a trusted .env in this folder, then from the file that `sayso init` writes.\n")
	return text.String()
}

func (c subcommand) manual(flags *flag.FlagSet) string {
	var options strings.Builder
	table := tabwriter.NewWriter(&options, 0, 0, 2, ' ', 0)
	flags.VisitAll(func(f *flag.Flag) {
		value, meaning := flag.UnquoteUsage(f)
		fmt.Fprintf(table, "  --%s %s\t%s\n", f.Name, value, meaning)
	})
	_ = table.Flush()
	usage, help := "Usage: sayso "+c.name, c.help+"\n"
	if options.Len() > 0 {
		usage, help = usage+" [flags]", help+"\nFlags:\n"+options.String()
	}
	return strings.TrimSpace(usage+" "+c.arguments) + "\n" + help
}
