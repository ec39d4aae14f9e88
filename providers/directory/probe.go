package directory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
)

const (
	probeTime = 30 * time.Second
	// probeTokens is the smallest output limit that every provider takes.
	probeTokens = 16
)

// Probe checks that the key is accepted and the model exists. It asks for the
// provider's listing, which is free, and only if that proves nothing makes a
// call of a few tokens.
func (d *Directory) Probe(ctx context.Context, name string) error {
	at, id, err := d.find(name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	if err = d.probe(ctx, at, id); err == nil {
		return nil
	}
	failure, ok := errors.AsType[*providers.Error](err)
	switch {
	case !ok:
		return fmt.Errorf("%s did not answer (%w); check %s", at.Name, err, at.URLVariable)
	case failure.Kind == providers.Auth:
		return fmt.Errorf("%s refused the key (%w); change %s", at.Name, err, at.KeyVariable)
	case failure.Kind == providers.Quota, failure.Kind == providers.RateLimit:
		return fmt.Errorf("%s takes no calls now (%w); check the account behind %s", at.Name, err, at.KeyVariable)
	case failure.Kind == providers.Overload, failure.Setting != "":
		return fmt.Errorf("%s does not answer as it should (%w); check that it is up, and %s",
			at.Name, err, at.URLVariable)
	}
	return fmt.Errorf("%s does not serve %s (%w); name another model in SAYSO_MODEL, or wherever this one is set",
		at.Name, id, err)
}

func (d *Directory) probe(ctx context.Context, at *site, id string) error {
	e, spec := &at.Endpoint, guess(at.Name+"/"+id)
	if at.Local {
		var err error
		if e, spec, err = d.describe(ctx, at, id); err != nil || spec.Listed {
			return err
		}
	}
	if !at.Has(table.PublicListing) {
		// A failure proves nothing either: some keys may call models but not list them.
		if listed, _ := list(ctx, e); slices.ContainsFunc(listed, named(spec.Name)) {
			return nil
		}
	}
	spec.MaxOutput = probeTokens
	request := providers.Request{Messages: []providers.Message{{Role: providers.User, Text: "Say OK."}}}
	_, err := at.model(e, spec).Stream(ctx, request, nil)
	return err
}
