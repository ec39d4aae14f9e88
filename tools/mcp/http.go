package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
)

const (
	// The pauses before a server's own stream is opened again.
	firstPause, longestPause = 5 * time.Second, 5 * time.Minute
	replyTime                = 30 * time.Second
)

func (s *server) httpTransport(c *connection, kind string, log *slog.Logger) (transport.Interface, error) {
	headers := map[string]string{}
	for name, value := range s.entry.Headers {
		headers[name] = string(value)
	}
	web := &http.Client{Transport: s.config.Client.Transport, CheckRedirect: sameOrigin}
	if s.account != nil {
		web.Transport = s.account
	}
	if kind == overSSE {
		return transport.NewSSE(s.entry.URL, transport.WithHTTPClient(web), transport.WithHeaders(headers),
			transport.WithSSELogger(log), transport.WithMaxMessageBytes(maxMessage),
			transport.WithResponseTimeout(maxTimeout))
	}
	wire, err := transport.NewStreamableHTTP(s.entry.URL,
		transport.WithHTTPBasicClient(web), transport.WithHTTPHeaders(headers),
		transport.WithHTTPLogger(log), transport.WithHTTPMaxMessageBytes(maxMessage),
		//nolint:staticcheck // Servers of the older protocol ask their questions on this stream.
		transport.WithContinuousListening(),
		//nolint:staticcheck // It paces that same stream.
		transport.WithContinuousListeningBackoff(firstPause, longestPause))
	return &streamable{StreamableHTTP: wire, conn: c, url: s.entry.URL, headers: headers, web: web}, err
}

// sameOrigin keeps the headers and the token from going to a host that nobody configured.
func sameOrigin(r *http.Request, via []*http.Request) error {
	if first := via[0].URL; r.URL.Scheme != first.Scheme || r.URL.Host != first.Host || len(via) > 5 {
		return fmt.Errorf(`it redirects to %s://%s; if you trust that, put it in "url"`, r.URL.Scheme, r.URL.Host)
	}
	return nil
}

// streamable mends two gaps in the library's transport.
type streamable struct {
	*transport.StreamableHTTP
	conn    *connection
	url     string
	headers map[string]string
	web     *http.Client
}

// RequiresLegacyProtocol lets the newest protocol be tried. The library would give
// it up for the sake of the server's own stream, on which only older servers ask their questions.
func (*streamable) RequiresLegacyProtocol() bool { return false }

// SetRequestHandler sends the replies itself, since the library drops one that takes over 30 seconds,
// as a person's may.
func (s *streamable) SetRequestHandler(handle transport.RequestHandler) {
	s.StreamableHTTP.SetRequestHandler(func(
		ctx context.Context, r transport.JSONRPCRequest,
	) (none *transport.JSONRPCResponse, err error) {
		reply, err := handle(ctx, r)
		if err != nil {
			return none, err
		}
		return none, s.post(reply)
	})
}

func (s *streamable) post(reply *transport.JSONRPCResponse) error {
	ctx, cancel := context.WithTimeout(s.conn.life, replyTime)
	defer cancel()
	body, _ := json.Marshal(reply) // Its result is JSON already.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if version := s.conn.version.Load(); version != nil {
		request.Header.Set(transport.HeaderKeyProtocolVersion, *version)
	}
	if session := s.GetSessionId(); session != "" {
		request.Header.Set(transport.HeaderKeySessionID, session)
	}
	for name, value := range s.headers {
		request.Header.Set(name, value)
	}
	response, err := s.web.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
