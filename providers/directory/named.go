package directory

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

// longestProvider keeps a provider's name short enough for a button.
const longestProvider = 32

// namedSites reads the providers file. An endpoint with a fault is reported and left out.
func (s *settings) namedSites(path string) (sites []*site) {
	file, err := readProvidersFile(path)
	if err != nil {
		s.faults = append(s.faults, fmt.Errorf("%s: %s: %w", fileSetting, path, err))
	}
	for _, name := range slices.Sorted(maps.Keys(file.Providers)) {
		r := entryReader{settings: settings{getenv: s.getenv}}
		at := r.site(name, file.Providers[name])
		s.secrets = append(s.secrets, r.secrets...)
		for _, fault := range r.faults {
			shown := clip.Line(name, longestProvider)
			s.faults = append(s.faults, fmt.Errorf("%s: %s: %q: %w", fileSetting, path, shown, fault))
		}
		if len(r.faults) == 0 {
			sites = append(sites, at)
		}
	}
	return sites
}

// An entryReader collects the faults and secrets of one endpoint.
type entryReader struct {
	settings
	variables []string // that its values name
	values    []string // of those variables
}

func (r *entryReader) site(name string, entry providerEntry) *site {
	if name == "" || len(name) > longestProvider || clip.Slug(name) != name {
		r.bad("the name", fmt.Sprintf("up to %d letters, digits, - and _", longestProvider))
	} else if slices.Contains(ProviderNames(), name) {
		r.bad("the name", "different from those of the built-in providers, "+
			"whose addresses are set by their own variables")
	}
	at := &site{set: true, models: map[string]modelEntry{},
		Endpoint: wire.Endpoint{Provider: r.provider(name, entry.API), Moved: true}}
	at.URLVariable = fmt.Sprintf(`the "base_url" of %s in %s`, name, fileSetting)
	before := len(r.faults)
	if address := r.expand(entry.BaseURL); len(r.faults) == before {
		at.URL = r.address(at.Provider, `"base_url"`, address)
	}
	if strings.HasSuffix(at.URL, "/chat/completions") || strings.HasSuffix(at.URL, "/responses") ||
		strings.HasSuffix(at.URL, "/messages/v1") {
		r.bad(`"base_url"`, "the address without the path of a call, such as https://example.com/v1")
	}
	r.variables = nil
	at.Key = r.expand(entry.APIKey)
	r.checkKey(`"api_key"`, at.Key)
	r.keepSecret(at.Key)
	at.Header = r.header(entry.Headers)
	field := fmt.Sprintf(`the "api_key" of %s in %s`, name, fileSetting)
	at.KeyVariable = cmp.Or(strings.Join(r.variables, " and "), field)
	at.Query, at.Secrets = r.query(entry.Query), r.secrets
	for _, id := range slices.Sorted(maps.Keys(entry.Models)) {
		m := entry.Models[id]
		if fault := m.fault(); fault != "" {
			r.faults = append(r.faults, fmt.Errorf("%q: %s", clip.Line(id, 80), fault))
		}
		at.models[strings.TrimSpace(id)] = m
		at.priced = at.priced || m.costs()
	}
	return at
}

// provider makes a row for a server of which only the protocol is known.
func (r *entryReader) provider(name, api string) table.Provider {
	p := table.Provider{Name: name, URL: "https://example.com/v1",
		Controls: table.Controls{Efforts: []string{"low", "medium", "high"}}}
	switch strings.ToLower(strings.TrimSpace(api)) {
	case "", "chat":
	case "responses":
		p.Protocol = table.Responses
	case "messages", "anthropic":
		p.Protocol = table.Messages
	case "ollama":
		p.Protocol, p.Local, p.Controls = table.OllamaChat, true, table.Controls{Toggle: true}
	default:
		r.bad(`"api"`, "chat, responses, messages or ollama")
	}
	return p
}

// header counts every value as a secret, except those that only say who is calling or how.
func (r *entryReader) header(entries map[string]string) http.Header {
	public := []string{"Accept", "Content-Type", "User-Agent", "Referer", "Http-Referer", "X-Title",
		"Anthropic-Version", "Anthropic-Beta"}
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		r.values = nil
		words := strings.Fields(r.expand(entries[name])) // Pasted from a web page, it may hold no-break spaces.
		name, value := http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.Join(words, " ")
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			r.bad(`"headers"`, "names without spaces or colons, and values without control characters")
		}
		header.Set(name, value)
		if len(words) > 0 && !slices.Contains(public, name) {
			r.keepSecret(append(r.values, value, words[len(words)-1])...) // A token may be echoed without its "Bearer".
		}
	}
	return header
}

// query counts a value as a secret only if its name suggests one, since most values are versions.
func (r *entryReader) query(entries map[string]string) url.Values {
	hints := []string{"key", "token", "secret", "pass", "sig", "code", "auth"}
	query := url.Values{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		value := r.expand(entries[name])
		query.Set(name, value)
		if slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(strings.ToLower(name), hint) }) {
			r.keepSecret(value, url.QueryEscape(value))
		}
	}
	return query
}

func (r *entryReader) expand(text string) string {
	return strings.TrimSpace(textfile.ExpandVariables(text, func(name, fallback string, optional bool) string {
		_, value := r.first(name)
		if value == "" && !optional {
			r.faults = append(r.faults, fmt.Errorf("set %s in the environment or in .env", clip.Line(name, 80)))
		}
		r.variables, r.values = append(r.variables, name), append(r.values, value)
		return cmp.Or(value, fallback)
	}))
}

func (r *entryReader) keepSecret(values ...string) {
	for _, value := range values {
		if value != "" && !slices.Contains(r.secrets, value) {
			r.secrets = append(r.secrets, value)
		}
	}
}
