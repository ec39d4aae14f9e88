package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/sayso/sayso/internal/wait"
)

const (
	maxMessage = 16 << 20
	maxPages   = 100
	// grace is how long a process gets to leave, and a cancelled request to return.
	grace = time.Second
)

// A connection lasts until end is called, or Sayso closes its servers.
type connection struct {
	client  *client.Client
	life    context.Context
	end     context.CancelFunc
	process *process // nil over HTTP
}

// connect tries the ways that old servers need, too.
func (s *server) connect(ctx context.Context) (*connection, error) {
	c, err := s.dial(ctx, s.entry.Type)
	switch {
	case err == nil || ctx.Err() != nil:
	case s.entry.Type == "" && errors.Is(err, transport.ErrLegacySSEServer):
		return s.dial(ctx, overSSE)
	case errors.Is(err, errExited): // some crash at the question of which versions they speak
		return s.dial(ctx, overStdio, client.WithProtocolVersion(protocol.LATEST_LEGACY_PROTOCOL_VERSION))
	}
	return c, err
}

func (s *server) dial(ctx context.Context, kind string, options ...client.ClientOption) (*connection, error) {
	if err := errors.Join(ctx.Err(), s.life.Err()); err != nil {
		return nil, err
	}
	c := new(connection)
	c.life, c.end = context.WithCancel(s.life)
	wire, err := s.transport(c, kind)
	if err != nil {
		c.end()
		return nil, err
	}
	c.client = client.NewClient(wire, options...)
	c.client.OnConnectionLost(func(error) { c.end() })
	c.client.OnNotification(func(n protocol.JSONRPCNotification) {
		if n.Method == protocol.MethodNotificationToolsListChanged {
			s.toolsChanged()
		}
	})
	s.workers.Go(func() {
		<-c.life.Done()
		_ = c.client.Close()
	})
	err = c.do(ctx, func(ctx context.Context) error {
		if err := c.client.Start(c.life); err != nil {
			return err
		}
		hello := protocol.InitializeParams{ClientInfo: protocol.Implementation{Name: "sayso", Version: "1"}}
		_, err := c.client.Initialize(ctx, protocol.InitializeRequest{Params: hello})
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
	headers := map[string]string{}
	for name, value := range s.entry.Headers {
		headers[name] = string(value)
	}
	web := &http.Client{Transport: s.config.Client.Transport, CheckRedirect: sameOrigin}
	if kind == overSSE {
		return transport.NewSSE(s.entry.URL, transport.WithHTTPClient(web), transport.WithHeaders(headers),
			transport.WithSSELogger(quiet), transport.WithMaxMessageBytes(maxMessage),
			transport.WithResponseTimeout(maxTimeout*time.Second))
	}
	return transport.NewStreamableHTTP(s.entry.URL, transport.WithHTTPBasicClient(web), transport.WithHTTPHeaders(headers),
		transport.WithHTTPLogger(quiet), transport.WithHTTPMaxMessageBytes(maxMessage))
}

// sameOrigin keeps the headers from going to a host that nobody configured.
func sameOrigin(r *http.Request, via []*http.Request) error {
	if first := via[0].URL; r.URL.Scheme != first.Scheme || r.URL.Host != first.Host || len(via) > 5 {
		return fmt.Errorf(`it redirects to %s://%s; if you trust that, put it in "url"`, r.URL.Scheme, r.URL.Host)
	}
	return nil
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

	err := request(bound)
	_, broken := errors.AsType[*transport.Error](err)
	switch {
	case err == nil:
	case errors.Is(context.Cause(ctx), errTimeout):
		c.end()
	case ctx.Err() != nil:
	case broken && c.process != nil:
		c.end()
		return transport.NewError(c.process.lastWords())
	case c.life.Err() != nil:
		return transport.NewError(errors.New("the connection was lost"))
	}
	return err
}

func (c *connection) list(ctx context.Context) ([]remoteTool, error) {
	listed := []remoteTool{}
	err := c.do(ctx, func(ctx context.Context) error {
		var request protocol.ListToolsRequest
		for range maxPages {
			page, err := c.client.ListToolsByPage(ctx, request)
			if err != nil {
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
	return listed, err
}
