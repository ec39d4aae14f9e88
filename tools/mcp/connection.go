package mcp

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/wait"
)

const (
	maxMessage      = 16 << 20
	maxPages        = 100
	maxInstructions = 16 << 10
	// grace is how long a process gets to leave, and a cancelled request to return.
	grace = time.Second
)

// A connection lasts until end is called, or Sayso closes its servers.
type connection struct {
	name    string // the server's
	client  *client.Client
	life    context.Context
	end     context.CancelFunc
	process *process // nil over HTTP

	// These are what the server said in its greeting.
	version      atomic.Pointer[string]
	instructions string
	hasResources bool

	mu      sync.Mutex
	calls   map[string]*activeCall // by token
	retired bool
}

// connect dials the server, and then again in another way if its failure suggests that it needs one.
func (s *server) connect(ctx context.Context) (*connection, error) {
	c, err := s.dial(ctx, s.entry.Type)
	_, wrongVersion := errors.AsType[protocol.UnsupportedProtocolVersionError](err)
	switch {
	case err == nil || ctx.Err() != nil:
	case s.entry.Type == "" && errors.Is(err, transport.ErrLegacySSEServer):
		return s.dial(ctx, overSSE)
	case wrongVersion:
		// A server that is slow to start gets the old greeting after the new one, and refuses to go back.
		return s.dial(ctx, s.entry.Type, client.WithDiscoverTimeout(s.entry.timeout))
	case errors.Is(err, errExited): // Some servers crash when they are asked which versions they speak.
		return s.dial(ctx, overStdio, client.WithProtocolVersion(protocol.LATEST_LEGACY_PROTOCOL_VERSION))
	}
	return c, err
}

func (s *server) dial(ctx context.Context, kind string, options ...client.ClientOption) (*connection, error) {
	if err := errors.Join(ctx.Err(), s.life.Err()); err != nil {
		return nil, err
	}
	c := &connection{name: s.name, calls: map[string]*activeCall{}}
	c.life, c.end = context.WithCancel(s.life)
	wire, err := s.transport(c, kind)
	if err != nil {
		c.end()
		return nil, err
	}
	if _, answers := wire.(transport.BidirectionalInterface); answers {
		options = append(options, client.WithElicitationHandler(c))
	}
	c.client = client.NewClient(wire, options...)
	c.client.OnConnectionLost(func(error) { c.end() })
	c.client.OnNotification(func(n protocol.JSONRPCNotification) {
		switch n.Method {
		case protocol.MethodNotificationToolsListChanged:
			s.toolsChanged()
		case string(protocol.MethodNotificationProgress):
			c.progressed(n.Params.AdditionalFields)
		}
	})
	s.workers.Go(func() {
		<-c.life.Done()
		_ = c.client.Close()
	})
	err = c.do(ctx, func(ctx context.Context) error {
		// An SSE server may never answer the request that opens its stream, which only the connection's end interrupts.
		stopWatching := context.AfterFunc(ctx, c.end)
		err := c.client.Start(c.life)
		stopWatching()
		if err != nil {
			return err
		}
		hello := protocol.InitializeParams{ClientInfo: protocol.Implementation{Name: "sayso", Version: "1"}}
		greeting, err := c.client.Initialize(ctx, protocol.InitializeRequest{Params: hello})
		if err == nil {
			c.version.Store(&greeting.ProtocolVersion)
			c.instructions = clip.Head(s.config.Secrets.Hide(greeting.Instructions), maxInstructions)
			c.hasResources = greeting.Capabilities.Resources != nil
		}
		return err
	})
	if err != nil {
		c.end()
		return nil, err
	}
	return c, nil
}

func (s *server) transport(c *connection, kind string) (transport.Interface, error) {
	quiet := slog.New(slog.DiscardHandler) // the library's lines quote URLs and messages
	if kind == overStdio {
		var err error
		if c.process, err = s.start(c); err != nil {
			return nil, err
		}
		wire := transport.NewIO(c.process.stdout, c.process.stdin, nil)
		transport.WithCommandLogger(quiet)(wire)
		return wire, nil
	}
	return s.httpTransport(c, kind, quiet)
}

// do runs a request so that it ends with ctx or with the connection. A timeout
// ends the connection, so that the next call meets a fresh server.
func (c *connection) do(ctx context.Context, request func(context.Context) error) error {
	// Writing to a process that has stopped reading ignores any context.
	stuck, release := wait.Linger(ctx, grace)
	defer release()
	defer context.AfterFunc(stuck, c.end)()
	bound, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	if c.life.Err() != nil {
		cancel() // AfterFunc does this on another goroutine, which the request could outrun.
	}

	err := request(bound)
	_, broken := errors.AsType[*transport.Error](err)
	switch {
	case err == nil:
	case errors.Is(context.Cause(ctx), errTimeout):
		c.end()
	case ctx.Err() != nil:
	case broken && c.process != nil:
		c.end()
		return transport.NewError(c.process.exitError())
	case c.life.Err() != nil:
		return transport.NewError(errors.New("the connection was lost"))
	}
	return err
}

func (c *connection) list(ctx context.Context) (offer, error) {
	listed := []remoteTool{}
	err := c.do(ctx, func(ctx context.Context) error {
		var request protocol.ListToolsRequest
		for range maxPages {
			page, err := c.client.ListToolsByPage(ctx, request)
			if errors.Is(err, protocol.ErrMethodNotFound) && c.hasResources {
				break
			} else if err != nil {
				return err
			}
			listed = appendTools(listed, page.Tools)
			if page.NextCursor == "" || page.NextCursor == request.Params.Cursor || len(listed) == maxTools {
				break
			}
			request.Params.Cursor = page.NextCursor
		}
		return nil
	})
	if c.hasResources {
		listed = withResourceTools(listed)
	}
	return offer{listed, c.instructions}, err
}
