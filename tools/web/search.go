package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/reader/page"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

const (
	maxHits        = 8
	longestQuery   = 400 // characters; Brave and Tavily refuse more
	searchAttempts = 4
	longestPause   = 5 * time.Second // for which a rate limit is waited out
)

// A vendor makes a search engine. Its value is the name that people know it by.
type vendor string

const (
	searxng vendor = "SearXNG"
	brave   vendor = "Brave"
	tavily  vendor = "Tavily"
)

// A service is a search engine's API.
type service struct {
	name     vendor
	endpoint string
	check    string // what the operator should look at after a refusal
	maxWords int    // in a query; 0 is any number
	ask      func(endpoint *url.URL, query string) exchange
}

// Fees gives what a call of each tool counts as towards the limits on cost, in US dollars.
// Brave and Tavily charge a little under a cent for a search.
func Fees(config Config) map[string]float64 {
	if config.SearxngURL != "" {
		return nil
	}
	return map[string]float64{"web_search": 0.01}
}

// chooseService prefers the user's own, since the key of another may be set for some other program.
func chooseService(config Config) (service, bool) {
	switch {
	case config.SearxngURL != "":
		check := "SEARXNG_URL, and that json is among search.formats in its settings.yml"
		return service{searxng, config.SearxngURL, check, 0, func(u *url.URL, query string) exchange {
			if u = u.JoinPath("/"); !strings.HasSuffix(u.Path, "/search/") {
				u = u.JoinPath("search")
			}
			u.Path = strings.TrimSuffix(u.Path, "/")
			u.RawQuery = url.Values{"q": {query}, "format": {"json"}}.Encode()
			return exchange{method: http.MethodGet, url: u, header: http.Header{}}
		}}, true
	case config.BraveKey != "":
		endpoint := "https://api.search.brave.com/res/v1/web/search"
		return service{brave, endpoint, "BRAVE_API_KEY", 50, func(u *url.URL, query string) exchange {
			u.RawQuery = url.Values{"q": {query}, "count": {strconv.Itoa(maxHits)}}.Encode()
			header := http.Header{"X-Subscription-Token": {config.BraveKey}}
			return exchange{method: http.MethodGet, url: u, header: header}
		}}, true
	case config.TavilyKey != "":
		endpoint := "https://api.tavily.com/search"
		return service{tavily, endpoint, "TAVILY_API_KEY", 0, func(u *url.URL, query string) exchange {
			body, _ := json.Marshal(map[string]any{"query": query, "max_results": maxHits})
			header := http.Header{"Authorization": {"Bearer " + config.TavilyKey}, "Content-Type": {"application/json"}}
			return exchange{method: http.MethodPost, url: u, header: header, body: string(body)}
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
		Members:     true,
	}, "Search", func(args searchArgs) string { return args.Query },
		func(ctx context.Context, env tools.Env, args searchArgs) (tools.Result, error) {
			hits, err := c.search(ctx, s, strings.TrimSpace(args.Query))
			if err != nil {
				return tools.Result{}, err
			}
			return tools.Result{Text: formatHits(hits, env.Secrets), Outside: true, AsWritten: true}, nil
		})
}

// A hit has the fields of all three services.
type hit struct{ Title, URL, Description, Content string }

func (c *client) search(ctx context.Context, s service, query string) ([]hit, error) {
	if query == "" || len([]rune(query)) > longestQuery {
		return nil, fmt.Errorf(`"query" must have 1 to %d characters`, longestQuery)
	}
	if words := len(strings.Fields(query)); s.maxWords > 0 && words > s.maxWords {
		return nil, fmt.Errorf(`"query" has %d words, and %s takes at most %d; keep the key words`,
			words, s.name, s.maxWords)
	}
	endpoint, err := url.Parse(s.endpoint)
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("SEARXNG_URL must be a URL such as http://localhost:8080")
	}
	e := s.ask(endpoint, query)
	e.trusted = true
	e.header.Set("Accept", "application/json")
	var (
		hits  []hit
		asked time.Duration
	)
	// Brave's smaller plans allow one search a second, and a model often makes several at once.
	retry := wait.Retry{First: 1400 * time.Millisecond, Ceiling: longestPause, Attempts: searchAttempts,
		Again: func(err error) (time.Duration, bool) {
			return asked, errors.Is(err, errRateLimit) && asked <= longestPause
		}}
	err = retry.Do(ctx, func() error {
		r, err := c.do(ctx, e)
		if err != nil {
			return err
		}
		r.close()
		asked = retryAfter(r.header)
		hits, err = s.hits(r)
		return err
	})
	return hits, err
}

