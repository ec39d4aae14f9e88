package model

import (
	"slices"
	"strings"

	"github.com/sayso/sayso/providers"
)

// Asked returns all requests so far, oldest first.
func (m *Provider) Asked() []providers.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// LastRequest returns the newest request.
func (m *Provider) LastRequest() providers.Request {
	all := m.Asked()
	return all[len(all)-1]
}

// RequestFor returns the newest request whose last user's message ends in cue.
func (m *Provider) RequestFor(cue string) (found providers.Request) {
	m.t.Helper()
	for _, req := range m.Asked() {
		var last string
		for _, message := range req.Messages {
			if message.Role == providers.User {
				last = message.Text
			}
		}
		if strings.HasSuffix(last, cue) {
			found = req
		}
	}
	if found.Messages == nil {
		m.t.Fatalf("the model was never asked %q", cue)
	}
	return found
}

// Heard is all the text of the newest request.
func (m *Provider) Heard() string { return Prompt(m.LastRequest()) }

// Prompt is all the text of a request.
func Prompt(req providers.Request) string {
	texts := []string{req.System}
	for _, m := range req.Messages {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, "\n")
}
