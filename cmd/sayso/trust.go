package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso/sayso/cmd/sayso/service"
	"github.com/sayso/sayso/cmd/sayso/settings"
)

// firstPersonsUID is where Linux begins the accounts of people. Nobody logs in to those below.
const firstPersonsUID = 1000

type trustCommand struct {
	Folder string `arg:"" optional:"" help:"The folder of the .env, if not this one"`
	Yes    bool   `help:"Do not ask"`
}

func (trustCommand) Help() string {
	return `Shows what the .env sets, without its secrets, and asks whether to trust it as
it is now. Sayso reads no other .env, and stops if one sets any of its settings.
After each change, trust it again.`
}

func (c trustCommand) Run(ctx context.Context, p process) error {
	path := filepath.Join(c.Folder, dotEnv)
	if filepath.Base(c.Folder) == dotEnv {
		path = c.Folder
	}
	file, err := settings.ReadLocal(p.environ, path)
	if err != nil {
		return err
	}
	if !file.Exists {
		return usagef("there is no file %s to trust", shellWord(file.Path))
	}
	defer p.leaveOnInterrupt(ctx)()
	return (&setup{process: p, lines: bufio.NewScanner(p.stdin)}).review(file, c.Yes)
}

// review shows what a .env sets, and trusts it if the user agrees.
func (s *setup) review(file settings.LocalFile, agreed bool) error {
	lines, faults := file.Lines(newPlugins().declared()...)
	if len(lines) == 0 {
		lines = []string{"nothing"}
	}
	fmt.Fprintf(s.stdout, "%s sets:\n\n  %s\n\n", shellWord(file.Path), strings.Join(lines, "\n  "))
	for _, fault := range faults {
		fmt.Fprintln(s.stdout, "!", fault)
	}
	if file.Trusted() {
		_, err := fmt.Fprintln(s.stdout, "It is trusted already.")
		return err
	}
	if !agreed {
		fmt.Fprintln(s.stdout, "Whoever wrote this file can use your keys, and run programs as you.")
		if !s.confirm("Trust it?") {
			return errors.New("not trusted; `sayso trust --yes` trusts it without the question")
		}
	}
	if err := file.Trust(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(s.stdout, "Trusted, until it changes.")
	return err
}

// withTrustCommand adds the command that ends the stop, as it works from the shell of whoever reads this.
func (p process) withTrustCommand(stop *settings.UntrustedError) error {
	command := p.trustCommand(filepath.Dir(stop.Path))
	if running, ok := service.Current(p.getenv); ok {
		command += " && " + running.Restart
	}
	return fmt.Errorf("%w.\nTo see what it sets and accept it, run:\n\n  %s\n\n"+
		"If it is not meant for Sayso, start in another folder, or give `chat` and `run` the flag --here", stop,
		command)
}

// trustCommand must lead to the record that this process reads.
// So away from the user's own terminal, it names the account and its home.
func (p process) trustCommand(folder string) string {
	program, err := os.Executable()
	account, unknown := user.Current()
	borrowed := p.getenv("SUDO_USER") != ""
	if err != nil || p.terminal() != nil && !borrowed {
		return "sayso trust"
	}
	var words, places []string
	home := p.getenv("HOME")
	if unknown == nil && runtime.GOOS == "linux" && (borrowed || os.Getuid() < firstPersonsUID) {
		_, isService := service.Current(p.getenv)
		if isService || borrowed || os.Getuid() != 0 { // Root's own shell, as in a container, may have no sudo.
			words = []string{"sudo", "-H", "-u", shellWord(account.Username)}
		}
	}
	if runtime.GOOS != "windows" {
		if home != "" && (unknown != nil || home != account.HomeDir) {
			places = append(places, "HOME="+shellWord(home))
		}
		if config := p.getenv("XDG_CONFIG_HOME"); config != "" {
			places = append(places, "XDG_CONFIG_HOME="+shellWord(config))
		}
	}
	if len(places) > 0 {
		words = slices.Concat(words, []string{"env"}, places)
	}
	return strings.Join(append(words, shellWord(program), "trust", shellWord(folder)), " ")
}

// shellWord quotes a path, which a stranger may have named, so that it stays one word and prints harmlessly.
func shellWord(text string) string {
	if runtime.GOOS == "windows" {
		if strings.ContainsAny(text, " &^;,()") {
			return `"` + text + `"`
		}
		return text
	}
	if word, err := syntax.Quote(text, syntax.LangBash); err == nil {
		return word
	}
	return strconv.Quote(text)
}
