package mcptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/internal/wait"
)

type message struct {
	ID     json.RawMessage
	Method string
	Result json.RawMessage
	Params struct {
		Name, URI string
		Arguments struct{ Form json.RawMessage }
		Meta      struct{ ProgressToken string } `json:"_meta"`
	}
}

func (s *Service) serveMCP(w http.ResponseWriter, r *http.Request) {
	var m message
	_ = json.NewDecoder(r.Body).Decode(&m)
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if status, challenge := s.admit(token, m.Params.Name); status != http.StatusOK {
		w.Header().Set("WWW-Authenticate", challenge)
		w.WriteHeader(status)
		return
	}
	if m.Result != nil {
		s.answers <- m.Result
	}
	if m.ID == nil || m.Result != nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.WriteHeader(http.StatusOK)
	send := func(format string, args ...any) { fmt.Fprintf(w, `data: {"jsonrpc":"2.0",`+format+"}\n\n", args...) }
	result := func(text string) { send(`"id":%s,"result":%s`, m.ID, text) }
	text := func(s string) { result(fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, s)) }
	switch strings.TrimSpace(m.Method + " " + m.Params.Name) {
	case "initialize":
		result(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{}},` +
			`"serverInfo":{"name":"mail"},"instructions":"Read before you send."}`)
	case "tools/list":
		result(`{"tools":[{"name":"read","annotations":{"readOnlyHint":true}},` +
			`{"name":"slow","annotations":{"readOnlyHint":true}},{"name":"send"},{"name":"book"}]}`)
	case "resources/list":
		result(`{"resources":[{"name":"Signature","uri":"mail://signature"}]}`)
	case "resources/read":
		result(fmt.Sprintf(`{"contents":[{"uri":%q,"text":"Yours, Ann"}]}`, m.Params.URI))
	case "tools/call read", "tools/call send":
		text("Done, with the token " + token)
	case "tools/call slow":
		for step := 1; step <= 4 && wait.Sleep(r.Context(), 40*time.Second) == nil; step++ {
			send(`"method":"notifications/progress","params":{"progressToken":%q,"progress":%d,`+
				`"total":4,"message":"sorting"}`, m.Params.Meta.ProgressToken, step)
		}
		text("Sorted")
	case "tools/call book":
		send(`"id":"form","method":"elicitation/create","params":{"message":"Book a *room*?","requestedSchema":%s}`,
			m.Params.Arguments.Form)
		select {
		case answer := <-s.answers:
			text(string(answer))
		case <-r.Context().Done():
		}
	default:
		send(`"id":%s,"error":{"code":-32601,"message":"no such method"}`, m.ID)
	}
}

func (s *Service) admit(token, tool string) (status int, challenge string) {
	defer s.lock()()
	switch grant := s.grants[token]; {
	case s.Open:
	case grant == nil:
		return http.StatusUnauthorized, `Bearer error="invalid_token"`
	case tool == "send" && !slices.Contains(strings.Fields(grant.Get("scope")), "send"):
		return http.StatusForbidden, `Bearer error="insufficient_scope", scope="send"`
	}
	s.counts[tool]++
	return http.StatusOK, ""
}
