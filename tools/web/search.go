package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	maxHits      = 8
	longestQuery = 400 // characters; Brave and Tavily refuse more
)

// A service is a search engine's API.
type service struct {
	name     string
	endpoint string
	check    string // what the operator should look at after a refusal
	ask      func(endpoint *url.URL, query string) exchange
}

func chooseService(config Config) (service, bool) {
	switch {
	case config.BraveKey != "":
		return service{"Brave", "https://api.search.brave.com/res/v1/web/search", "BRAVE_API_KEY", func(u *url.URL, query string) exchange {
			u.RawQuery = url.Values{"q": {query}, "count": {strconv.Itoa(maxHits)}}.Encode()
			return exchange{method: http.MethodGet, url: u, header: http.Header{"X-Subscription-Token": {config.BraveKey}}}
		}}, true
	case config.TavilyKey != "":
		return service{"Tavily", "https://api.tavily.com/search", "TAVILY_API_KEY", func(u *url.URL, query string) exchange {
			body, _ := json.Marshal(map[string]any{"query": query, "max_results": maxHits})
			header := http.Header{"Authorization": {"Bearer " + config.TavilyKey}, "Content-Type": {"application/json"}}
			return exchange{method: http.MethodPost, url: u, header: header, body: string(body)}
		}}, true
	case config.SearxngURL != "":
		return service{"SearXNG", config.SearxngURL, "SEARXNG_URL, and that json is among search.formats in its settings.yml", func(u *url.URL, query string) exchange {
			if u = u.JoinPath("/"); !strings.HasSuffix(u.Path, "/search/") {
				u = u.JoinPath("search")
			}
			u.Path = strings.TrimSuffix(u.Path, "/")
			u.RawQuery = url.Values{"q": {query}, "format": {"json"}}.Encode()
			return exchange{method: http.MethodGet, url: u, header: http.Header{}}
		}}, true
	}
	return service{}, false
}

type searchArgs struct {
	Query string `json:"query"`
}

func (c *client) searchTool(s service) tools.Tool {
	return tools.Simple(tools.Spec{
		Name:        "web_search",
		Description: "Search the web. Returns titles, URLs and snippets.",
		Tier:        approval.ReadOnly,
		Audience:    tools.Everyone,
	}, "Search", func(args searchArgs) string { return args.Query },
		func(ctx context.Context, _ tools.Env, args searchArgs) (tools.Result, error) {
			hits, err := c.search(ctx, s, strings.TrimSpace(args.Query))
			if err != nil {
				return tools.Result{}, err
			}
			return tools.Result{Text: formatHits(hits), Outside: true}, nil
		})
}

// A hit has the fields of all three services.
type hit struct{ Title, URL, Description, Content string }

func (c *client) search(ctx context.Context, s service, query string) ([]hit, error) {
	if query == "" || len([]rune(query)) > longestQuery {
		return nil, fmt.Errorf(`"query" must have 1 to %d characters`, longestQuery)
	}
	endpoint, err := url.Parse(s.endpoint)
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("SEARXNG_URL must be a URL such as http://localhost:8080")
	}
	e := s.ask(endpoint, query)
	e.trusted = true
	e.header.Set("Accept", "application/json")
	r, err := c.do(ctx, e)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Results []hit
		Web     struct{ Results []hit }
	}
	switch {
	case r.status == http.StatusTooManyRequests || r.status >= 500:
		return nil, fmt.Errorf("%s answered %s; try again later", s.name, r.statusLine())
	case r.status != http.StatusOK || json.Unmarshal(r.body, &answer) != nil:
		return nil, fmt.Errorf("%s answered %s without results; the operator should check %s", s.name, r.statusLine(), s.check)
	}
	return append(answer.Results, answer.Web.Results...), nil
}

func formatHits(hits []hit) string {
	// Brave marks the matching words, and escapes the rest.
	unmark := strings.NewReplacer("<strong>", "", "</strong>", "")
	plain := func(s string, n int) string { return clip.Line(html.UnescapeString(unmark.Replace(s)), n) }
	var entries []string
	for _, h := range hits[:min(len(hits), maxHits)] {
		if u, err := url.Parse(h.URL); err == nil && u.Host != "" && len(h.URL) <= longestURL {
			entries = append(entries, plain(h.Title, 120)+"\n"+linkText(u)+"\n"+plain(cmp.Or(h.Description, h.Content), 300))
		}
	}
	return cmp.Or(strings.Join(entries, "\n\n"), "No results.")
}
