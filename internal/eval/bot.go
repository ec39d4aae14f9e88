package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/wait"
)

const (
	userID = 11
	// userKey is how the store names both the user and their private chat.
	userKey = "telegram:11"

	startTime = time.Minute
	pollEvery = 100 * time.Millisecond

	// The user approves every card unread, so no tool may reach beyond the exercise's own folder.
	disabledTools = "execute_command,web_*,http_request"
)

// A bot is one run of sayso serve, with a folder and a Telegram of its own.
type bot struct {
	dir      string
	telegram *telegramtest.Server
	chat     telegramtest.Chat
	store    *store.Store

	// alive ends, with the cause, when the program exits or the stand-in fails.
	alive context.Context
	end   context.CancelCauseFunc

	api     *httptest.Server
	process sync.WaitGroup
}

// startBot returns once the program has reached Telegram.
func startBot(ctx context.Context, o options, dir string) (*bot, error) {
	b := &bot{dir: dir}
	b.alive, b.end = context.WithCancelCause(ctx)
	b.telegram = telegramtest.New(standInFaults{b})
	b.chat = b.telegram.Private(userID)
	b.api = httptest.NewServer(b.telegram)
	if err := b.launch(o); err != nil {
		b.stop()
		return nil, err
	}
	return b, nil
}

func (b *bot) launch(o options) error {
	log, err := os.Create(b.path("log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(b.alive, o.binary, "serve")
	cmd.Dir, cmd.Env, cmd.Stderr = b.dir, b.environ(o), log
	if err := cmd.Start(); err != nil {
		return err
	}
	b.process.Go(func() {
		_ = cmd.Wait()
		b.end(fmt.Errorf("sayso ended with %s:\n%s", cmd.ProcessState, b.log()))
	})
	err = b.poll(startTime, func() (bool, error) { return len(b.telegram.Calls("getUpdates")) > 0, nil })
	if errors.Is(err, errTimeUp) {
		return fmt.Errorf("sayso did not start in %s:\n%s", startTime, b.log())
	}
	if err == nil {
		b.store, err = store.Open(b.path("data"))
	}
	return err
}

// environ keeps the providers' keys and addresses. It drops the other settings
// of the user's own Sayso, so that its bots, data and grants stay out of this.
func (b *bot) environ(o options) []string {
	kept := []string{"SAYSO_PROVIDERS_CONFIG", "SAYSO_MODELS_DEV_URL", "SAYSO_OFFLINE", "SAYSO_LOG_LEVEL"}
	environ := slices.DeleteFunc(slices.Clone(o.environ), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		family, _, _ := strings.Cut(name, "_")
		return slices.Contains([]string{"SAYSO", "TELEGRAM", "DISCORD"}, family) && !slices.Contains(kept, name)
	})
	for i, entry := range environ {
		// The program starts in the exercise's folder, where a relative path would lead nowhere.
		if path, ok := strings.CutPrefix(entry, "SAYSO_PROVIDERS_CONFIG="); ok && path != "" &&
			!strings.HasPrefix(path, "~") {
			if absolute, err := filepath.Abs(path); err == nil {
				environ[i] = "SAYSO_PROVIDERS_CONFIG=" + absolute
			}
		}
	}
	return append(environ,
		// These keep the user's own sayso.env from being found.
		"HOME="+b.dir, "XDG_CONFIG_HOME="+b.dir, "AppData="+b.dir,
		"SAYSO_DATA_DIR="+b.path("data"), "SAYSO_WORKSPACE="+b.path("work"),
		"SAYSO_MODEL="+o.model, "SAYSO_REASONING="+o.reasoning,
		fmt.Sprint("SAYSO_MAX_ITERATIONS=", o.calls), "SAYSO_DISABLED_TOOLS="+disabledTools,
		"TELEGRAM_BOT_TOKEN="+telegramtest.Token, "TELEGRAM_API_URL="+b.api.URL,
		fmt.Sprint("TELEGRAM_ALLOWED_USERS=", userID))
}

func (b *bot) stop() {
	b.end(nil)
	b.process.Wait()
	b.api.CloseClientConnections()
	b.api.Close()
	if b.store != nil {
		_ = b.store.Close() // It was only read, so a failure loses nothing.
	}
}

func (b *bot) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bot) log() string {
	text, _ := os.ReadFile(b.path("log")) // launch made it
	return string(text)
}

var errTimeUp = errors.New("time is up")

// poll asks done until it says yes or fails, the time is up, or the bot ends.
func (b *bot) poll(limit time.Duration, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeoutCause(b.alive, limit, errTimeUp)
	defer cancel()
	for wait.Sleep(ctx, pollEvery) == nil {
		if yes, err := done(); yes || err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// standInFaults ends the bot where the stand-in would fail a test.
type standInFaults struct{ b *bot }

func (s standInFaults) Helper()                           {}
func (s standInFaults) Context() context.Context          { return s.b.alive }
func (s standInFaults) Errorf(format string, args ...any) { s.b.end(fmt.Errorf(format, args...)) }
func (s standInFaults) Fatalf(format string, args ...any) { s.Errorf(format, args...) }
