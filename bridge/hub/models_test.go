package hub_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
)

// models is one provider, "acme", whose models all follow the same scripts.
type models struct {
	t *testing.T

	mu       sync.Mutex
	list     []providers.Info
	scripts  map[string][]turn
	requests []providers.Request
}

// A turn is one reply of a script.
type turn func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error)

func newModels(t *testing.T) *models {
	return &models{t: t, scripts: map[string][]turn{}, list: []providers.Info{
		{Name: "acme/large", Window: 200_000, Tools: true, Vision: true, Reasons: true, Listed: true, Price: &providers.Price{Input: 3, Output: 15}},
		{Name: "acme/blind", Window: 32_000, Tools: true, Listed: true},
	}}
}

// script gives the replies to a user's message that ends in cue. Past its end,
// and without one, the model says "echo: " and the last message. Which turn
// comes next follows from the request, so a script outlives a restart.
func (m *models) script(cue string, turns ...turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[cue] = turns
}

func (m *models) next(req providers.Request) turn {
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
	return answer("echo: " + strings.ReplaceAll(last[max(len(last)-200, 0):], "<", ""))
}

func (m *models) Stream(ctx context.Context, req providers.Request, emit func(providers.Event)) (providers.Reply, error) {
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

func (m *models) Open(_ context.Context, name string) (providers.Model, providers.Info, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.list, func(info providers.Info) bool { return info.Name == name }); i >= 0 {
		return m, m.list[i], nil
	}
	return nil, providers.Info{}, errors.New("no such model")
}

func (*models) Providers(context.Context) []string { return []string{"acme"} }

func (m *models) Models(context.Context, string) ([]providers.Info, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.list), nil
}

func (m *models) relist(change func([]providers.Info) []providers.Info) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.list = change(m.list)
}

// Transcriber is that of a hosted provider, which a model without a price lacks.
func (m *models) Transcriber(ctx context.Context, named, chatModel string) (providers.Info, error) {
	_, info, err := m.Open(ctx, chatModel)
	if named == "" && info.Local() {
		err = errors.New("set SAYSO_TRANSCRIBE_MODEL")
	}
	return providers.Info{Name: "acme/ear", Unpriced: true}, err
}

func (*models) Transcribe(ctx context.Context, _, _ string, recording io.Reader, _ int64) (string, error) {
	audio, err := io.ReadAll(recording)
	if string(audio) == "OggSendless" {
		<-ctx.Done()
		return "", ctx.Err()
	}
	return strings.TrimPrefix(string(audio), "OggS"), err
}

func (m *models) asked() []providers.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *models) lastRequest() providers.Request {
	all := m.asked()
	return all[len(all)-1]
}

// heard is all the text of the newest request.
func (m *models) heard() string {
	req := m.lastRequest()
	text := req.System
	for _, message := range req.Messages {
		text += "\n" + message.Text
	}
	return text
}

func answer(text string) turn {
	return func(context.Context, func(providers.Event)) (providers.Reply, error) {
		return providers.Reply{Text: text}, nil
	}
}

// calls takes a tool's name and its JSON arguments, for each call.
func calls(pairs ...string) turn {
	return func(context.Context, func(providers.Event)) (reply providers.Reply, _ error) {
		for pair := range slices.Chunk(pairs, 2) {
			reply.Calls = append(reply.Calls, providers.Call{ID: fmt.Sprint("call", len(reply.Calls)), Name: pair[0], Arguments: pair[1]})
		}
		return reply, nil
	}
}

func pay() turn { return calls("pay", "{}") }

func write(path, content string) turn {
	arguments, _ := json.Marshal(map[string]string{"path": path, "content": content})
	return calls("write_file", string(arguments))
}

func failure(kind providers.Kind) turn {
	return func(context.Context, func(providers.Event)) (providers.Reply, error) {
		return providers.Reply{}, &providers.Error{Kind: kind, Message: "no luck"}
	}
}

func slow(d time.Duration, then turn) turn {
	return func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
		if err := wait.Sleep(ctx, d); err != nil {
			return providers.Reply{}, err
		}
		return then(ctx, emit)
	}
}

// streamed writes a word a second.
func streamed(text string) turn {
	return func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
		for _, word := range strings.SplitAfter(text, " ") {
			emit(providers.Event{Kind: providers.TextChunk, Text: word})
			if err := wait.Sleep(ctx, time.Second); err != nil {
				return providers.Reply{}, err
			}
		}
		return providers.Reply{Text: text}, nil
	}
}
