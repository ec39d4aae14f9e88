package discordtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const linkLife = 24 * time.Hour

// A call is a REST request, read whole.
type call struct {
	*http.Request
	body  []byte
	files []File
}

type callKey struct{}

// A refusal is Discord's answer to a request that it does not take.
type refusal struct {
	status, code int
	message      string
}

func invalid(format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, 50035, "Invalid Form Body: " + fmt.Sprintf(format, args...)}
}

func unknown(code int, what string) *refusal {
	return &refusal{http.StatusNotFound, code, "Unknown " + what}
}

// An endpoint runs under the server's lock. A nil reply is 204.
type endpoint func(c call) (reply any, refused *refusal)

func (s *Server) routes() http.Handler {
	api := http.NewServeMux()
	for pattern, e := range map[string]endpoint{
		"GET /gateway": func(c call) (any, *refusal) {
			return object{"url": "ws://" + c.Host + "/socket"}, nil
		},
		"GET /users/@me":                   func(call) (any, *refusal) { return wireUser(BotID), nil },
		"POST /users/@me/channels":         s.openDM,
		"GET /guilds/{guild}/roles":        func(call) (any, *refusal) { return wireRoles(), nil },
		"GET /applications/@me":            s.application,
		"PUT /applications/{app}/commands": s.register,

		"GET /channels/{channel}": s.inChannel(func(_ call, ch *channel) (any, *refusal) {
			return ch.wire(), nil
		}),
		"POST /channels/{channel}/typing": s.inChannel(func(call, *channel) (any, *refusal) {
			return nil, nil
		}),
		"GET /channels/{channel}/messages":                    s.inChannel(s.history),
		"POST /channels/{channel}/messages":                   s.inChannel(s.create),
		"/channels/{channel}/messages/{message}":              s.inChannel(s.channelMessage),
		"POST /channels/{channel}/messages/{message}/threads": s.inChannel(s.startThread),
		"PUT /channels/{channel}/thread-members/{user}":       s.inChannel(addMember),

		"POST /interactions/{id}/{token}/callback":   s.callback,
		"POST /webhooks/{app}/{token}":               s.byToken(s.followUp),
		"/webhooks/{app}/{token}/messages/{message}": s.byToken(s.tokenMessage),
	} {
		api.HandleFunc(strings.Replace(pattern, "/", "/api/{version}/", 1), s.serve(e))
	}
	api.HandleFunc("GET /attachments/{id}", s.serveFile)
	mux := http.NewServeMux()
	mux.HandleFunc("/socket/", s.serveGateway)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.intercept(w, r, api) })
	return mux
}

// intercept records a request and gives the injected fault its turn.
func (s *Server) intercept(w http.ResponseWriter, r *http.Request, next http.Handler) {
	c := read(r)
	r = r.WithContext(context.WithValue(r.Context(), callKey{}, c))
	seen := Request{Method: r.Method, Path: r.URL.Path, Body: c.body, Token: authorized(r), At: time.Now()}
	if versioned, ok := strings.CutPrefix(seen.Path, "/api/"); ok {
		seen.Path = strings.TrimLeft(versioned, "v0123456789")
	}
	var inject func(Request) *Fault
	s.with(func() { s.requests, inject = append(s.requests, seen), s.fault })
	var fault *Fault
	if inject != nil {
		fault = inject(seen)
	}
	if fault == nil {
		next.ServeHTTP(w, r)
		return
	}
	if fault.After {
		next.ServeHTTP(httptest.NewRecorder(), r)
	}
	if fault.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), fault.Header)
	w.WriteHeader(fault.Status)
	_, _ = io.WriteString(w, fault.Body)
}

func authorized(r *http.Request) bool { return r.Header.Get("Authorization") == "Bot "+Token }

func read(r *http.Request) (c call) {
	form, err := r.MultipartReader()
	if err != nil {
		c.body, _ = io.ReadAll(r.Body)
		return c
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return c
		}
		data, _ := io.ReadAll(part)
		if part.FormName() == "payload_json" {
			c.body = data
		} else {
			c.files = append(c.files, File{Name: part.FileName(), Type: part.Header.Get("Content-Type"), Data: data})
		}
	}
}

func (s *Server) serve(e endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := r.Context().Value(callKey{}).(call)
		c.Request = r
		status, body := http.StatusOK, []byte(nil)
		s.with(func() {
			reply, refused := any(nil), &refusal{http.StatusUnauthorized, 0, "401: Unauthorized"}
			if authorized(r) || r.PathValue("token") != "" || strings.HasSuffix(r.Pattern, "/gateway") {
				reply, refused = e(c)
			}
			switch {
			case refused != nil:
				if refused.code != codeFiltered {
					s.refusals = append(s.refusals, r.Method+" "+r.URL.Path+": "+refused.message)
				}
				status, body = refused.status, encode(object{"code": refused.code, "message": refused.message})
			case reply == nil:
				status = http.StatusNoContent
			default:
				body = encode(reply)
			}
		})
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}
}

