package directory

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync/atomic"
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
		l, previous, mine := d.join(name, !at.hosted())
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
	l = d.opened[name]
	if l != nil {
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

// look carries out a lookup. Previous is the model that the last one found, if any.
func (d *Directory) look(ctx context.Context, l *lookup, previous *guarded, at *site, id string) {
	defer close(l.done)
	l.abandoned = true // This stays if the caller leaves, so that another one looks again.
	limit, fresh := lookupTime, hostedFresh
	if at.Local {
		limit = listTime
	}
	if !at.hosted() {
		fresh = localFresh
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if at.hosted() {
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
	l.model, l.expires = at.model(e, at.complete(spec)), time.Now().Add(fresh)
	if previous != nil && previous.endpoint.URL == e.URL && reflect.DeepEqual(previous.spec, l.model.spec) {
		l.model = previous // It knows which features its server has refused.
	}
	if err != nil {
		d.log.Debug("the provider's listing of models failed", "provider", at.Name, "error", err)
		l.model, l.expires = cmp.Or(previous, l.model), time.Now().Add(min(guessFresh, fresh))
	}
}

// describe asks whichever source knows the model. For a hosted one, it returns a guess even with an error.
func (d *Directory) describe(ctx context.Context, at *site, id string) (*wire.Endpoint, wire.Spec, error) {
	e := &at.Endpoint
	switch {
	case at.Protocol == table.OllamaChat:
		spec, err := at.ollama.Describe(ctx, id)
		return e, spec, err
	case at.Local:
		e = locate(ctx, at)
		spec, err := describeLlama(ctx, e, id, true)
		return e, spec, err
	case at.models[id].Context > 0:
		return e, guess(at.Name + "/" + id), nil // the providers file says all that is needed
	}
	if m, ok := d.catalog.Lookup(at.Name, id); ok {
		return e, catalogued(m), nil
	}
	listed, err := list(ctx, e)
	i := slices.IndexFunc(listed, named(at.Name+"/"+id))
	switch {
	case i < 0:
		return e, guess(at.Name + "/" + id), err
	case at.Moved && at.Protocol != table.Messages && listed[i].Window == providers.GuessedWindow:
		return e, describeServed(ctx, e, listed[i]), nil
	}
	return e, listed[i], nil
}

// complete adds to what a source says of a model: the providers file, and what follows from its family.
func (at *site) complete(s wire.Spec) wire.Spec {
	if m, ok := at.models[s.ID()]; ok {
		s = m.apply(s)
	}
	s.Unpriced = s.Price == nil && at.charges(s)
	if !at.Moved {
		s.CacheLife = at.CacheLife
	}
	switch {
	case at.Local:
	case s.Is("claude"):
		s.CacheLife, s.Price = 5*time.Minute, withWritePrice(s.Price)
	case s.CachesAtBreakpoints():
		s.CacheLife, s.Price = 30*time.Minute, withWritePrice(s.Price)
	}
	return s
}

// withWritePrice corrects the price of models that charge a quarter more to
// write their cache, which some sources leave out.
func withWritePrice(price *providers.Price) *providers.Price {
	if price == nil || price.CacheWrite != price.Input {
		return price
	}
	p := *price
	p.CacheWrite, p.Tiers = 1.25*p.Input, slices.Clone(p.Tiers)
	for i := range p.Tiers {
		p.Tiers[i].Price = *withWritePrice(&p.Tiers[i].Price)
	}
	return &p
}

// guess describes a model that no source knows. It assumes tools, without which Sayso is
// of little use. It assumes sight only by the name, since a picture that is refused costs a call.
func guess(name string) wire.Spec {
	s := wire.Spec{Info: providers.Info{Name: name, Window: providers.GuessedWindow, Tools: true}}
	s.Vision = s.Is("claude", "gemini", "gpt-4o", "gpt-4.1", "gpt-5", "gpt-6", "-vl", "vision", "llava", "pixtral")
	return s
}

func (at *site) model(e *wire.Endpoint, spec wire.Spec) *guarded {
	g := &guarded{endpoint: e, spec: spec}
	spec.SkipsOpeningTag = new(atomic.Bool)
	// The templates of these families write the opening tag into the prompt.
	spec.SkipsOpeningTag.Store(spec.Template == "" && spec.Is("deepseek-r1", "qwq", "-thinking"))
	switch {
	case e.Protocol == table.OllamaChat:
		g.adapter = at.ollama.Model(spec)
	case e.Protocol == table.Messages:
		g.adapter = anthropic.New(e, spec)
	case e.Protocol == table.ChatCompletions:
		g.adapter = openai.NewChat(e, spec)
	case !at.chatFirst:
		g.adapter = openai.NewResponses(e, spec)
	default:
		chat, responses := openai.NewChat(e, spec), openai.NewResponses(e, spec)
		g.adapter = wire.Negotiate(wire.ChatCompletions, func(f wire.Features) providers.Model {
			if f.Has(wire.ChatCompletions) {
				return chat
			}
			return responses
		})
	}
	return g
}
