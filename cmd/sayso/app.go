package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/cmd/sayso/settings"
	"github.com/sayso/sayso/providers/directory"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/shell"
)

// An app is the parts that the commands share, wired from the settings.
type app struct {
	settings.Settings
	plugins
	logs   *logSink
	log    *slog.Logger
	client *http.Client
	shell  *shell.Runner
	custom []tools.Tool

	// profile is the agent profile that --agent names, or "".
	profile string
	// routesURL is where others reach the routes, or "" if this command serves none.
	routesURL string

	// Set by open.
	store    *store.Store
	volatile bool
}

// load reads the settings and the files that they name. It returns an app even
// with an error, which lists every fault at once. Nothing of it is wired if the .env is Untrusted.
func (p process) load(style logStyle) (*app, error) {
	plugins := newPlugins()
	s, err := p.configure(plugins)
	a := &app{Settings: s, plugins: plugins, logs: &logSink{out: p.stderr, secrets: p.secrets}}
	if s.Untrusted != nil {
		return a, err
	}
	a.logs.secrets.Add(s.Secrets()...)
	a.log = slog.New(style(a.logs, s.LogLevel))
	a.client = &http.Client{Transport: &http.Transport{
		Proxy:               s.Proxy(),
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 16,
		ForceAttemptHTTP2:   true,
		// Without pings, a dead connection would stall every call on it.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}}
	modelFault := a.models.Load(directory.Config{Getenv: a.Getenv, Client: a.client, Log: a.log,
		SnapshotDir: a.DataDir, ReadOnly: a.ReadOnlyFS})
	err = errors.Join(err, modelFault, a.loadCommands())
	a.logs.secrets.Add(a.models.Directory.Secrets()...)
	if len(s.Files) > 0 {
		a.log.Info("read the settings", "files", strings.Join(s.Files, ", "))
	}
	return a, err
}

// refuse turns faults in the settings into a usage error.
func (a *app) refuse(faults ...error) error {
	if err := errors.Join(faults...); err != nil {
		return usageError{err}
	}
	return nil
}

// checkModels names each model setting that cannot work. With no model set, it picks one.
func (a *app) checkModels(ctx context.Context) error {
	if a.Untrusted != nil {
		return nil //nolint:nilerr // Loading has reported that, and such settings must reach no provider.
	}
	return a.models.Settle(ctx)
}

// terminalWorkspace is the folder of sayso chat and sayso run. A read-only disk leaves none, unless one is set.
func (a *app) terminalWorkspace() string { return a.site().Workspace(terminalChat, record.Owner) }

// hasDatabase reports whether the data folder holds one.
func hasDatabase(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, store.FileName))
	return err == nil
}