func retryAfter(header http.Header) time.Duration {
	seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 20)
	return time.Duration(seconds) * time.Second
}

var errRateLimit = errors.New("too many searches in a short time; try again later")

// hits reads an answer, or says why it has no results.
func (s service) hits(r response) ([]hit, error) {
	var answer struct {
		Results []hit
		Web     struct{ Results []hit }
		// Unresponsive has the name and the trouble of each SearXNG engine that failed.
		Unresponsive [][]string            `json:"unresponsive_engines"`
		Error        struct{ Code string } // Brave's
	}
	malformed := json.Unmarshal(r.body, &answer)
	hits := slices.Concat(answer.Results, answer.Web.Results)
	const tavilyPlanLimit, tavilySpendingLimit = 432, 433
	switch {
	case r.status == tavilyPlanLimit, r.status == http.StatusPaymentRequired, answer.Error.Code == "QUOTA_LIMITED":
		return nil, fmt.Errorf("the searches of the %s plan are used up; "+
			"the operator can raise the plan, or wait for its next period", s.name)
	case r.status == tavilySpendingLimit:
		return nil, fmt.Errorf("the pay-as-you-go limit at %s is reached; the operator can raise it there", s.name)
	case r.status == http.StatusTooManyRequests && s.name == searxng:
		return nil, errors.New("SearXNG's limiter refused the search; " +
			"the operator can set server.limiter to false in its settings.yml, or let this address pass")
	case r.status == http.StatusTooManyRequests:
		return nil, fmt.Errorf("%s: %w", s.name, errRateLimit)
	case r.status >= 500:
		return nil, fmt.Errorf("%s answered %s; try again later", s.name, r.statusLine())
	case answer.Error.Code == "VALIDATION", r.status == http.StatusBadRequest && s.name == tavily:
		return nil, fmt.Errorf("%s refused this query; word it more simply", s.name)
	case r.status != http.StatusOK || malformed != nil:
		return nil, fmt.Errorf("%s answered %s without results; the operator should check %s",
			s.name, r.statusLine(), s.check)
	case len(hits) == 0 && len(answer.Unresponsive) > 0:
		var engines []string
		for _, engine := range answer.Unresponsive[:min(len(answer.Unresponsive), maxHits)] {
			engines = append(engines, clip.Line(strings.Join(engine, ": "), 60))
		}
		return nil, fmt.Errorf("%s found nothing, but these of its engines failed (%s); "+
			"try again later, or the operator can enable others", s.name, strings.Join(engines, "; "))
	}
	return hits, nil
}

func formatHits(hits []hit, secrets secret.Set) string {
	// Brave marks the matching words, and escapes the rest.
	unmark := strings.NewReplacer("<strong>", "", "</strong>", "")
	plain := func(s string, n int) string {
		return clip.Line(secrets.Hide(html.UnescapeString(unmark.Replace(s))), n)
	}
	var entries []string
	for _, h := range hits[:min(len(hits), maxHits)] {
		if u, err := url.Parse(h.URL); err == nil && u.Host != "" && len(h.URL) <= longestURL {
			title := plain(h.Title, 120)
			summary := plain(cmp.Or(h.Description, h.Content), 300)
			entries = append(entries, title+"\n"+page.Link(u)+"\n"+summary)
		}
	}
	return cmp.Or(strings.Join(entries, "\n\n"), "No results.")
}
