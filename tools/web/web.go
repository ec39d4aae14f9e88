// Package web holds the tools that reach the web: web_fetch, web_search and
// http_request. They refuse private addresses, and tell the gate where each call goes.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/reader"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

const longestURL = 8 << 10

// Config says what the web tools may reach.
type Config struct {
	// AllowedHosts may always be reached, even at a private address. An entry
	// is a name or an address, with or without a port; "*.example.com" covers subdomains.
	AllowedHosts []string
	// The first of these that is set serves web_search.
	BraveKey, TavilyKey, SearxngURL string
	// Proxy is as in http.Transport. Nil means none.
	Proxy func(*http.Request) (*url.URL, error)
	// Secrets are what http_request may fill in.
	Secrets []secret.Named
	// CacheDir is a folder for the PDF reader's compiled code. With none, PDFs are read more slowly.
	CacheDir string
}

// Tools returns the web tools. Without a search service, web_search is not among them.
func Tools(config Config) []tools.Tool {
	c := &client{
		allowed:   place.Hosts(config.AllowedHosts),
		proxy:     config.Proxy,
		lookup:    net.DefaultResolver.LookupNetIP,
		dial:      new(net.Dialer).DialContext,
		secrets:   config.Secrets,
		cacheDir:  config.CacheDir,
		downloads: make(chan struct{}, maxDownloads),
	}
	all := []tools.Tool{c.fetchTool()}
	if service, ok := chooseService(config); ok {
		all = append(all, c.searchTool(service))
	}
	return append(all, c.requestTool())
}

type fetchArgs struct {
	URL    string `json:"url"`
	Offset int    `json:"offset,omitempty"`
}

func (c *client) fetchTool() tools.Tool {
	return tools.Define(tools.Spec{
		Name:        "web_fetch",
		Description: "Read a web page with its links, or a linked document. Copy URLs exactly as you found them.",
		Tier:        approval.ReadOnly,
		Audience:    tools.Everyone,
		Members:     true,
	}, func(_ context.Context, env tools.Env, args fetchArgs) (tools.Proposal, error) {
		target, err := c.target(args.URL)
		if err != nil {
			return tools.Proposal{}, err
		}
		p := tools.Proposal{Request: approval.Request{Action: "Fetch", Target: target.Host, Detail: target.String(),
			Reach: reading(args.URL, target)}}
		p.Execute = func(ctx context.Context, allowed approval.Reach) (tools.Result, error) {
			return c.fetch(ctx, env, exchange{url: target, onSite: isComposed(env, allowed)}, args.Offset)
		}
		return p, nil
	})
}

func (c *client) fetch(ctx context.Context, env tools.Env, e exchange, offset int) (tools.Result, error) {
	target := e.url
	e.method, e.follow, e.documents = http.MethodGet, true, true
	e.header = http.Header{"Accept": {"text/html, text/markdown, text/plain, application/json, */*;q=0.5"}}
	r, err := c.do(ctx, e)
	if err != nil {
		return tools.Result{}, err
	}
	defer r.close()
	var notes string
	if r.status/100 != 2 {
		notes = r.statusLine() + "\n"
	}
	if r.leadsOn() {
		notes += "It leads on to " + clip.Head(r.header.Get("Location"), longestURL) + "\n"
	}
	if withoutFragment(r.url) != withoutFragment(target) {
		notes += "Redirected to " + r.url.String() + "\n"
	}
	// The fragment is never sent, so it can select a part without making the URL a composed one.
	request := reader.Request{Source: r.source(), Address: withoutFragment(target) + "#"}
	request.Offset, request.Member, request.Whole = offset, target.Fragment, target.Fragment == reader.WholePage
	if target.Fragment != "" && !request.Whole {
		request.Address += target.Fragment + "/"
	}
	return c.result(ctx, env, r, request, notes)
}

func withoutFragment(u *url.URL) string {
	address, _, _ := strings.Cut(u.String(), "#")
	return address
}

// target checks a URL that the model gave.
func (c *client) target(raw string) (*url.URL, error) {
	if len(raw) > longestURL {
		return nil, errors.New("the URL is over 8 KB")
	}
	raw = strings.TrimSpace(raw)
	if scheme, _, ok := strings.Cut(raw, "://"); !ok || strings.ContainsAny(scheme, "/?#") {
		raw = "https://" + raw
	}
	u, err := url.Parse(raw)
	if err != nil {
		return nil, fmt.Errorf("that is not a URL: %w", errors.Unwrap(err))
	}
	// The xn-- form is what is dialled, and on a card it cannot pass for another name.
	if name := u.Hostname(); !isASCII(name) {
		if ascii, err := idna.Lookup.ToASCII(name); err == nil {
			u.Host = strings.Replace(u.Host, name, ascii, 1)
		}
	}
	escapeQuery(u)
	return u, c.screen(u)
}

// escapeQuery does what browsers do, and net/url does only for the path: servers refuse these bytes raw.
func escapeQuery(u *url.URL) {
	var query []byte
	for _, b := range []byte(u.RawQuery) {
		if b >= utf8.RuneSelf || strings.IndexByte(` "<>`, b) >= 0 {
			query = fmt.Appendf(query, "%%%02X", b)
		} else {
			query = append(query, b)
		}
	}
	u.RawQuery = string(query)
}

// isComposed reports whether a model that may have been fooled wrote the URL, and did not just copy it.
func isComposed(env tools.Env, allowed approval.Reach) bool {
	return env.Exposed && !slices.ContainsFunc(allowed.Places, func(p place.Place) bool {
		return p.Origin == place.Named || p.Origin == place.Given
	})
}

// reading is the reach of a request that only reads. The
// gate looks for the URL as the model wrote it, since that is how it would have copied one.
func reading(written string, target *url.URL) approval.Reach {
	at := place.Place{Kind: place.URL, Name: strings.TrimSpace(written)}
	if u := at.URL(); u == nil || u.Host != target.Host { // A card must show the host that is dialled.
		at.Name = target.String()
	}
	return approval.Reach{Changes: approval.Nothing, Places: []place.Place{at}}
}
