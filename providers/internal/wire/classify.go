package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/providers"
)

const longestMessage = 300

// Fail makes an Error whose message is one short line without a secret.
func (e *Endpoint) Fail(kind providers.Kind, message string) *providers.Error {
	secrets := secret.NewSet(slices.Concat(e.Secrets, []string{e.Key})...)
	failure := &providers.Error{Kind: kind, Message: clip.Line(secrets.Hide(message), longestMessage)}
	if kind == providers.Auth {
		failure.Setting = e.KeyVariable
	}
	return failure
}

// Classify turns a provider's complaint into an Error. For one that arrived
// inside a stream, status is zero and header is nil.
func (e *Endpoint) Classify(status int, header http.Header, body []byte) *providers.Error {
	c := readComplaint(body)
	if code, _ := strconv.Atoi(string(c.Code)); status == 0 && code >= 400 && code < 600 {
		status = code
	}
	message := c.Message
	switch {
	case message != "":
	case status == 0:
		message = "the reply was cut off, or was not a model's"
	default:
		message = fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))
	}
	words := wording(strings.ToLower(c.Message + " " + string(c.Code) + " " + c.Type))
	failure := e.Fail(kindOf(status, words), message)
	failure.RetryAfter, failure.Blame = retryAfter(header, c), blame(failure.Kind, status, words)
	if failure.Kind == providers.Overflow {
		failure.Limit = limitIn(words)
	}
	if e.Moved && c.Message == "" && Unserved(failure) {
		failure.Setting = e.URLVariable // whatever answers there is no model server
	}
	return failure
}

// A complaint has the fields of every provider's error body.
type complaint struct {
	Error    json.RawMessage // a string, or a complaint
	Message  string
	Type     string
	Code     json.RawMessage
	Details  []struct{ RetryDelay string } // Google
	Metadata struct{ Raw string }          // OpenRouter: the words of the provider behind it
	Base     struct {                      // MiniMax
		Message string `json:"status_msg"`
	} `json:"base_resp"`
}

func readComplaint(body []byte) (c complaint) {
	body = bytes.TrimSpace(body)
	if !json.Valid(body) {
		// A proxy's HTML page says no more than its status, and half an event may hold a reply's text.
		if len(body) > 0 && body[0] != '<' && body[0] != '{' {
			c.Message = string(body)
		}
		return c
	}
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	// Fields of an unexpected type are left empty, and the others still count.
	_ = json.Unmarshal(body, &c)
	if inner := bytes.Clone(c.Error); json.Unmarshal(inner, &c.Message) != nil {
		_ = json.Unmarshal(inner, &c)
	}
	c.Message = cmp.Or(c.Message, c.Base.Message, string(body))
	if c.Metadata.Raw != "" {
		c.Message += ": " + readComplaint([]byte(c.Metadata.Raw)).Message
	}
	return c
}

func retryAfter(header http.Header, c complaint) time.Duration {
	waits := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	for _, detail := range c.Details {
		waits = append(waits, detail.RetryDelay)
	}
	for _, text := range waits {
		if d, err := time.ParseDuration(text); err == nil {
			return max(d, 0)
		}
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
