package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"github.com/sayso/sayso/internal/wait"
)

const (
	loginTimeout = 30 * time.Second
	// longestSilence is a little over two heartbeats, each of which Discord answers.
	longestSilence = 100 * time.Second
	// longestBackoff keeps even a flapping connection under the 1,000 logins a
	// day past which Discord resets the token. One that lasts as long is sound.
	longestBackoff = 2 * time.Minute
	maxResumes     = 3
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
	errDropped = errors.New("the connection was lost")
	errStalled = errors.New("the login stalled")
)

// A dispatcher receives the gateway's events in order. It holds up the socket while it runs.
type dispatcher func(kind string, data json.RawMessage)

// stayConnected keeps the gateway connected until ctx ends or Discord refuses the bot for good.
func (b *Bot) stayConnected(ctx context.Context, dispatch dispatcher) error {
	wanted := intents | discordgo.IntentMessageContent
	var l *login
	for failures := 0; ctx.Err() == nil; {
		if l == nil {
			l = b.newLogin(wanted, dispatch)
		}
		began := time.Now()
		err := b.connect(ctx, l)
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
			wanted, l = intents, nil
			continue
		case code >= closeBadShard && code <= closeIntentOff:
			return fmt.Errorf("the bot of DISCORD_BOT_TOKEN may not use Discord's gateway: %w", err)
		case code == closeBadSequence, code == closeSessionExpired, errors.Is(err, errStalled), failures%(maxResumes+1) == 0:
			l = nil
		}
		delay := wait.Backoff(failures, 500*time.Millisecond, longestBackoff)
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
	session  *discordgo.Session
	up, down chan struct{}
}

func (b *Bot) newLogin(wanted discordgo.Intent, dispatch dispatcher) *login {
	l := &login{session: newSession(b.cfg.Token, nil), up: make(chan struct{}, 1), down: make(chan struct{}, 1)}
	l.session.Identify.Intents = wanted
	l.session.AddHandler(func(*discordgo.Session, *discordgo.Disconnect) { signal(l.down) })
	l.session.AddHandler(func(_ *discordgo.Session, e *discordgo.Event) {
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
	l.session.Dialer = b.dialer(socket)
	l.session.Client = &http.Client{Transport: gatewayQuery{socket, b.api}}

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
			if opening != nil { // so that the next connection finds the session at rest
				return errStalled
			}
			return errDropped
		case <-ctx.Done():
			if opening == nil {
				_ = l.session.Close() // shows the bot as offline at once
			}
			return ctx.Err()
		}
	}
}

// dialer makes sockets that close when life ends.
func (b *Bot) dialer(life context.Context) *websocket.Dialer {
	dial := new(net.Dialer).DialContext
	if t, ok := cmp.Or(b.cfg.Client.Transport, http.DefaultTransport).(*http.Transport); ok && t.DialContext != nil {
		dial = t.DialContext
	}
	return &websocket.Dialer{Proxy: b.cfg.Proxy, NetDial: func(network, address string) (net.Conn, error) {
		conn, err := dial(life, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(life, func() { _ = conn.Close() })
		return watchedConn{conn}, nil
	}}
}

// A watchedConn gives up on a silent peer. It closes on a failed read, before
// discordgo can say a goodbye that would rule out a resume.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(longestSilence))
	n, err := c.Conn.Read(p)
	if err != nil {
		_ = c.Close()
	}
	return n, err
}

// A gatewayQuery redirects a login's only call, for the gateway's address,
// which discordgo would always put to discord.com.
type gatewayQuery struct {
	ctx context.Context
	api *api
}

func (q gatewayQuery) RoundTrip(r *http.Request) (*http.Response, error) {
	target, err := url.Parse(q.api.base + "/gateway")
	if err != nil {
		return nil, err
	}
	r = r.Clone(q.ctx)
	r.URL, r.Host = target, target.Host
	return q.api.session.Client.Transport.RoundTrip(r)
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
