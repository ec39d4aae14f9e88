package discord

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

// discordgo has no hooks for what this file does,
// so it is done in the dialer and the HTTP client that discordgo is given.

// longestHeartbeat is more bytes than a heartbeat or a goodbye takes on the wire, and fewer than an IDENTIFY.
const longestHeartbeat = 200

// dialer makes the sockets of l, which close when life ends.
func (b *Bot) dialer(life context.Context, l *login) *websocket.Dialer {
	dial := new(net.Dialer).DialContext
	if t, ok := cmp.Or(b.cfg.Client.Transport, http.DefaultTransport).(*http.Transport); ok && t.DialContext != nil {
		dial = t.DialContext
	}
	return &websocket.Dialer{Proxy: b.gatewayProxy, NetDial: func(network, address string) (net.Conn, error) {
		conn, err := dial(life, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(life, func() { _ = conn.Close() })
		return &watchedConn{Conn: conn, invalid: &l.invalid}, nil
	}}
}

// gatewayProxy renames socks5h, which the websocket library does not know.
// Its socks5 already leaves names to the proxy.
func (b *Bot) gatewayProxy(r *http.Request) (*url.URL, error) {
	proxy, err := b.cfg.Proxy(r)
	if proxy == nil || proxy.Scheme != "socks5h" {
		return proxy, err
	}
	renamed := *proxy
	renamed.Scheme = "socks5"
	return &renamed, err
}

// A watchedConn gives up on a silent peer, and carries only one login.
type watchedConn struct {
	net.Conn
	frames  atomic.Int64 // that the websocket has begun to write
	invalid *atomic.Bool // set when Discord has called the session invalid
}

// Read closes the connection when it fails, before discordgo can say a goodbye that would rule out a resume.
func (c *watchedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(longestSilence))
	n, err := c.Conn.Read(p)
	if err != nil {
		_ = c.Close()
	}
	return n, err
}

// SetWriteDeadline counts frames, since the websocket library calls it before each, and never in its handshake.
func (c *watchedConn) SetWriteDeadline(t time.Time) error {
	c.frames.Add(1)
	return c.Conn.SetWriteDeadline(t)
}

// Write stops a second login. When Discord calls a session invalid, as it does
// with an IDENTIFY that came too soon, discordgo tells nobody and identifies
// again at once, as often as that repeats. The bytes here are encrypted, but
// after the first frame only an IDENTIFY is long.
func (c *watchedConn) Write(p []byte) (int, error) {
	if c.frames.Load() > 1 && len(p) > longestHeartbeat {
		c.invalid.Store(true)
		_ = c.Close()
		return 0, errInvalidSession
	}
	return c.Conn.Write(p)
}

// forgetAddress makes the session ask for the gateway's address again. discordgo
// keeps the first one in a private field, and clears that only when a dial fails.
func (l *login) forgetAddress() {
	refuse := func(string, string) (net.Conn, error) { return nil, errors.ErrUnsupported }
	l.session.Dialer = &websocket.Dialer{NetDial: refuse}
	_ = l.session.Open()
}

// A gatewayQuery takes a login's only call, for the gateway's address, which
// discordgo would always put to discord.com. For a resume it answers by itself.
type gatewayQuery struct {
	ctx       context.Context
	api       *api
	resumeURL string
}

func (q gatewayQuery) RoundTrip(r *http.Request) (*http.Response, error) {
	if q.resumeURL != "" {
		answer, err := json.Marshal(map[string]string{"url": q.resumeURL})
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(answer))}, err
	}
	target, err := url.Parse(q.api.base + "/gateway")
	if err != nil {
		return nil, err
	}
	r = r.Clone(q.ctx)
	r.URL, r.Host = target, target.Host
	return q.api.session.Client.Transport.RoundTrip(r)
}
