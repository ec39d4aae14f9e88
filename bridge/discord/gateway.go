package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"github.com/sayso/sayso/internal/wait"
)

const (
	loginTimeout = 30 * time.Second
	// longestSilence is a little over two heartbeats, each of which Discord answers.
	longestSilence = 100 * time.Second
	// longestBackoff is also how long a connection must last to count as sound.
	longestBackoff = 2 * time.Minute
	maxResumes     = 3
	// Discord takes one IDENTIFY in identifyGap, and resets the token after
	// 1,000 in a day. A burst and then one in identifyEvery make 964.
	identifyGap   = 5 * time.Second
	identifyBurst = 100
	identifyEvery = 100 * time.Second
	// goodbyeTimeout allows for the second that discordgo sleeps when it closes.
	goodbyeTimeout = 2 * time.Second

	intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages
)

// The gateway's close codes that call for more than another try.
const (
	closeBadToken       = 4004
	closeBadSequence    = 4007
	closeSessionExpired = 4009
	closeBadShard       = 4010
	closeIntentOff      = 4014
)

var (
	errDropped        = errors.New("the connection was lost")
	errStalled        = errors.New("the login stalled")
	errInvalidSession = errors.New("the session was declared invalid")
)

// A dispatcher receives the gateway's events in order. It holds up the socket while it runs.
type dispatcher func(kind string, data json.RawMessage)

// stayConnected keeps the gateway connected until ctx ends or Discord refuses the bot for good.
func (b *Bot) stayConnected(ctx context.Context, dispatch dispatcher) error {
	wanted := intents | discordgo.IntentMessageContent
	l, budget := b.newLogin(wanted, dispatch), rate.NewLimiter(rate.Every(identifyEvery), identifyBurst)
	var nextIdentify time.Time
	for failures := 0; ctx.Err() == nil; {
		began, identifies := time.Now(), !l.resumable()
		err := b.connect(ctx, l)
		if identifies { // The login had been sent at the latest when the connection ended or timed out.
			nextIdentify = began.Add(min(time.Since(began), loginTimeout) + identifyGap)
		}
		if time.Since(began) >= longestBackoff {
			failures = 0
		}
		failures++
		switch code := closeCode(err); {
		case ctx.Err() != nil:
			continue
		case code == closeBadToken || unauthorized(err):
			return errBadToken
		case code == closeIntentOff && wanted != intents:
			b.cfg.Log.Warn("Discord: " + intentAdvice)
			b.noContent.Store(true)
			wanted = intents
			l = b.newLogin(wanted, dispatch)
		case code >= closeBadShard && code <= closeIntentOff:
			return fmt.Errorf("the bot of DISCORD_BOT_TOKEN may not use Discord's gateway: %w", err)
		case code == closeBadSequence, code == closeSessionExpired, l.invalid.Load(),
			errors.Is(err, errStalled), failures%(maxResumes+1) == 0:
			l = b.newLogin(wanted, dispatch)
		}
		delay := wait.Backoff(failures, 500*time.Millisecond, longestBackoff)
		if !l.resumable() {
			delay = max(delay, time.Until(nextIdentify), budget.Reserve().Delay())
		}
		b.cfg.Log.Warn("Discord's gateway is away; reconnecting", "error", err, "in", delay.Round(time.Millisecond))
		_ = wait.Sleep(ctx, delay)
	}
	return nil
}

func closeCode(err error) int {
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		return closed.Code
	}
	return 0
}

// A login is one gateway session. Its first connection identifies; later ones resume.
type login struct {
	session   *discordgo.Session
	up, down  chan struct{}
	resumeURL atomic.Pointer[string] // nil before READY; "" if that gave none
	invalid   atomic.Bool            // Discord has ended the session
}

func (l *login) resumable() bool { return l.resumeURL.Load() != nil }

func (b *Bot) newLogin(wanted discordgo.Intent, dispatch dispatcher) *login {
	l := &login{session: newSession(b.cfg.Token, nil), up: make(chan struct{}, 1), down: make(chan struct{}, 1)}
	l.session.Identify.Intents = wanted
	l.session.AddHandler(func(*discordgo.Session, *discordgo.Disconnect) { signal(l.down) })
	l.session.AddHandler(func(_ *discordgo.Session, e *discordgo.Event) {
		if e.Type == "READY" {
			var r ready
			_ = json.Unmarshal(e.RawData, &r) // the dispatcher reports a READY that cannot be read
			l.resumeURL.Store(&r.ResumeURL)
		}
		if e.Type == "READY" || e.Type == "RESUMED" {
			signal(l.up)
		}
		dispatch(e.Type, e.RawData)
	})
	return l
}

// connect holds one connection and returns why it ended.
func (b *Bot) connect(ctx context.Context, l *login) error {
	defer b.online.Store(false)
	drain(l.up)
	drain(l.down)
	socket, cut := wait.Linger(ctx, goodbyeTimeout)
	defer cut()
	query := gatewayQuery{ctx: socket, api: b.api}
	if l.resumable() {
		query.resumeURL = *l.resumeURL.Load()
	}
	l.session.Client = &http.Client{Transport: query}
	if query.resumeURL != "" {
		l.forgetAddress()
	}
	l.session.Dialer = b.dialer(socket, l)

	// Open takes no context, and deadlocks if asked to reconnect before READY.
	// Cutting its socket and leaving the session behind is the only way out.
	opening := make(chan error, 1)
	go func(result chan<- error) { result <- l.session.Open() }(opening)
	for stalled := time.After(loginTimeout); ; {
		select {
		case err := <-opening:
			if err != nil {
				return classify(err)
			}
			opening = nil
		case <-l.up:
			b.online.Store(true)
			stalled = nil
		case <-stalled:
			return errStalled
		case <-l.down:
			if opening != nil { // Open may still be running, so this session must not be used again
				return errStalled
			}
			return errDropped
		case <-ctx.Done():
			if opening == nil {
				_ = l.session.Close() // A clean close shows the bot as offline at once.
			}
			return ctx.Err()
		}
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func drain(c <-chan struct{}) {
	select {
	case <-c:
	default:
	}
}