func (s *Server) inChannel(e func(call, *channel) (any, *refusal)) endpoint {
	return func(c call) (any, *refusal) {
		if ch := s.channel(c.PathValue("channel")); ch != nil {
			return e(c, ch)
		}
		return nil, unknown(10003, "Channel")
	}
}

// openDM stands for a user who takes no direct messages, unless a test has opened their chat.
func (s *Server) openDM(c call) (any, *refusal) {
	var p struct {
		Recipient string `json:"recipient_id"`
	}
	if json.Unmarshal(c.body, &p) != nil || p.Recipient == "" {
		return nil, invalid("recipient_id")
	}
	if ch := s.channel("9" + p.Recipient); ch != nil {
		return ch.wire(), nil
	}
	return nil, &refusal{http.StatusForbidden, 50007, "Cannot send messages to this user"}
}

func (s *Server) application(call) (any, *refusal) {
	app := object{"id": BotID, "name": BotName, "flags": 1 << 19, "approximate_guild_count": 1}
	if s.settings.NoContentIntent {
		app["flags"] = 0
	}
	return app, nil
}

// A SlashCommand is a command as it was registered.
type SlashCommand struct {
	Name, Description string
	Options           []struct {
		Name, Description      string
		Type                   int
		Required, Autocomplete bool
	}
}

func (s *Server) register(c call) (any, *refusal) {
	var commands []SlashCommand
	if err := json.Unmarshal(c.body, &commands); err != nil || len(commands) > 100 {
		return nil, invalid("want a list of at most 100 commands")
	}
	name := regexp.MustCompile(`^[-_\p{Ll}\p{Lo}\p{N}]{1,32}$`)
	for i, command := range commands {
		ok := name.MatchString(command.Name) && within(command.Description, 1, 100) &&
			!slices.ContainsFunc(commands[:i], func(other SlashCommand) bool { return other.Name == command.Name })
		for _, o := range command.Options {
			ok = ok && name.MatchString(o.Name) && within(o.Description, 1, 100)
		}
		if !ok {
			return nil, invalid("command %q", command.Name)
		}
	}
	s.commands = commands
	return json.RawMessage(c.body), nil
}

func within(s string, least, most int) bool {
	n := utf8.RuneCountInString(s)
	return least <= n && n <= most
}

func number(s string) uint64 {
	n, _ := strconv.ParseUint(s, 10, 64)
	return n
}

// history returns the oldest messages after an id, newest first.
func (s *Server) history(c call, ch *channel) (any, *refusal) {
	query, limit := c.URL.Query(), uint64(50)
	if query.Has("limit") {
		limit = number(query.Get("limit"))
	}
	if limit < 1 || limit > 100 {
		return nil, invalid("limit")
	}
	page := []object{}
	for _, m := range ch.messages {
		if !m.Ephemeral && number(m.ID) > number(query.Get("after")) && len(page) < int(limit) {
			page = append(page, s.wire(ch, m))
		}
	}
	slices.Reverse(page)
	return page, nil
}

func (s *Server) startThread(c call, ch *channel) (any, *refusal) {
	var p struct{ Name string }
	id := c.PathValue("message")
	switch m := ch.message(id); {
	case json.Unmarshal(c.body, &p) != nil || !within(strings.TrimSpace(p.Name), 1, 100):
		return nil, invalid("name")
	case ch.kind != textChannel:
		return nil, &refusal{http.StatusBadRequest, 50024, "Cannot execute action on this channel type"}
	case s.settings.NoThreads:
		return nil, &refusal{http.StatusForbidden, 50013, "Missing Permissions"}
	case m == nil || m.Ephemeral:
		return nil, unknown(10008, "Message")
	case s.channel(id) != nil:
		return nil, &refusal{http.StatusBadRequest, 160004, "A thread has already been created for this message"}
	}
	return s.addThread(ch, id, BotID, p.Name).wire(), nil
}

func addMember(c call, ch *channel) (any, *refusal) {
	if ch.kind != publicThread {
		return nil, &refusal{http.StatusBadRequest, 50024, "Cannot execute action on this channel type"}
	}
	ch.members = append(ch.members, c.PathValue("user"))
	return nil, nil
}

func (s *Server) addThread(parent *channel, id, owner, name string) *channel {
	thread := &channel{id: id, kind: publicThread, parent: parent.id, owner: owner, name: name}
	s.channels = append(s.channels, thread)
	s.dispatch("THREAD_CREATE", thread.wire())
	s.announce("MESSAGE_UPDATE", parent, parent.message(id)) // it now has a thread, but was not edited
	return thread
}

// serveFile is the CDN, whose links expire.
func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	var data []byte
	found := false
	s.with(func() {
		data, found = s.files[r.PathValue("id")]
		if r.Header.Get("Authorization") != "" {
			s.refusals = append(s.refusals, "the token was sent to the CDN")
		}
	})
	if !found || int64(number(r.URL.Query().Get("ex"))) < time.Now().Unix() {
		http.Error(w, "This content is no longer available.", http.StatusNotFound)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}
