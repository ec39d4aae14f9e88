package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/settings"
	"github.com/sayso/sayso/internal/store"
	"github.com/sayso/sayso/providers/directory"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
	"github.com/sayso/sayso/tools/mcp"
	"github.com/sayso/sayso/tools/memory"
	"github.com/sayso/sayso/tools/shell"
	"github.com/sayso/sayso/tools/skills"
	"github.com/sayso/sayso/tools/web"
)

// An app is the parts that the commands share, wired from the settings.
type app struct {
	settings.Settings
	logs    *logSink
	log     *slog.Logger
	client  *http.Client
	models  *directory.Directory
	shell   *shell.Runner
	custom  []tools.Tool
	servers *mcp.Servers

	// Set by open.
	store    *store.Store
	volatile bool
}

// load reads the settings and the files that they name. It returns an app even
// with an error, which lists every fault at once.
func (p process) load(style logStyle) (*app, error) {
	s, err := settings.Load(p.environ, dotEnv)
	a := &app{Settings: s, logs: &logSink{out: p.stderr}}
	a.log = slog.New(style(a.logs, s.LogLevel))
	a.client = &http.Client{Transport: &http.Transport{
		Proxy:               s.Proxy(),
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 16,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second}, // or a dead connection would stall every call on it
	}}
	cache := s.DataDir
	if s.ReadOnlyFS {
		cache = ""
	}
	faults := make([]error, 3)
	a.models, faults[0] = directory.New(directory.Config{Getenv: s.Getenv, Client: a.client, Log: a.log,
		CatalogURL: s.CatalogURL, Offline: s.Offline, SnapshotDir: s.DataDir, ReadOnly: s.ReadOnlyFS})
	a.servers, faults[1] = mcp.Open(mcp.Config{Path: s.MCPConfig, CacheDir: cache, Getenv: s.Getenv, Environ: s.Environ(), Client: a.client, Log: a.log})
	a.shell = shell.New(shell.Config{Off: !s.Sandbox, Paths: s.SandboxPaths, Readable: []string{s.SkillsDir},
		Hidden: []string{s.DataDir, s.DotEnv, s.MCPConfig, s.ToolsConfig}, Environ: s.Environ()})
	a.custom, faults[2] = a.shell.Custom(s.ToolsConfig, false)
	a.logs.secrets = secret.NewSet(slices.Concat(s.Secrets(), a.models.Secrets(), a.servers.Secrets())...)
	return a, errors.Join(err, errors.Join(faults...))
}

// checkModels names each model setting that cannot work. With no model set, it picks one.
func (a *app) checkModels(ctx context.Context) (err error) {
	check := func(setting string, names ...string) {
		for _, name := range names {
			if fault := a.models.Check(name); name != "" && fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", setting, fault))
			}
		}
	}
	if a.Model == "" {
		a.Model, err = a.models.Default(ctx)
	}
	check("SAYSO_MODEL", a.Model)
	check("SAYSO_HELPER_MODEL", a.HelperModel)
	check("SAYSO_FALLBACK_MODELS", a.FallbackModels...)
	check("SAYSO_TRANSCRIBE_MODEL", a.TranscribeModel)
	return err
}

// refuse turns faults in the settings into a usage error, without secrets.
func (a *app) refuse(faults ...error) error {
	if err := errors.Join(faults...); err != nil {
		return usagef("%s", a.logs.secrets.Hide(err.Error()))
	}
	return nil
}

// workspace is a chat's folder. A read-only disk leaves none, unless one is set.
func (a *app) workspace(chat string) string {
	if a.Workspace != "" || a.volatile {
		return a.Workspace
	}
	return filepath.Join(a.workspaces(), strings.ReplaceAll(chat, ":", "_"))
}

func (a *app) workspaces() string { return filepath.Join(a.DataDir, "workspaces") }

// builtins lists Sayso's own tools, in the order that the model sees them.
func (a *app) builtins(library *skills.Library, chatTools []tools.Tool) []tools.Tool {
	var working []tools.Tool
	if a.Workspace != "" || !a.volatile {
		working = append(files.Tools(), a.shell.Tool())
	}
	return slices.Concat(working,
		web.Tools(web.Config{AllowedHosts: a.WebAllowedHosts, BraveKey: a.BraveKey, TavilyKey: a.TavilyKey, SearxngURL: a.SearxngURL, Proxy: a.Proxy()}),
		[]tools.Tool{tools.Clock()}, agent.Tools(), library.Tools(), chatTools, memory.Tools(a.store))
}

func (a *app) agent(chatTools []tools.Tool) (*agent.Agent, error) {
	library := skills.Open(a.SkillsDir, a.log)
	registry, err := tools.NewRegistry(append(a.builtins(library, chatTools), a.custom...), a.servers.Groups(), a.DisabledTools)
	if err != nil {
		return nil, usagef("SAYSO_TOOLS_CONFIG: %w", err)
	}
	return agent.New(agent.Config{Models: a.models, Store: a.store, Tools: registry, Secrets: a.logs.secrets, Log: a.log,
		Skills: library.Index(), Helper: a.HelperModel, Fallbacks: a.FallbackModels, MaxIterations: a.MaxIterations,
		DailyCap: a.DailyCap, Volatile: a.volatile, Mentions: web.Mentions}), nil
}

// hasDatabase reports whether the data folder holds one.
func hasDatabase(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, store.FileName))
	return err == nil
}
