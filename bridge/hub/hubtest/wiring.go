package hubtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
	"github.com/sayso/sayso/tools/mcp"
	"github.com/sayso/sayso/tools/memory"
	"github.com/sayso/sayso/tools/skills"
)

// A product is what one process of Sayso holds in memory. Each start makes a new one.
type product struct {
	hub     *hub.Hub
	agent   *agent.Agent
	servers *mcp.Servers // nil without Settings.MCP
}

// wire puts Sayso together as cmd/sayso does.
func (w *World) wire() (p product) {
	s := w.Settings
	log := slog.New(slog.NewTextHandler(&w.Logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
	link := hub.Link{Platform: w.platform(log), Owners: s.Owners,
		Places: []string{fmt.Sprint(Club), discordtest.ChannelID}}
	cfg := hub.Config{
		Links: []hub.Link{link}, Store: w.Disk, Models: w.Provider, Meter: noMeter{}, Log: log,
		Secrets: secret.NewSet(APIKey, telegramtest.Token),
		Undo:    undo.Open(filepath.Join(w.data, "undo"), undo.Released{Records: w.Disk.Store}),
		Model:   s.Model, Reasoning: providers.Medium, TranscribeModel: s.TranscribeModel, Profile: s.Profile,
		Policy: s.Policy, AutoApprove: s.AutoApprove, ApprovalTimeout: s.ApprovalTimeout, MaxRuns: s.MaxRuns,
		DailyCap: s.DailyCap, Allowances: hub.Allowances{Member: s.MemberAllowance, Guests: s.GuestAllowance},
		Workspace: func(string) string { return w.Workspace }, MemberWorkspace: w.memberFolder,
		Confinement: func() error { return s.Unconfined }, Volatile: s.Volatile,
		Checks: s.Checks, TriggerURL: s.TriggerURL,
	}
	worker := agent.Config{
		Models: w.Provider, Store: w.Disk, Undo: cfg.Undo, Secrets: cfg.Secrets, Log: log, Profiles: s.Profiles,
		DailyCap: s.DailyCap, Fees: map[string]float64{"web_search": 0.01}, MaxIterations: 20, KeepResults: 32_000,
		Mentions: strings.Contains, Confinement: cfg.Confinement, SkillIndex: func() string { return "" },
	}
	all := slices.Concat(agent.Tools(), files.Tools(), []tools.Tool{tools.Clock(), w.payTool()}, s.Tools)
	if s.Skills != "" {
		cfg.Skills = skills.Open(s.Skills, log)
		all, worker.SkillIndex = append(all, cfg.Skills.Tools()...), cfg.Skills.Index
	}
	var err error
	if s.MCP != nil {
		p.servers, err = mcp.Open(mcp.Config{Client: &http.Client{Transport: s.MCP}, Secrets: cfg.Secrets, Log: log})
		w.Must(err)
		w.Must(p.servers.Attach(storedValues{w.Disk}))
		cfg.Servers = p.servers
	}

	p.hub, err = hub.New(cfg)
	w.Must(err)
	worker.Tools, err = tools.NewRegistry(slices.Concat(all, p.hub.Tools(), memory.Tools(w.Disk)), nil, nil)
	w.Must(err)
	if p.servers != nil {
		worker.Tools = worker.Tools.WithGroups(p.servers.Groups)
	}
	worker.Allowance = p.hub.Allowance
	p.agent = agent.New(worker)
	return p
}

func (p product) run(ctx context.Context) error {
	if p.servers != nil {
		defer p.servers.Close()
	}
	return p.hub.Run(ctx, p.agent)
}

// Models is what Sayso needs of its providers.
type Models interface{ hub.Models }

// RunBare runs Sayso until the test ends, with only the file tools, on a store, platform and model of the caller's.
// It is for benchmarks, which would otherwise measure a World's stand-ins. Owner is the one owner.
func RunBare(tb testing.TB, db *store.Store, platform bridge.Platform, models Models) {
	s, workspace, log := defaults(), tb.TempDir(), slog.New(slog.DiscardHandler)
	h, err := hub.New(hub.Config{
		Links: []hub.Link{{Platform: platform, Owners: []string{fmt.Sprint(Owner)}}}, Store: db, Models: models,
		Meter: noMeter{}, Log: log, Model: s.Model, Policy: s.Policy, ApprovalTimeout: s.ApprovalTimeout, MaxRuns: 64,
		Workspace: func(string) string { return workspace },
	})
	registry, registryErr := tools.NewRegistry(files.Tools(), nil, nil)
	if err := errors.Join(err, registryErr); err != nil {
		tb.Fatal(err)
	}
	worker := agent.New(agent.Config{Models: models, Store: db, Tools: registry, Log: log, MaxIterations: 10})
	var running sync.WaitGroup
	running.Go(func() { _ = h.Run(tb.Context(), worker) })
	tb.Cleanup(running.Wait)
}

func (w *World) platform(log *slog.Logger) (p bridge.Platform) {
	if tg, dc := w.Telegram, w.Discord; tg != nil {
		p = telegram.New(telegram.Config{Token: telegramtest.Token, Client: tg.Client(), Drafts: w.Drafts, Log: log})
	} else {
		p = discord.New(discord.Config{Token: discordtest.Token, APIURL: dc.URL, Client: dc.Client, Log: log})
	}
	if w.Wrap != nil {
		return w.Wrap(p)
	}
	return p
}

func (w *World) memberFolder(chat string) string {
	return filepath.Join(w.MemberFolders, strings.ReplaceAll(chat, ":", "_"))
}

// Health fails while the platform cannot receive.
func (w *World) Health() error { return w.product.hub.Health() }

// Runs counts the runs at work, and those that queue for their turn.
func (w *World) Runs() (working, queued int) { return w.product.hub.Runs() }

// Idle returns once nothing is at work and all has been sent.
func (w *World) Idle(ctx context.Context) error { return w.product.hub.Idle(ctx) }

func (w *World) triggers() http.Handler { return w.product.hub.Triggers() }

// SignInLink returns the link of the first MCP server, which must be waiting for a sign-in.
func (w *World) SignInLink() string {
	w.Helper()
	all, err := w.product.servers.List()
	w.Must(err)
	return all[0].Link
}

// SignInPage is what a browser comes back to after a sign-in.
func (w *World) SignInPage() http.Handler { return w.product.servers.Callback() }

// storedValues is the disk as an mcp.Store.
type storedValues struct{ *Disk }

func (s storedValues) SetValue(scope, key, value string) error {
	return s.Commit(record.Change{Values: []record.Value{{Scope: scope, Key: key, Value: value}}})
}

type noMeter struct{}

func (noMeter) ModelCalled(agent.Usage) {}
func (noMeter) RunEnded(string)         {}
func (noMeter) CardSettled(string)      {}
func (noMeter) SendFailed(string)       {}
