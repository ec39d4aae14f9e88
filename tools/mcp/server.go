package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

const (
	// rest is how long searches leave a failed server alone, so that it does not hold up each one.
	rest = time.Minute
	// fresh is how long a tool list is trusted without asking again.
	fresh = 24 * time.Hour
)

var errTimeout = errors.New("timeout")

// A server is one entry, with at most one connection, which all chats share.
type server struct {
	name, prefix string
	reserved     []string // other servers' prefixes that start with this one's
	entry        entry
	config       Config
	life         context.Context
	workers      sync.WaitGroup

	turn chan struct{} // held while connecting or listing; guards conn
	conn *connection

	mu       sync.Mutex // guards the rest, and is never held while waiting for the server
	known    []remoteTool
	listed   time.Time // when known was true; zero once the server announces a change
	failure  error
	failedAt time.Time
}

func newServer(life context.Context, config Config, name string, e entry) *server {
	return &server{
		name: name, prefix: "mcp_" + clip.Head(clip.Slug(name), maxServerName) + "_",
		entry: e, config: config, life: life, turn: make(chan struct{}, 1),
	}
}

func (s *server) wait() {
	s.turn <- struct{}{} // after this, nobody starts a worker
	<-s.turn
	s.workers.Wait()
}

func (s *server) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, time.Duration(s.entry.Timeout*float64(time.Second)), errTimeout)
}

// load lists the tools, from memory if it can. An old list is better than none.
func (s *server) load(ctx context.Context) ([]tools.Tool, error) {
	s.mu.Lock()
	if s.known == nil {
		s.known, s.listed = s.recall()
	}
	ask, err := time.Since(s.listed) > fresh && time.Since(s.failedAt) > rest, s.failure
	s.mu.Unlock()
	if ask {
		_, err = s.connected(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		return nil, err
	}
	return s.offer(s.known), nil
}

// connected returns a connection that has just listed its tools. That finds a
// crash or a lapsed session before a call is sent, which could not be repeated.
func (s *server) connected(parent context.Context) (*connection, error) {
	ctx, cancel := s.withTimeout(parent)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, s.explain(ctx, ctx.Err())
	}
	var listed []remoteTool
	var err error
	if s.conn != nil {
		if listed, err = s.conn.list(ctx); err != nil && parent.Err() == nil {
			s.conn.end()
			s.conn = nil
		}
	}
	if s.conn == nil {
		if s.conn, err = s.connect(ctx); err == nil {
			listed, err = s.conn.list(ctx)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		if err = s.explain(ctx, err); parent.Err() == nil {
			s.failure, s.failedAt = err, time.Now()
			s.config.Log.Warn("MCP server failed", "error", err)
		}
		return nil, err
	}
	s.remember(listed)
	s.failure, s.failedAt = nil, time.Time{}
	return s.conn, nil
}

func (s *server) toolsChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed = time.Time{}
}

// call sends one call, once.
func (s *server) call(ctx context.Context, params protocol.CallToolParams) (tools.Result, error) {
	conn, err := s.connected(ctx)
	if err != nil {
		return tools.Result{}, err
	}
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	var result *protocol.CallToolResult
	err = conn.do(ctx, func(ctx context.Context) (err error) {
		result, err = conn.client.CallTool(ctx, protocol.CallToolRequest{Params: params})
		return err
	})
	if _, broken := errors.AsType[*transport.Error](err); broken || err != nil && ctx.Err() != nil {
		return tools.Result{}, fmt.Errorf("%w. The call may have taken effect; check before repeating it", s.explain(ctx, err))
	} else if err != nil {
		result = protocol.NewToolResultError(err.Error())
	}
	return tools.Result{Text: render(result), Outside: true}, nil
}

// explain words a failure without the URL or any secret.
func (s *server) explain(ctx context.Context, err error) error {
	err = secret.WithoutURL(err)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errTimeout):
		return fmt.Errorf(`the MCP server %q did not answer within its "timeout" of %g s`, s.name, s.entry.Timeout)
	case cause != nil:
		return cause
	case errors.Is(err, transport.ErrAuthorizationRequired):
		return fmt.Errorf(`the MCP server %q wants a valid key in its "headers"; signing in with a browser is not supported`, s.name)
	}
	text := secret.NewSet(s.entry.secrets...).Hide(strings.TrimPrefix(err.Error(), "transport error: "))
	return fmt.Errorf("the MCP server %q failed: %s", s.name, clip.Line(text, 600))
}
