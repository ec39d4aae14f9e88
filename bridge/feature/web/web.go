// Package web sets up the tools that fetch pages, search and make requests.
package web

import (
	"cmp"
	"context"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/internal/doctor"
	"github.com/sayso/sayso/internal/setting"
	"github.com/sayso/sayso/tools/web"
)

type feature struct{ config web.Config }

// Feature returns the feature.
func Feature() hub.Feature {
	f := new(feature)
	return hub.Feature{Open: f.open, Settings: []setting.Setting{
		setting.Of("SAYSO_WEB_ALLOWED_HOSTS", &f.config.AllowedHosts, setting.Hosts()),
		setting.Of("BRAVE_API_KEY", &f.config.BraveKey, setting.Key()),
		setting.Of("TAVILY_API_KEY", &f.config.TavilyKey, setting.Key()),
		setting.Of("SEARXNG_URL", &f.config.SearxngURL, setting.BaseURL()),
	}}
}

func (f *feature) open(core *hub.Core) hub.Parts {
	f.config.Proxy, f.config.CacheDir, f.config.Secrets = core.Proxy, core.Writable("cache"), core.NamedSecrets
	return hub.Parts{
		Tools:  web.Tools(f.config),
		Agent:  func(c *agent.Config) { c.Fees, c.Hosts = web.Fees(f.config), f.config.AllowedHosts },
		Doctor: f.doctor,
	}
}

func (f *feature) doctor(_ context.Context, r *doctor.Report) {
	if cmp.Or(f.config.BraveKey, f.config.TavilyKey, f.config.SearxngURL) == "" {
		r.Warn("Web search", "off; set BRAVE_API_KEY, TAVILY_API_KEY or SEARXNG_URL")
	}
}
