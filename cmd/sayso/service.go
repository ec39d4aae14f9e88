package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/cmd/sayso/service"
	"github.com/sayso/sayso/cmd/sayso/settings"
)

type serviceCommand struct {
	Action string `arg:"" enum:"install,uninstall,status" help:"One of install, uninstall and status"`
}

func (serviceCommand) Help() string {
	return `Runs sayso serve as a systemd user service or a launchd agent. It reads your
settings file, and .env in this folder if the bot token is there. It does not
see this shell's variables. Install again to restart it after a change.`
}

func (c serviceCommand) Run(ctx context.Context, p process) error {
	manager, err := p.serviceManager()
	if err != nil {
		return err
	}
	switch c.Action {
	case "install":
		return p.installService(ctx, manager)
	case "uninstall":
		if err := manager.Uninstall(ctx); err != nil {
			return err
		}
		_, err = fmt.Fprintln(p.stdout, "Stopped and removed the service. Your settings and data stay.")
		return err
	}
	running, err := manager.Running(ctx)
	if err != nil {
		return err
	}
	if !running {
		return fmt.Errorf("the service is installed, but is not running; its log says why: %s", manager.LogCommand)
	}
	_, err = fmt.Fprintf(p.stdout, "The service is running. Its log: %s\n", manager.LogCommand)
	return err
}

func (p process) serviceManager() (*service.Manager, error) {
	s, _ := settings.Load(p.environ, "") // a wrong setting must not keep the service from being removed
	return service.For(runtime.GOOS, s.Getenv("HOME"), filepath.Dir(filepath.Dir(s.UserFile)))
}

// installService first reads the settings as the service will, without this shell's variables.
func (p process) installService(ctx context.Context, manager *service.Manager) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if strings.Contains(program, "/go-build") {
		return usagef(
			"`go run` does not keep its binary; run `go install ./cmd/sayso`, and then `sayso service install`")
	}
	shell, err := p.settings()
	if shell.Untrusted != nil {
		return usageError{err}
	}
	p.environ = slices.DeleteFunc(slices.Clone(p.environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains([]string{"HOME", "PATH", "LANG", "TZ", "XDG_CONFIG_HOME", "XDG_DATA_HOME"}, name)
	})
	// A .env that has no bot token is some other project's, so the service starts elsewhere.
	folder := filepath.Dir(shell.DotEnv)
	local, _ := p.settings()
	tokenIsLocal := func(c bridge.Connector) bool { return local.Origin(c.Token.Name) == local.DotEnv }
	if p.skipDotEnv || !slices.ContainsFunc(newPlatforms(), tokenIsLocal) {
		p.skipDotEnv, folder = true, filepath.Dir(local.UserFile)
	}
	a, err := p.load(noLog)
	if !a.hasPlatform() {
		err = errors.Join(err, errors.New("no settings file has "+a.platforms.tokenNames()))
	} else {
		err = errors.Join(err, a.checkModels(ctx))
	}
	if err != nil {
		mend := fmt.Errorf("a service does not see this shell's variables; run `sayso init`, or put them in %s",
			a.UserFile)
		return a.refuse(err, mend)
	}
	r := a.newReport(p.stdout)
	a.reportFiles(r)
	concerns := settings.Concerns(a.declared()...)
	for _, variable := range shell.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if concerns(name) && shell.Origin(name) == "" && a.Getenv(name) != value {
			r.Warn(name, "the service will not see this shell's value; put it in "+a.Files[0])
		}
	}
	launch := service.Launch{Description: "Sayso, an AI agent for " + a.platforms.titles(" and "),
		Program: program, Folder: folder, Environ: p.environ}
	if err := manager.Install(ctx, launch); err != nil {
		return err
	}
	_, err = fmt.Fprintf(p.stdout,
		"Wrote %s, and started Sayso.\nIts log, which shows how to become the owner if there is none: %s\n%s\n",
		manager.File, manager.LogCommand, manager.Advice)
	return err
}
