package discord

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/upload"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

const (
	callTimeout = 15 * time.Second // for a call without a file
	// promptTimeout limits a call, with its retries, that incoming events wait for.
	promptTimeout = 5 * time.Second
	promptTries   = 3

	// codeNoMutualServer is the answer to a direct message once the user shares no server with the bot.
	codeNoMutualServer = 50278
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
	s, _ := discordgo.New("Bot " + token) // It never fails.
	s.Client = client
	s.LogLevel = discordgo.LogError - 1
	s.MaxRestRetries = 0
	s.ShouldRetryOnRateLimit = false
	s.ShouldReconnectOnError = false
	s.StateEnabled = false
	s.Compress = false
	s.SyncEvents = true
	return s
}

// A request is one call. Its body goes as JSON, or as a form beside its file.
type request struct {
	method, path string
	body         any
	file         *tools.File
}

func (a *api) get(ctx context.Context, path string, result any) error {
	return a.do(ctx, request{method: http.MethodGet, path: path}, result)
}

// do makes the call and decodes its reply into result, unless that is nil.
func (a *api) do(ctx context.Context, r request, result any) error {
	send := a.sendJSON
	if r.file != nil {
		send = a.sendFile
	}
	reply, err := send(ctx, r)
	if err != nil || result == nil {
		return classify(err)
	}
	if err := json.Unmarshal(reply, result); err != nil {
		return fmt.Errorf("reading Discord's reply: %w", err)
	}
	return nil
}

func (a *api) sendJSON(ctx context.Context, r request) (reply []byte, err error) {
	var body []byte
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return a.send(r, "application/json", body, discordgo.WithContext(ctx))
}

// sendFile streams r's file. discordgo would hold a whole form in memory, so its request gets another body.
func (a *api) sendFile(ctx context.Context, r request) ([]byte, error) {
	ctx, file, err := upload.Open(ctx, *r.file, maxUpload)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contentType, before, after, err := formAround(r.body, file)
	if err != nil {
		return nil, err
	}
	return a.send(r, contentType, before, discordgo.WithContext(ctx), func(cfg *discordgo.RequestConfig) {
		cfg.Request.Body = io.NopCloser(io.MultiReader(bytes.NewReader(before), file.Reader(), bytes.NewReader(after)))
		cfg.Request.GetBody = nil
		cfg.Request.ContentLength += file.Size + int64(len(after))
	})
}

// formAround returns the parts of a form that go before and after the content of its file.
func formAround(payload any, file *upload.File) (contentType string, before, after []byte, err error) {
	var written bytes.Buffer
	form := multipart.NewWriter(&written)
	// The form's methods cannot fail, since a Buffer takes all that it is given.
	part, _ := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {`form-data; name="payload_json"`}, "Content-Type": {"application/json"},
	})
	err = json.NewEncoder(part).Encode(payload)
	_, _ = form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("files[0]", file.Name)},
		"Content-Type":        {file.MediaType},
	})
	content := written.Len()
	_ = form.Close()
	return form.FormDataContentType(), written.Bytes()[:content], written.Bytes()[content:], err
}

func (a *api) send(r request, contentType string, body []byte, options ...discordgo.RequestOption) ([]byte, error) {
	// discordgo keeps its buckets for ever and sleeps on them without a
	// context, so each call gets a fresh one and the limiter does their work.
	bucket := discordgo.NewRatelimiter().LockBucket("")
	return a.session.RequestWithLockedBucket(r.method, a.base+r.path, contentType, body, bucket, 0, options...)
}

// doWithRetries makes a call that no outbox will repeat: a few quick attempts within promptTimeout.
func (a *api) doWithRetries(ctx context.Context, r request, result any) error {
	ctx, cancel := context.WithTimeout(ctx, promptTimeout)
	defer cancel()
	retry := wait.Retry{First: firstPause, Ceiling: longestPause, Attempts: promptTries,
		Again: func(err error) (time.Duration, bool) {
			return asked(err), !permanent(err) && asked(err) < promptTimeout
		}}
	var failure error // It says more than the timeout that may follow it.
	_ = retry.Do(ctx, func() error {
		failure = a.do(ctx, r, result)
		return failure
	})
	return failure
}

// The pauses between the attempts at a call.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = time.Minute
)

// asked is how long Discord asked to be left alone, or zero.
func asked(err error) time.Duration {
	if flood, ok := errors.AsType[*bridge.FloodError](err); ok {
		return flood.Wait
	}
	return 0
}

// pause is how long to wait after err, the nth failure in a row.
func pause(err error, n int) time.Duration {
	return max(asked(err), wait.Backoff(n, firstPause, longestPause))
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
// from a proxy, and a token can be replaced, so after either the message is tried again.
func (e *apiError) Unwrap() error {
	final := []int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound}
	switch {
	case e.code == discordgo.ErrCodeUnknownMessage:
		return bridge.ErrGone
	case e.code == discordgo.ErrCodeUnknownChannel, e.code == discordgo.ErrCodeMissingAccess,
		e.code == discordgo.ErrCodeCannotSendMessagesToThisUser, e.code == codeNoMutualServer:
		return bridge.ErrUnreachable
	case e.status == http.StatusRequestEntityTooLarge, e.code != 0 && slices.Contains(final, e.status):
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
