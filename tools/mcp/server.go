package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/mcp/internal/signin"
)

const (
	// failurePause is how long searches leave a failed server alone, so that it does not hold up each one.
	failurePause = time.Minute
	// oldListPause takes its place while an old tool list can stand in. A call always tries the server.
	oldListPause = time.Hour
	// fresh is how long a tool list is trusted without asking again.
	fresh = 24 * time.Hour
)

var errTimeout = errors.New("timeout")

// A server is one entry, with at most one connection, which all chats share.
type server struct {
	name, prefix string
	reserved     []string // other servers' prefixes that start with this one's
	added        bool     // in a chat
	entry        entry
	config       Config
	account      *signin.Account // nil if it has no sign-in
	life         context.Context
	stop         context.CancelFunc
	workers      sync.WaitGroup
	stderr       atomic.Pointer[tail] // of its latest process

	turn chan struct{} // held while connecting or listing; guards conn
	conn *connection

	mu       sync.Mutex // guards the rest, and is never held while waiting for the server
	summary  string
	names    []string // of the tools when summary was written
	chosen   tiers    // in a chat
	known    offer
	listed   time.Time       // when known was true; zero once it may have changed
	live     context.Context // the life of conn
	renew    bool            // the account has changed, so conn is not to be used again
	failure  error
	failedAt time.Time
}

func prefixFor(name string) string { return "mcp_" + clip.Head(clip.Slug(name), maxServerName) + "_" }

func (s *Servers) newServer(name string, e entry) *server {
	one := &server{name: name, prefix: prefixFor(name), entry: e, config: s.config, turn: make(chan struct{}, 1)}
	one.life, one.stop = context.WithCancel(s.life)
	if e.signsIn() {
		one.account = s.newAccount(one)
	}
	s.config.Secrets.Add(e.secrets...)
	return one
}

func (s *server) id() string { return strings.TrimSuffix(strings.TrimPrefix(s.prefix, "mcp_"), "_") }

func (s *server) title() string { return fmt.Sprintf("the MCP server %q", s.name) }

func (s *server) close() {
	s.stop()
	s.turn <- struct{}{} // After this, nobody starts a worker.
	<-s.turn
	s.workers.Wait()
}

func (s *server) group() tools.Group {
	s.mu.Lock()
	defer s.mu.Unlock()
	return tools.Group{Prefix: s.prefix, Summary: s.summary, Names: s.names, Load: s.load, Instructions: s.instructions}
}

func (s *server) instructions() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.known.Instructions
}

func (s *server) choose(t tiers) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chosen = t
}

// load lists the tools, from memory if it can. An old list is better than none.
func (s *server) load(ctx context.Context) ([]tools.Tool, error) {
	s.mu.Lock()
	s.recallOnce()
	ask, err := time.Since(s.listed) > fresh && time.Since(s.failedAt) >= s.pause(), s.failure
	s.mu.Unlock()
	if ask {
		_, err = s.connected(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known.Tools == nil {
		return nil, err
	}
	return s.tools(), nil
}

// pause is how long after its last failure the server is not asked for its tools. s.mu is held.
func (s *server) pause() time.Duration {
	switch {
	case s.known.Tools != nil:
		return oldListPause
	case wantsSignIn(s.failure): // The user may sign in at any moment, also in another process.
		return 0
	}
	return failurePause
}

func wantsSignIn(err error) bool {
	_, ok := errors.AsType[*tools.SignInError](err)
	return ok
}

// connected returns a connection that has just listed its tools. A crash or a lapsed
// session thus shows in a request that is safe to repeat, and not in the call itself.
func (s *server) connected(parent context.Context) (*connection, error) {
	ctx, cancel := context.WithTimeoutCause(parent, s.entry.timeout, errTimeout)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, s.explain(ctx, ctx.Err())
	}
	listed, err := s.list(ctx, parent)
	if err != nil {
		err = s.explain(ctx, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err == nil:
		s.remember(listed)
		s.failure, s.failedAt, s.live = nil, time.Time{}, s.conn.life
		return s.conn, nil
	case wantsSignIn(err):
		s.failure, s.failedAt = err, time.Now()
	case parent.Err() == nil:
		s.failure, s.failedAt = err, time.Now()
		s.config.Log.Warn("MCP server failed", "error", err)
	}
	return nil, err
}

// list asks for the tools over the present connection, and if that fails over a new one. If the
// caller has merely stopped, the connection is kept for the other chats. s.turn is held.
func (s *server) list(ctx, caller context.Context) (listed offer, err error) {
	s.mu.Lock()
	renew := s.renew
	s.renew = false
	s.mu.Unlock()
	if s.conn != nil && renew {
		s.conn.retire()
	} else if s.conn != nil {
		if listed, err = s.conn.list(ctx); err == nil || caller.Err() != nil {
			return listed, err
		}
		s.conn.end()
	}
	if s.conn, err = s.connect(ctx); err != nil {
		return listed, err
	}
	return s.conn.list(ctx)
}

func (s *server) toolsChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed = time.Time{}
}

// startAfresh follows a change of account. The server's session, its tools and its last failure were
// those of the old one.
func (s *server) startAfresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recallOnce()
	s.renew, s.live, s.listed, s.failure, s.failedAt = true, nil, time.Time{}, nil, time.Time{}
}

// explain words a failure without the URL or any secret. For a challenge, it begins the sign-in.
func (s *server) explain(ctx context.Context, err error) error {
	challenge, challenged := errors.AsType[signin.Challenge](err)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errTimeout):
		seconds := s.entry.timeout.Seconds()
		return s.withEvidence(fmt.Sprintf(`%s did not answer within its "timeout" of %g s`, s.title(), seconds))
	case cause != nil:
		return cause
	case challenged:
		return s.askToSignIn(ctx, challenge)
	case errors.Is(err, transport.ErrAuthorizationRequired):
		return fmt.Errorf(`%s wants a valid key in its "headers"`, s.title())
	case errors.Is(err, errExited):
		return s.withEvidence(s.title() + " failed: " + s.quote(err))
	}
	return fmt.Errorf("%s failed: %s", s.title(), s.quote(err))
}

// A breakdown is a failure of a local server, with what may help to mend it.
type breakdown struct{ what, lastWords, advice string }

func (f *breakdown) Error() string {
	text := f.what
	if f.lastWords != "" {
		text += ". Its last output: " + f.lastWords
	}
	if f.advice != "" {
		text += "\n" + strings.TrimSuffix(f.advice, ".")
	}
	return text
}

func (s *server) withEvidence(what string) error { return &breakdown{what, s.lastWords(), s.advice()} }

func (s *server) quote(err error) string {
	cause := strings.TrimPrefix(secret.WithoutURL(err).Error(), "transport error: ")
	return clip.Line(s.config.Secrets.Hide(cause), 600)
}
