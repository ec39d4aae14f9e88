// Package discordtest stands in for Discord's gateway and REST API in tests.
// It refuses what Discord refuses, lets a test act as a user and read what a
// channel shows, and injects faults.
package discordtest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

// The fixed inhabitants: one bot, in one server with one text channel.
const (
	Token     = "standIn.DiscordBotToken.0123456789"
	BotID     = "700"
	BotName   = "sayso"
	BotRoleID = "77" // the role that Discord made for the bot
	GuildID   = "710"
	ChannelID = "720"
)

const (
	patience = 30 * time.Second
	epoch    = 1420070400000 // of ids, in Unix milliseconds
)

// Channel types.
const (
	textChannel  = 0
	dmChannel    = 1
	publicThread = 11
)

type object = map[string]any

// A Server is one Discord. Its methods that wait fail the test if they wait in
// vain, so they belong on the test's goroutine.
type Server struct {
	// URL is the value for DISCORD_API_URL.
	URL string
	// Client reaches the server.
	Client *http.Client

	t       testing.TB
	sockets sync.WaitGroup

	mu           sync.Mutex
	lastID       uint64
	settings     Settings
	fault        func(Request) *Fault
	requests     []Request
	refusals     []string
	channels     []*channel
	files        map[string][]byte // by attachment id
	commands     []SlashCommand
	interactions []*interaction
	connections  []*connection
	session      *session
	logins       []Login
	identified   time.Time // when the last IDENTIFY was let through
}

type channel struct {
	id, parent, owner, name string
	kind                    int
	messages                []*Message
	members                 []string // of a thread, those whom the bot added
}

// Settings are the ways in which a Discord can be set up, or be unwell.
type Settings struct {
	NoContentIntent bool // the intent is off in the developer portal
	NoThreads       bool // the bot may not create threads
	DropResumes     bool // every RESUME is cut off without a close code
	NoHeartbeatAcks bool
	StallLogins     bool // IDENTIFY gets no answer
	// IdentifyGap is the least time between two IDENTIFYs. An earlier one is told that its session is invalid.
	IdentifyGap time.Duration
	// Filter makes automatic moderation block every message of the bot's that contains this text.
	Filter string
}

// A Request is a REST call or a download that the server got.
type Request struct {
	Method string
	Path   string // without /api/vN
	Body   []byte // JSON; of a form, its payload_json
	Token  bool   // it carried the bot's token
	At     time.Time
}

// A Fault replaces the reply to a Request. The zero Fault cuts the connection.
type Fault struct {
	Status int
	Header http.Header
	Body   string
	// After lets the request take effect first.
	After bool
}

// New starts a server on loopback, for a real process. It stops with the test.
func New(t testing.TB) *Server {
	s := newServer(t)
	web := httptest.NewServer(s.routes())
	s.URL, s.Client = web.URL, web.Client()
	t.Cleanup(func() { web.Close(); s.Disconnect(); s.sockets.Wait() })
	return s
}

// NewInMemory starts a server that only its Client reaches, for a synctest
// bubble. Ids tell the time, so the bubble's clock must first pass 2015.
func NewInMemory(t testing.TB) *Server {
	s := newServer(t)
	pipes := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	web := &http.Server{Handler: s.routes()}
	go func() { _ = web.Serve(pipes) }()
	s.URL, s.Client = "http://discord.test", &http.Client{Transport: &http.Transport{DialContext: pipes.dial}}
	t.Cleanup(func() { _ = web.Close(); s.Client.CloseIdleConnections(); s.Disconnect(); s.sockets.Wait() })
	return s
}

func newServer(t testing.TB) *Server {
	return &Server{t: t, files: map[string][]byte{}, channels: []*channel{{id: ChannelID, name: "general"}}}
}

// Set replaces the server's settings.
func (s *Server) Set(settings Settings) { s.with(func() { s.settings = settings }) }

// Break shows every Request to fault, which returns nil to let it pass. It may
// block, and may run on several goroutines at once. Break(nil) mends the server.
func (s *Server) Break(fault func(Request) *Fault) { s.with(func() { s.fault = fault }) }

// Requests lists all that the server got, oldest first.
func (s *Server) Requests() []Request { return snapshot(s, &s.requests) }

// Refusals lists the requests that Discord would have refused.
// Injected faults and filtered messages are not among them.
func (s *Server) Refusals() []string { return snapshot(s, &s.refusals) }

// Commands lists the registered slash commands.
func (s *Server) Commands() []SlashCommand { return snapshot(s, &s.commands) }

// Logins lists every IDENTIFY and RESUME, accepted or not.
func (s *Server) Logins() []Login { return snapshot(s, &s.logins) }

// Until waits for ok to hold.
func (s *Server) Until(what string, ok func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("never happened: %s (refused meanwhile: %q)", what, s.Refusals())
		}
	}
}

// untilLocked is Until for a condition on the server's state.
func (s *Server) untilLocked(what string, ok func() bool) {
	s.t.Helper()
	s.Until(what, func() (holds bool) {
		s.with(func() { holds = ok() })
		return holds
	})
}

func (s *Server) with(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func snapshot[T any](s *Server, list *[]T) (copied []T) {
	s.with(func() { copied = slices.Clone(*list) })
	return copied
}

func first[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

func (s *Server) newID() string {
	s.lastID = max(s.lastID+1, uint64(max(time.Now().UnixMilli()-epoch, 1))<<22)
	return strconv.FormatUint(s.lastID, 10)
}

func (s *Server) channel(id string) *channel {
	return first(s.channels, func(c *channel) bool { return c.id == id })
}

func (c *channel) message(id string) *Message {
	return first(c.messages, func(m *Message) bool { return m.ID == id })
}

func (c *channel) wire() object {
	o := object{"id": c.id, "type": c.kind}
	if c.kind != dmChannel {
		o["guild_id"], o["name"], o["parent_id"] = GuildID, c.name, "715" // a category
	}
	if c.kind == publicThread {
		o["parent_id"], o["owner_id"] = c.parent, c.owner
	}
	return o
}

func wireUser(id string) object {
	if id == BotID {
		return object{"id": id, "username": BotName, "bot": true}
	}
	return object{"id": id, "username": "user" + id}
}

func wireRoles() []object {
	return []object{{"id": GuildID, "name": "@everyone"},
		{"id": BotRoleID, "name": BotName, "tags": object{"bot_id": BotID}}}
}

// A pipeListener accepts the connections that its dial makes.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (p *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.conns <- far:
		return near, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipeListener) Close() error {
	p.once.Do(func() { close(p.closed) })
	return nil
}

func (p *pipeListener) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }
