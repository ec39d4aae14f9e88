package hubtest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

// CITrigger is the arguments of create_trigger that most tests use.
const CITrigger = `{"name":"ci","prompt":"explain the build"}`

// NewTrigger has a trigger made and approved, and returns its address.
func (w *World) NewTrigger(arguments string) string {
	w.Helper()
	w.Script("make a trigger", model.Calls("create_trigger", arguments), model.Says("Made it."))
	w.Me.Tap(w.Me.Card("make a trigger"), "Approve")
	w.Me.Sees("Made it.")
	return HookAddress(w.Me.Sees("/hooks/"))
}

// HookAddress returns the trigger's address that a message holds.
func HookAddress(m Message) string {
	return regexp.MustCompile(`https://bot.example/hooks/\w+`).FindString(m.Text)
}

// Hook calls a trigger, with headers as names and values in turn, and returns the status.
func (w *World) Hook(address, payload string, headers ...string) int {
	return w.CallTrigger(address, strings.NewReader(payload), headers...).Code
}

// CallTrigger is Hook with a payload that is still to be read, and returns the whole response.
func (w *World) CallTrigger(address string, payload io.Reader, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, address, payload)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return w.Serve(request)
}
