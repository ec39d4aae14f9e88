package main

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/setting"
)

// platforms are chat services, each with the fields that its settings are read into.
type platforms []bridge.Connector

// newPlatforms is the one list of the chat services that sayso serve can run.
func newPlatforms() platforms {
	return platforms{
		telegram.Connector(),
		discord.Connector(),
	}
}

func (ps platforms) declared() (all []setting.Setting) {
	for _, p := range ps {
		all = append(append(all, p.Token), p.Settings...)
	}
	return all
}

// on returns those that have a token.
func (ps platforms) on() platforms {
	return slices.DeleteFunc(slices.Clone(ps), func(p bridge.Connector) bool { return p.Token.Text() == "" })
}

// join lists one thing about each platform, for a sentence.
func (ps platforms) join(conjunction string, word func(bridge.Connector) string) string {
	words := make([]string, len(ps))
	for i, p := range ps {
		words[i] = word(p)
	}
	return strings.Join(words, conjunction)
}

func (ps platforms) titles(conjunction string) string {
	return ps.join(conjunction, func(p bridge.Connector) string { return p.Title })
}

// tokenNames names the settings of which sayso serve needs one.
func (ps platforms) tokenNames() string {
	return ps.join(" or ", func(p bridge.Connector) string { return p.Token.Name })
}

// hasPlatform reports whether any platform has a token.
func (p plugins) hasPlatform() bool { return len(p.platforms.on()) > 0 }

func (a *app) connect(p bridge.Connector) bridge.Connection {
	return p.Connect(bridge.Network{Client: a.client, Proxy: a.Proxy(), Log: a.log})
}

// webhooks holds the platforms' handlers by their paths.
type webhooks map[string]http.Handler

// connectPlatforms makes each platform that has a token.
func (a *app) connectPlatforms() (links []hub.Link, hooks webhooks) {
	hooks = webhooks{}
	for _, p := range a.platforms.on() {
		c := a.connect(p)
		links = append(links, hub.Link{Platform: c.Platform, Owners: c.Owners, Places: c.Places})
		if c.Webhook != nil {
			hooks[c.WebhookPath] = c.Webhook
		}
	}
	return links, hooks
}

// before puts the webhooks in front of the other routes. They cannot be routes of a ServeMux,
// since the operator chooses their paths, which need not be valid patterns and may lie under /hooks/.
func (hooks webhooks) before(others http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hook := hooks[r.URL.Path]; hook != nil && r.Method == http.MethodPost {
			hook.ServeHTTP(w, r)
			return
		}
		others.ServeHTTP(w, r)
	})
}

func (a *app) checkPlatforms(ctx context.Context, r *doctor.Report) {
	for _, p := range a.platforms.on() {
		a.checkPlatform(ctx, r, p)
	}
	if !a.hasPlatform() {
		r.Warn("Platforms", "none; sayso serve needs "+a.platforms.tokenNames())
	}
}

// checkPlatform tries a platform's settings against its service, and reports whether they work.
func (a *app) checkPlatform(ctx context.Context, r *doctor.Report, p bridge.Connector) bool {
	ctx, cancel := context.WithTimeout(ctx, doctor.CheckTime)
	defer cancel()
	name, warnings, err := a.connect(p).Check(ctx)
	ok := r.Check(p.Title, err, "connected as "+name)
	for _, warning := range warnings {
		r.Warn(p.Title, warning)
	}
	return ok
}
