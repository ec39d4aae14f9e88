package agent_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sayso/sayso/providers"
)

// A move is a model's behaviour in one call.
type move func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error)

type scripted struct {
	*world
	name string
}

// Stream refuses, as providers do, a history whose calls and results do not pair.
func (m scripted) Stream(
	ctx context.Context, req providers.Request, emit func(providers.Event),
) (providers.Reply, error) {
	if err := cmp.Or(ctx.Err(), check(req.Messages)); err != nil {
		if ctx.Err() == nil {
			m.Errorf("invalid history: %v", err)
		}
		return providers.Reply{}, err
	}
	return m.next(req)(ctx, emit)
}

func (m scripted) next(req providers.Request) move {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := request{req, m.name, time.Now(), m.summaries}
	if !strings.HasPrefix(req.CacheKey, m.assignment.Conversation+"/") && req.CacheKey != m.assignment.Conversation {
		m.asides = append(m.asides, seen)
		return m.helper
	}
	m.requests = append(m.requests, seen)
	script := &m.script
	for brief, own := range m.briefs {
		if strings.Contains(req.Messages[0].Text, brief) {
			script = own
		}
	}
	if len(*script) == 0 {
		return say("Done.")
	}
	next := (*script)[0]
	*script = (*script)[1:]
	return next
}

func check(messages []providers.Message) error {
	if len(messages) == 0 || messages[0].Role != providers.User {
		return errors.New("no user begins it")
	}
	var open []providers.Call
	for i, m := range messages {
		switch {
		case m.Text == "" && len(m.Calls)+len(m.Images) == 0:
			return fmt.Errorf("message %d is empty", i)
		case m.Role == providers.Tool && len(open) > 0 && open[0].ID == m.CallID:
			open = open[1:]
		case m.Role == providers.Tool || len(open) > 0:
			return fmt.Errorf("message %d parts a call from its result", i)
		default:
			open = m.Calls
		}
	}
	if len(open) > 0 {
		return errors.New("the last call has no result")
	}
	return nil
}

func reply(r providers.Reply) move {
	return func(_ context.Context, emit func(providers.Event)) (providers.Reply, error) {
		emit(providers.Event{Text: r.Text})
		return r, nil
	}
}

func say(text string) move { return reply(providers.Reply{Text: text}) }

func refuse(kind providers.Kind) move { return fail(&providers.Error{Kind: kind, Message: "no"}) }

func fail(err error) move {
	return func(context.Context, func(providers.Event)) (providers.Reply, error) { return providers.Reply{}, err }
}

// use makes calls, each written as a name, a space and the arguments.
func use(calls ...string) move { return reply(providers.Reply{Calls: parse(calls...)}) }

func parse(calls ...string) (parsed []providers.Call) {
	for i, call := range calls {
		name, arguments, _ := strings.Cut(call, " ")
		parsed = append(parsed, providers.Call{ID: fmt.Sprint("call", i), Name: name, Arguments: arguments})
	}
	return parsed
}

// after does something while the model is being called.
func after(do func(), next move) move {
	return func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
		do()
		return next(ctx, emit)
	}
}

func times(n int, m move) []move { return slices.Repeat([]move{m}, n) }
