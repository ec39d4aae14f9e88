package hub_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/logtest"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/files"
	"github.com/sayso/sayso/tools/memory"
)

// The people, and the Telegram group where guests may talk.
const (
	owner, partner = 1, 2 // both owners
	visitor        = 3
	club           = -100
)

const apiKey = "sk-a-key-that-must-stay-hidden"

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}

// A world is a whole Sayso in a synctest bubble, with a scripted model and a
// stand-in for one platform. Its clock starts on Friday 12 March 2027, at noon UTC.
type world struct {
	*testing.T
	*models
	tg *telegramtest.Server
	dc *discordtest.Server
	me chat // the owner's private chat

	// What the next start uses.
	cfg   hub.Config
	link  hub.Link
	tools []tools.Tool
	wrap  func(bridge.Platform) bridge.Platform
	// drafts switches on Telegram's drafts, and profiles is the folder of agent profiles.
	drafts   bool
	profiles string

	disk      *disk
	workspace string
	data      string // the folder beside the database
	log       logtest.Buffer
	paid      atomic.Int64 // runs of the tool "pay"

	bridge *hub.Hub
	cancel context.CancelFunc
	done   chan struct{}
}

func onTelegram(t *testing.T, test func(*world)) { on(t, "telegram", test) }
func onDiscord(t *testing.T, test func(*world))  { on(t, "discord", test) }

func onBoth(t *testing.T, test func(*world)) {
	t.Run("telegram", func(t *testing.T) { onTelegram(t, test) })
	t.Run("discord", func(t *testing.T) { onDiscord(t, test) })
}

func on(t *testing.T, platform string, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 3, 12, 12, 0, 0, 0, time.UTC)))
		db, err := store.OpenVolatile()
		must(t, err)
		w := &world{T: t, models: newModels(t), disk: &disk{Store: db}, workspace: t.TempDir(), data: t.TempDir(),
			link: hub.Link{Owners: []string{"1", "2"}, Places: []string{"-100", discordtest.ChannelID}}}
		members := t.TempDir()
		w.cfg = hub.Config{Store: w.disk, Models: w.models, Meter: noMeter{}, Secrets: secret.NewSet(apiKey, telegramtest.Token),
			Log:   slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
			Model: "acme/large", Reasoning: providers.Medium, Policy: approval.LowRisk, ApprovalTimeout: time.Hour, MaxRuns: 8,
			Allowances: hub.Allowances{Member: 2, Guests: 1},
			Workspace:  func(string) string { return w.workspace }, Confinement: func() error { return nil },
			MemberWorkspace: func(chat string) string { return filepath.Join(members, strings.ReplaceAll(chat, ":", "_")) },
			TriggerURL:      "https://bot.example"}
		w.tools = append(files.Tools(), tools.Clock(), tools.Simple(tools.Spec{Name: "pay", Tier: approval.HighRisk}, "Pay", nil,
			func(context.Context, tools.Env, struct{}) (tools.Result, error) {
				w.paid.Add(1)
				return tools.Result{Text: "Paid."}, nil
			}))
		var refusals func() []string
		if platform == "telegram" {
			w.tg = telegramtest.New(t)
			w.me, refusals = w.private(owner), w.tg.Refusals
		} else {
			w.dc = discordtest.NewInMemory(t)
			w.me, refusals = w.discord(w.dc.DM("1")), w.dc.Refusals
		}
		defer func() {
			w.stop()
			must(t, w.disk.Close())
			for _, refusal := range refusals() {
				// A crash may repeat a deletion, and only trying shows that a question which opened a reply cannot be edited.
				if !strings.Contains(refusal, "to delete not found") && !strings.Contains(refusal, "can't be edited") {
					t.Errorf("the platform refused: %s", refusal)
				}
			}
			if t.Failed() {
				t.Log(w.log.String())
			}
		}()
		w.start()
		test(w)
	})
}

func (w *world) start() {
	time.Sleep(time.Millisecond)
	cfg, link := w.cfg, w.link
	if w.tg != nil {
		link.Platform = telegram.New(telegram.Config{Token: telegramtest.Token, Client: w.tg.Client(), Drafts: w.drafts, Log: cfg.Log})
	} else {
		link.Platform = discord.New(discord.Config{Token: discordtest.Token, APIURL: w.dc.URL, Client: w.dc.Client, Log: cfg.Log})
	}
	if w.wrap != nil {
		link.Platform = w.wrap(link.Platform)
	}
	cfg.Links = []hub.Link{link}
	cfg.Undo = undo.Open(filepath.Join(w.data, "undo"), undo.Released{Records: w.disk.Store})
	b, err := hub.New(cfg)
	must(w.T, err)
	all := append(append(append(agent.Tools(), w.tools...), b.Tools()...), memory.Tools(w.disk)...)
	registry, err := tools.NewRegistry(all, nil, nil)
	must(w.T, err)
	a := agent.New(agent.Config{Models: w.models, Store: w.disk, Tools: registry, Secrets: cfg.Secrets, Log: cfg.Log,
		DailyCap: cfg.DailyCap, Allowance: b.Allowance, Fees: map[string]float64{"web_search": 0.01},
		SkillIndex:    func() string { return "" },
		MaxIterations: 20, Mentions: strings.Contains, KeepResults: 32_000, Profiles: w.profiles, Undo: cfg.Undo, Confinement: cfg.Confinement})
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	w.bridge, w.cancel, w.done = b, cancel, done
	w.disk.boot(cancel)
	go func() {
		defer close(done)
		if err := b.Run(ctx, a); err != nil {
			w.Error(err)
		}
	}()
	synctest.Wait()
	if w.dc != nil {
		w.dc.Until("the gateway is connected", func() bool { return b.Health() == nil })
	}
}

// stop is an orderly shutdown.
func (w *world) stop() {
	w.cancel()
	<-w.done
}

// kill is a crash: nothing more reaches the disk.
func (w *world) kill() {
	w.disk.die()
	<-w.done
}

func (w *world) restart() { w.stop(); w.start() }
func (w *world) crash()   { w.kill(); w.start() }

// pass lets time go by, and everything come to rest.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) put(name, content string) {
	must(w.T, os.WriteFile(filepath.Join(w.workspace, name), []byte(content), 0o600))
}

// file is "" for one that is not there.
func (w *world) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.workspace, name))
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](w *world, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) has(text string, wanted ...string) {
	w.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.Errorf("%q is missing from %.2000q", want, text)
		}
	}
}

func (w *world) lacks(text string, unwanted ...string) {
	w.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			w.Errorf("%q is in %.2000q", s, text)
		}
	}
}

// seeds is n, or a third of that under the race detector, which slows SQLite twentyfold.
func seeds(n uint64) uint64 {
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return n / 3
	}
	return n
}

type noMeter struct{}

func (noMeter) ModelCalled(agent.Usage) {}
func (noMeter) RunEnded(string)         {}
func (noMeter) CardSettled(string)      {}
func (noMeter) SendFailed(string)       {}
