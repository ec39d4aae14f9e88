package directory

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

// Default picks a model: that of the first hosted provider that is set up,
// else the first of the providers file, else the best of a local server.
func (d *Directory) Default(ctx context.Context) (string, error) {
	keyed := slices.ContainsFunc(d.sites, func(at *site) bool { return at.hosted() && at.hasCredentials() })
	for _, at := range d.sites {
		// ANTHROPIC_BASE_URL alone is often set for another program, which signs in by itself.
		stray := at.Protocol == table.Messages && !at.hasCredentials() && keyed
		if at.set && at.hosted() && !stray {
			return d.hostedDefault(ctx, at), nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	rows := len(table.Rows())
	for _, at := range slices.Concat(d.sites[rows:], d.sites[:rows]) {
		if at.Protocol == table.OllamaChat && len(at.models) == 0 {
			if _, best, _ := at.ollama.List(ctx); best != "" {
				return best, nil
			}
		} else if at.set {
			if models, _ := d.Models(ctx, at.Name); len(models) > 0 {
				return models[0].Name, nil
			}
		}
	}
	return "", errors.New("no model is set up\n" +
		"Set a key, such as ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY " +
		"(sayso init asks for one),\n" +
		"or start Ollama with a model that has tools (ollama pull qwen3). SAYSO_MODEL=provider/model picks the model")
}

// hostedDefault keeps the table's model for as long as it is offered, so that
// no bill changes just because a newer one has come out.
func (d *Directory) hostedDefault(ctx context.Context, at *site) string {
	name := at.Name + "/" + at.Default
	offered := slices.DeleteFunc(newestChatModels(d.offered(ctx, at)), func(s wire.Spec) bool { return !s.Tools })
	if len(offered) == 0 || slices.ContainsFunc(offered, named(name)) {
		return name
	}
	other := successor(at.Families, offered)
	d.log.Info("the usual default model is not offered, so another is used; SAYSO_MODEL picks one",
		"usual", name, "model", other)
	return other
}

// offered lists a provider's models that are not deprecated. At another address, the server's word comes first.
func (d *Directory) offered(ctx context.Context, at *site) []wire.Spec {
	d.catalog.Prime(ctx)
	known := d.known(at)
	if !at.Moved {
		return known
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	listed, err := list(ctx, &at.Endpoint)
	if err != nil {
		return known
	}
	return slices.DeleteFunc(listed, func(s wire.Spec) bool {
		_, catalogued := d.catalog.Lookup(at.Name, s.ID())
		return catalogued && !slices.ContainsFunc(known, named(s.Name))
	})
}

// successor picks from models, which are newest first. It takes the newest of
// the default's own family, or else the cheapest of the newest few.
func successor(families []string, models []wire.Spec) string {
	for _, family := range families {
		i := slices.IndexFunc(models, func(s wire.Spec) bool {
			return s.Is(family) &&
				!s.Is("preview", "-exp", "lite", "fast", "highspeed", "free", "live", "audio", "code")
		})
		if i >= 0 {
			return models[i].Name
		}
	}
	const few = 5
	priced := slices.DeleteFunc(slices.Clone(models), func(s wire.Spec) bool {
		return s.Price == nil || s.Price.Output == 0
	})
	if len(priced) == 0 {
		return models[0].Name
	}
	byPrice := func(a, b wire.Spec) int { return cmp.Compare(a.Price.Output, b.Price.Output) }
	return slices.MinFunc(priced[:min(few, len(priced))], byPrice).Name
}
