package directory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/anthropic"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
	"github.com/sayso/sayso/providers/openai"
)

const (
	// lookupTime is the most that the catalog and a listing together delay a reply.
	lookupTime = 1900 * time.Millisecond
	// What was found out is used for this long. A local server may be restarted with other settings.
	hostedFresh = time.Hour
	guessFresh  = 10 * time.Minute
	localFresh  = time.Minute
	mostOpened  = 256
)

// A lookup is the one search for a model that all its callers share. Its other
// fields may be read once done is closed.
type lookup struct {
	done      chan struct{}
	model     *guarded
	err       error
	abandoned bool // its caller left before the end
	expires   time.Time
	catalog   int64 // the version that it saw
}

// Open returns a model and what is known of it. The model makes one attempt
// for each call. If a local server cannot be asked, or lacks the model, the
// error is a *providers.Error, as from a call.
func (d *Directory) Open(ctx context.Context, name string) (providers.Model, providers.Info, error) {
	at, id, err := d.find(name)
	if err != nil {
		return nil, providers.Info{}, err
	}
	for ctx.Err() == nil {
		l, previous, mine := d.join(name, at.Local)
		if mine {
			d.look(ctx, l, previous, at, id)
		}
		select {
		case <-ctx.Done():
		case <-l.done:
			if l.model != nil {
				return l.model, l.model.spec.Info, nil
			} else if !l.abandoned {
				return nil, providers.Info{}, l.err
			}
		}
	}
	return nil, providers.Info{}, ctx.Err()
}

// join returns the lookup of name that is fresh or under way, or a new one that the caller must carry out.
func (d *Directory) join(name string, local bool) (l *lookup, previous *guarded, mine bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if l = d.opened[name]; l != nil {
		select {
		case <-l.done:
			if time.Now().Before(l.expires) && (local || l.catalog == d.catalog.Version()) {
				return l, nil, false
			}
			previous = l.model
		default:
			return l, nil, false
		}
	}
	if len(d.opened) >= mostOpened {
		clear(d.opened)
	}
	l = &lookup{done: make(chan struct{})}
	d.opened[name] = l
	return l, previous, true
}

func (d *Directory) look(ctx context.Context, l *lookup, previous *guarded, at *site, id string) {
	defer close(l.done)
	l.abandoned = true // until it has come to an end
	limit, fresh := lookupTime, hostedFresh
	if at.Local {
		limit, fresh = listTime, localFresh
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if !at.Local {
		d.catalog.Wait(limited)
	}
	l.catalog = d.catalog.Version()
	e, spec, err := d.describe(limited, at, id)
	if ctx.Err() != nil {
		return
	}
	l.abandoned = false
	if at.Local && err != nil {
		l.err = err
		return
	}
	l.model, l.expires = d.model(e, spec), time.Now().Add(fresh)
	if err != nil {
		d.log.Debug("the provider's listing of models failed", "provider", at.Name, "error", err)
		l.model, l.expires = cmp.Or(previous, l.model), time.Now().Add(guessFresh)
	}
}

// describe asks whichever source knows the model. For a hosted one, it returns a guess even with an error.
func (d *Directory) describe(ctx context.Context, at *site, id string) (*wire.Endpoint, wire.Spec, error) {
	e := &at.Endpoint
	switch {
	case at.Protocol == table.OllamaChat:
		spec, err := d.ollama.Describe(ctx, id)
		return e, spec, err
	case at.Local:
		e = locate(ctx, at)
		spec, err := describeLlama(ctx, e, id, true)
		return e, spec, err
	}
	if m, ok := d.catalog.Lookup(at.Name, id); ok {
		return e, catalogued(m), nil
	}
	listed, err := list(ctx, e)
	if i := slices.IndexFunc(listed, named(at.Name+"/"+id)); i >= 0 {
		return e, listed[i], nil
	}
	return e, guess(at.Name + "/" + id), err
}

// guess assumes tools, without which Sayso is of little use. It assumes sight
// only by the name, since a picture that is refused spoils its conversation.
func guess(name string) wire.Spec {
	s := wire.Spec{Info: providers.Info{Name: name, Window: providers.GuessedWindow, Tools: true}}
	s.Vision = s.Is("claude", "gemini", "gpt-4o", "gpt-4.1", "gpt-5", "gpt-6", "-vl", "vision", "llava", "pixtral")
	return s
}

func (d *Directory) model(e *wire.Endpoint, spec wire.Spec) *guarded {
	g := &guarded{endpoint: e, spec: spec}
	switch {
	case e.Protocol == table.OllamaChat:
		g.adapter = d.ollama.Model(spec)
	case e.Protocol == table.Messages:
		g.adapter = anthropic.New(e, spec)
	case e.Protocol == table.ChatCompletions || d.openAIAPI == "chat":
		g.adapter = openai.NewChat(e, spec)
	case !e.Moved || d.openAIAPI == "responses":
		g.adapter = openai.NewResponses(e, spec)
	default: // any compatible server, or a proxy in front of OpenAI itself
		g.adapter = wire.Either(openai.NewChat(e, spec), openai.NewResponses(e, spec), "function tools with reasoning_effort", "v1/responses")
	}
	return g
}
