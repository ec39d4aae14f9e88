// Package telegramtest is a stand-in for Telegram's Bot API that refuses what
// Telegram refuses. Tests act through it as users, and read what chats show.
package telegramtest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The bot that the Server knows.
const (
	BotID   = 7000001
	BotName = "sayso_test_bot"
	Token   = "7000001:stand-in-token-0123456789"
)

// patience is how long a test waits for the bot before it fails.
const patience = 20 * time.Second

// Fields is a JSON object of the Bot API.
type Fields = map[string]any

// A Call is one request of the bot.
type Call struct {
	Method string // "file" for a download
	Params map[string]string
	Upload *Upload
}

// An Upload is a file that the bot sent.
type Upload struct{ Field, Name, Content string }

// A Fault is an answer other than success.
type Fault struct {
	Code        int
	Description string // without one, the body is a proxy's error page
	RetryAfter  int
	MigrateTo   int64
	// Drop closes the connection and Hang never answers, in place of all the above.
	Drop, Hang bool
}

// BadRequest is Telegram's 400 with this reason.
func BadRequest(reason string) *Fault {
	return &Fault{Code: http.StatusBadRequest, Description: "Bad Request: " + reason}
}

// Settings are the ways in which a Telegram can be set up.
type Settings struct {
	Privacy Privacy
	// Filter makes it refuse for good every message that contains this text.
	Filter string
	// FilePrefix starts each file's path, as a self-hosted server's folder does in its local mode.
	FilePrefix string
}

// Privacy says what the bot hears in groups.
type Privacy int

// The bot hears everything, except under PrivacyOn.
const (
	PrivacyOnButAdmin Privacy = iota
	PrivacyOn
	PrivacyOff
)

// T is the part of testing.TB that a Server needs, so that a command can use one too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Context() context.Context
}

// A Server is the Bot API as an http.Handler.
type Server struct {
	t T

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced at each change
	settings Settings
	fault    func(Call) *Fault
	calls    []Call
	refusals []string

	updates         []update // not yet confirmed
	lastUpdate      int64
	webhook, secret string
	allowed         string // allowed_updates, as last given

	messages    []Message
	posted      map[int64]Fields // users' messages, by id
	lastMessage int64
	files       map[string]string
	notes       map[string]string // by the id of each acknowledged tap
	upgraded    map[int64]int64
}

// New returns a Server whose waits fail t when they run out.
func New(t T) *Server {
	return &Server{t: t, changed: make(chan struct{}), lastMessage: 1000, posted: map[int64]Fields{},
		files: map[string]string{}, notes: map[string]string{}, upgraded: map[int64]int64{}}
}

// Set replaces the Server's settings.
func (s *Server) Set(settings Settings) {
	defer s.change()()
	s.settings = settings
}

// Inject has fault see each call first, one at a time, and answer it unless
// it returns nil. It must not use the Server. Inject(nil) ends that.
func (s *Server) Inject(fault func(Call) *Fault) {
	defer s.change()()
	s.fault = fault
}

// FailNext answers the next calls of method with faults, one each.
func (s *Server) FailNext(method string, faults ...*Fault) {
	s.Inject(func(c Call) (next *Fault) {
		if c.Method == method && len(faults) > 0 {
			next, faults = faults[0], faults[1:]
		}
		return next
	})
}

// Calls lists the bot's requests for these methods, or all of them, oldest first.
func (s *Server) Calls(methods ...string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool {
		return len(methods) > 0 && !slices.Contains(methods, c.Method)
	})
}

// Refusals lists what the Server refused by Telegram's own rules, except edits that changed nothing.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

// Until waits for done, which it asks again after each change in the Server.
func (s *Server) Until(what string, done func() bool) {
	s.t.Helper()
	timeout := time.After(patience)
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if done() {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			s.mu.Lock()
			defer s.mu.Unlock()
			s.t.Fatalf("waited in vain until %s\nchats show: %+v\nrefused: %q", what, s.messages, s.refusals)
		}
	}
}

// change locks the Server. The function that it returns wakes all waiters and unlocks.
func (s *Server) change() (done func()) {
	s.mu.Lock()
	return func() {
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call, authorised := readCall(r)
	result, fault := s.answer(call, authorised)
	if fault == nil && call.Method == "getUpdates" {
		result = s.awaitUpdates(r.Context(), call)
	}
	switch {
	case fault == nil && call.Method == "file":
		_, _ = io.WriteString(w, result.(string))
	case fault == nil:
		_ = json.NewEncoder(w).Encode(Fields{"ok": true, "result": result})
	case fault.Hang:
		<-r.Context().Done()
	case fault.Drop:
		panic(http.ErrAbortHandler)
	case fault.Description == "":
		http.Error(w, "<html>"+http.StatusText(fault.Code)+"</html>", fault.Code)
	default:
		w.WriteHeader(fault.Code)
		_ = json.NewEncoder(w).Encode(Fields{"ok": false, "error_code": fault.Code, "description": fault.Description,
			"parameters": Fields{"retry_after": fault.RetryAfter, "migrate_to_chat_id": fault.MigrateTo}})
	}
}

func (s *Server) answer(call Call, authorised bool) (result any, fault *Fault) {
	defer s.change()()
	s.calls = append(s.calls, call)
	if !authorised {
		return nil, &Fault{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	}
	if s.fault != nil {
		if fault = s.fault(call); fault != nil {
			return nil, fault
		}
	}
	if s.settings.Filter != "" && strings.Contains(call.Params["text"], s.settings.Filter) {
		return nil, BadRequest("MESSAGE_REJECTED")
	}
	if result, fault = s.perform(call); fault != nil && !strings.Contains(fault.Description, notModified) {
		s.refusals = append(s.refusals, call.Method+": "+fault.Description)
	}
	return result, fault
}

func readCall(r *http.Request) (call Call, authorised bool) {
	if path, ok := strings.CutPrefix(r.URL.Path, "/file/bot"+Token+"/"); ok {
		return Call{Method: "file", Params: map[string]string{"path": path}}, true
	}
	bot, method, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	call = Call{Method: method, Params: map[string]string{}}
	_ = r.ParseMultipartForm(2 * maxUpload)
	for name := range r.Form {
		call.Params[name] = r.Form.Get(name)
	}
	if r.MultipartForm != nil {
		for field, headers := range r.MultipartForm.File {
			if file, err := headers[0].Open(); err == nil {
				content, _ := io.ReadAll(file)
				_ = file.Close()
				call.Upload = &Upload{Field: field, Name: headers[0].Filename, Content: string(content)}
			}
		}
	}
	return call, bot == "bot"+Token
}

// Client reaches the Server at any address without a network, as testing/synctest needs.
func (s *Server) Client() *http.Client { return &http.Client{Transport: inMemory{s}} }

type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(r *http.Request) (response *http.Response, err error) {
	defer func() {
		if r.Body != nil {
			_ = r.Body.Close()
		}
		if p := recover(); p == http.ErrAbortHandler { //nolint:errorlint // a panic value, never wrapped
			err = errors.New("connection reset by peer")
		} else if p != nil {
			panic(p)
		}
	}()
	recorder := httptest.NewRecorder()
	if r.Context().Err() == nil {
		m.ServeHTTP(recorder, r.Clone(r.Context()))
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}
