// Package model is a scripted model for tests: a Provider, and the turns that its scripts are made of.
package model

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sayso/sayso/providers"
)

// A Provider is "acme", whose models all follow the same scripts.
type Provider struct {
	t *testing.T

	mu       sync.Mutex
	list     []providers.Info
	scripts  map[string][]Turn
	requests []providers.Request
	hanging  string
}

// New returns a provider with two models: acme/large, and acme/blind, which is local and sees no pictures.
func New(t *testing.T) *Provider {
	return &Provider{t: t, scripts: map[string][]Turn{}, list: []providers.Info{
		{Name: "acme/large", Window: 200_000, Tools: true, Vision: true, Reasons: true, Listed: true,
			Price: &providers.Price{Input: 3, Output: 15}},
		{Name: "acme/blind", Window: 32_000, Tools: true, Listed: true},
	}}
}

// Script gives the replies to a user's message that ends in cue. Past its end,
// and without one, the model says "echo: " and the last message. Which turn
// comes next follows from the request, so a script outlives a restart.
func (m *Provider) Script(cue string, turns ...Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[cue] = turns
}

func (m *Provider) next(req providers.Request) Turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	req.Messages = slices.Clone(req.Messages)
	for i, message := range req.Messages { // scripts need not know that each message ends with its time
		if strings.HasSuffix(message.Text, "]") {
			req.Messages[i].Text, _, _ = strings.Cut(message.Text, "\n\n[Sent ")
		}
	}
	m.requests = append(m.requests, req)
	played, asked := 0, ""
	for _, message := range req.Messages {
		switch message.Role {
		case providers.User:
			played, asked = 0, message.Text
		case providers.Assistant:
			played++
		}
	}
	for cue, turns := range m.scripts {
		if strings.HasSuffix(asked, cue) && played < len(turns) {
			return turns[played]
		}
	}
	last := req.Messages[len(req.Messages)-1].Text
	if strings.HasPrefix(last, "[Since the last message:]") {
		_, last, _ = strings.Cut(last, "\n\n")
	}
	return Says("echo: " + strings.ReplaceAll(last[max(len(last)-200, 0):], "<", ""))
}

// Stream plays the next turn, and fails the test on a history that a real provider would refuse.
func (m *Provider) Stream(
	ctx context.Context, req providers.Request, emit func(providers.Event),
) (providers.Reply, error) {
	open := 0
	for _, message := range req.Messages {
		if message.Role == providers.Tool {
			open--
		} else if open != 0 {
			break
		}
		open += len(message.Calls)
	}
	if open != 0 {
		m.t.Errorf("calls and results do not pair up: %+v", req.Messages)
	}
	reply, err := m.next(req)(ctx, emit)
	if err == nil {
		reply.Usage = providers.Usage{Input: 1000, Output: 100}
	}
	return reply, err
}

// Hang makes the provider never say whether it has a model of this name.
func (m *Provider) Hang(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hanging = name
}

// Open returns a listed model.
func (m *Provider) Open(ctx context.Context, name string) (providers.Model, providers.Info, error) {
	m.mu.Lock()
	if name != "" && name == m.hanging {
		m.mu.Unlock()
		<-ctx.Done()
		return nil, providers.Info{}, ctx.Err()
	}
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.list, func(info providers.Info) bool { return info.Name == name }); i >= 0 {
		return m, m.list[i], nil
	}
	return nil, providers.Info{}, errors.New("no such model")
}

// Providers lists the one provider.
func (*Provider) Providers(context.Context) []string { return []string{"acme"} }

// Models lists its models.
func (m *Provider) Models(context.Context, string) ([]providers.Info, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.list), nil
}

// Relist changes the list of models.
func (m *Provider) Relist(change func([]providers.Info) []providers.Info) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.list = change(m.list)
}

// Transcriber is that of a hosted provider, which a model without a price lacks.
func (m *Provider) Transcriber(ctx context.Context, named, chatModel string) (providers.Info, error) {
	_, info, err := m.Open(ctx, chatModel)
	if named == "" && info.Local() {
		err = errors.New("set SAYSO_TRANSCRIBE_MODEL")
	}
	return providers.Info{Name: "acme/ear", Unpriced: true}, err
}

// Transcribe hears the text that follows "OggS" in a recording. It never finishes with "OggSendless".
func (*Provider) Transcribe(ctx context.Context, _, _ string, recording io.Reader, _ int64) (string, error) {
	audio, err := io.ReadAll(recording)
	if string(audio) == "OggSendless" {
		<-ctx.Done()
		return "", ctx.Err()
	}
	return strings.TrimPrefix(string(audio), "OggS"), err
}
