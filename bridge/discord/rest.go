package discord

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

const (
	callTimeout     = 15 * time.Second
	transferTimeout = 2 * time.Minute // for a call that carries a file
	// promptTimeout limits a call, with its retries, that incoming events wait for.
	promptTimeout = 5 * time.Second
	promptTries   = 3
)

// api makes single attempts at REST calls.
type api struct {
	session *discordgo.Session
	base    string
}

func newAPI(cfg Config) *api {
	client := *cfg.Client
	client.Transport = &limiter{next: cmp.Or(client.Transport, http.DefaultTransport)}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &api{session: newSession(cfg.Token, &client), base: cfg.APIURL + "/api/v10"}
}

// newSession returns a session that does nothing of its own accord: no
// retries, reconnects, caches or log lines.
func newSession(token string, client *http.Client) *discordgo.Session {
	s, _ := discordgo.New("Bot " + token) // never fails
	s.Client, s.LogLevel, s.MaxRestRetries = client, discordgo.LogError-1, 0
	s.ShouldRetryOnRateLimit, s.ShouldReconnectOnError, s.StateEnabled, s.Compress = false, false, false, false
	s.SyncEvents = true
	return s
}

// A request is one call. Its body goes as JSON, or as a form beside its file.
type request struct {
	method, path string
	body         any
	file         *tools.File
}

func (r request) encode() (contentType string, body []byte, err error) {
	switch {
	case r.file != nil:
		file := &discordgo.File{Name: r.file.Name, ContentType: http.DetectContentType(r.file.Data), Reader: bytes.NewReader(r.file.Data)}
		return discordgo.MultipartBodyWithJSON(r.body, []*discordgo.File{file})
	case r.body != nil:
		body, err = json.Marshal(r.body)
	}
	return "application/json", body, err
}

func (a *api) get(ctx context.Context, path string, result any) error {
	return a.do(ctx, request{method: http.MethodGet, path: path}, result)
}

// do makes the call and decodes its reply into result, unless that is nil.
func (a *api) do(ctx context.Context, r request, result any) error {
	contentType, body, err := r.encode()
	if err != nil {
		return err
	}
	timeout := callTimeout
	if r.file != nil {
		timeout = transferTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// discordgo keeps its buckets for ever and sleeps on them without a
	// context, so each call gets a fresh one and the limiter does their job.
	bucket := discordgo.NewRatelimiter().LockBucket("")
	reply, err := a.session.RequestWithLockedBucket(r.method, a.base+r.path, contentType, body, bucket, 0, discordgo.WithContext(ctx))
	if err != nil || result == nil {
		return classify(err)
	}
	if err := json.Unmarshal(reply, result); err != nil {
		return fmt.Errorf("reading Discord's reply: %w", err)
	}
	return nil
}

// insist makes a call that no outbox will repeat: a few quick attempts within promptTimeout.
func (a *api) insist(ctx context.Context, r request, result any) error {
	ctx, cancel := context.WithTimeout(ctx, promptTimeout)
	defer cancel()
	for try := 1; ; try++ {
		err := a.do(ctx, r, result)
		if err == nil || permanent(err) || try == promptTries {
			return err
		}
		if delay := pause(err, try); delay >= promptTimeout || wait.Sleep(ctx, delay) != nil {
			return err
		}
	}
}

// pause is how long to wait after err, the nth failure in a row.
func pause(err error, n int) time.Duration {
	if flood, ok := errors.AsType[*bridge.FloodError](err); ok {
		return flood.Wait
	}
	return wait.Backoff(n, 250*time.Millisecond, time.Minute)
}

// An apiError is a reply that reports a failure.
type apiError struct {
	status, code int
	message      string
}

func (e *apiError) Error() string {
	return fmt.Sprintf("Discord answered HTTP %d, code %d: %s", e.status, e.code, e.message)
}

// Unwrap tells the outbox what not to try again. A reply without a code may be
// from a proxy, and a token can be replaced, so neither condemns a message.
func (e *apiError) Unwrap() error {
	switch {
	case e.code == discordgo.ErrCodeUnknownMessage:
		return bridge.ErrGone
	case e.code == discordgo.ErrCodeUnknownChannel, e.code == discordgo.ErrCodeMissingAccess, e.code == discordgo.ErrCodeCannotSendMessagesToThisUser:
		return bridge.ErrUnreachable
	case e.status == http.StatusRequestEntityTooLarge,
		e.code != 0 && slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}, e.status):
		return bridge.ErrRefused
	}
	return nil
}

// classify turns discordgo's errors into ours. None keeps its URL, which can
// hold an interaction's token or a file's signature.
func classify(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("calling Discord: %w", failed.Err)
	}
	rest, ok := errors.AsType[*discordgo.RESTError](err)
	if !ok {
		return err
	}
	e := &apiError{status: rest.Response.StatusCode, message: http.StatusText(rest.Response.StatusCode)}
	if rest.Message != nil && rest.Message.Code != 0 {
		e.code, e.message = rest.Message.Code, clip.Line(rest.Message.Message, 200)
	}
	return e
}

func permanent(err error) bool {
	return errors.Is(err, bridge.ErrRefused) || errors.Is(err, bridge.ErrGone)
}

func unauthorized(err error) bool {
	e, ok := errors.AsType[*apiError](err)
	return ok && e.status == http.StatusUnauthorized
}

func hasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*apiError](err)
	return ok && slices.Contains(codes, e.code)
}
