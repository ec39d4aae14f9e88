package hubtest

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/feature/connect"
	"github.com/sayso/sayso/bridge/feature/conversation"
	"github.com/sayso/sayso/bridge/feature/jobs"
	"github.com/sayso/sayso/bridge/feature/models"
	"github.com/sayso/sayso/bridge/feature/notes"
	"github.com/sayso/sayso/bridge/feature/people"
	"github.com/sayso/sayso/bridge/feature/policy"
	"github.com/sayso/sayso/bridge/feature/schedule"
	"github.com/sayso/sayso/bridge/feature/skills"
	"github.com/sayso/sayso/bridge/feature/undo"
	"github.com/sayso/sayso/bridge/feature/workspace"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// features returns the product's features, but for the web, with their settings read from the variables.
func features(tb testing.TB, variables map[string]string, more ...hub.Feature) []hub.Feature {
	all := append([]hub.Feature{
		workspace.Feature(), undo.Feature(), jobs.Feature(), skills.Feature(), schedule.Feature(), notes.Feature(),
		models.Feature(), policy.Feature(), people.Feature(), connect.Feature(), conversation.Feature(),
	}, more...)
	for _, f := range all {
		for _, s := range f.Settings {
			if err := s.Read(variables[s.Name]); err != nil {
				tb.Fatal(err)
			}
		}
	}
	return all
}

func (s Settings) config(site hub.Site) hub.Config {
	site.Secrets = secret.NewSet(APIKey, telegramtest.Token)
	site.Getenv = func(name string) string { return s.Env[name] }
	site.Client, site.URL = &http.Client{Transport: s.Network}, s.TriggerURL
	site.DailyCap, site.DefaultProfile, site.Volatile = s.DailyCap, s.Profile, s.Volatile
	site.Confinement, site.Checks = func() error { return s.Unconfined }, s.Checks
	return hub.Config{
		Site: site, Meter: noMeter{},
		Model: s.Model, Reasoning: providers.Medium, TranscribeModel: s.TranscribeModel,
		Policy: s.Policy, AutoApprove: s.AutoApprove, ApprovalTimeout: s.ApprovalTimeout, MaxRuns: s.MaxRuns,
		Agent: agent.Config{Profiles: s.Profiles, MaxIterations: 20, KeepResults: 32_000,
			Fees: map[string]float64{"web_search": 0.01}},
	}
}

// open puts Sayso together as cmd/sayso does.
func (w *World) open(ctx context.Context) *hub.Hub {
	log := slog.New(slog.NewTextHandler(&w.Logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
	cfg := w.config(hub.Site{Log: log, Models: w.Provider, DataDir: w.data, SharedWorkspace: w.Workspace})
	more := []hub.Feature{{Open: func(*hub.Core) hub.Parts {
		return hub.Parts{Tools: append([]tools.Tool{w.payTool()}, w.Tools...)}
	}}}
	for _, feature := range w.Features {
		more = append(more, feature())
	}
	cfg.Store, cfg.Features = w.Disk, features(w, w.Env, more...)
	cfg.Links = []hub.Link{{Platform: w.platform(log), Owners: w.Owners,
		Places: []string{fmt.Sprint(Club), discordtest.ChannelID}}}
	h, err := hub.Open(ctx, cfg)
	w.Must(err)
	return h
}

// RunBare runs Sayso until the test ends, on a store, platform and model of the caller's.
// It is for benchmarks, which would otherwise measure a World's stand-ins. Owner is the one owner.
func RunBare(tb testing.TB, db *store.Store, platform bridge.Platform, models hub.Models) {
	cfg := defaults().config(hub.Site{Log: slog.New(slog.DiscardHandler), Models: models, DataDir: tb.TempDir()})
	cfg.Store, cfg.Features, cfg.MaxRuns = db, features(tb, nil), 64
	cfg.Links = []hub.Link{{Platform: platform, Owners: []string{fmt.Sprint(Owner)}}}
	h, err := hub.Open(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { _ = h.Run(tb.Context()) })
	tb.Cleanup(func() { running.Wait(); h.Close() })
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

// Health fails while the platform cannot receive.
func (w *World) Health() error { return w.hub.Health() }

// Runs counts the runs at work, and those that queue for their turn.
func (w *World) Runs() (working, queued int) { return w.hub.Runs() }

// Idle returns once nothing is at work and all has been sent.
func (w *World) Idle(ctx context.Context) error { return w.hub.Idle(ctx) }

// Serve answers a request to one of the features' routes.
func (w *World) Serve(request *http.Request) *httptest.ResponseRecorder {
	mux, response := http.NewServeMux(), httptest.NewRecorder()
	w.hub.Route(mux)
	mux.ServeHTTP(response, request)
	return response
}

// Doctor returns what the features tell sayso doctor.
func (w *World) Doctor() string {
	var out strings.Builder
	w.hub.Doctor(w.Context(), doctor.NewReport(&out, secret.NewSet()))
	return out.String()
}

type noMeter struct{}

func (noMeter) ModelCalled(agent.Usage) {}
func (noMeter) RunEnded(string)         {}
func (noMeter) CardSettled(string)      {}
func (noMeter) SendFailed(string)       {}
