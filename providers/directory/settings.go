package directory

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

const (
	openAIProtocol = "OPENAI_API"
	anthropicToken = "ANTHROPIC_AUTH_TOKEN"
	ollamaHost     = "OLLAMA_HOST"
	ollamaWindow   = "OLLAMA_CONTEXT_LENGTH"
	smallestWindow = 2048
)

// ProviderNames lists all providers, set up or not.
func ProviderNames() (names []string) {
	for _, p := range table.Rows() {
		names = append(names, p.Name)
	}
	return names
}

// Variables lists all that the built-in providers read from the environment.
func Variables() []string {
	names := []string{openAIProtocol, anthropicToken, ollamaWindow}
	for _, p := range table.Rows() {
		names = append(append(names, keyVariables(p)...), urlVariables(p)...)
	}
	return names
}

// KeyVariable is the usual name of a provider's key, or "" if it needs none.
func KeyVariable(provider string) string {
	for _, p := range table.Rows() {
		if p.Name == provider && !p.Local {
			return keyVariables(p)[0]
		}
	}
	return ""
}

func keyVariables(p table.Provider) []string { return variables(p, "_API_KEY") }

func urlVariables(p table.Provider) []string {
	if p.Protocol == table.OllamaChat {
		return append([]string{ollamaHost}, variables(p, "_BASE_URL")...)
	}
	return variables(p, "_BASE_URL")
}

func variables(p table.Provider, suffix string) (names []string) {
	for _, prefix := range p.Prefixes {
		names = append(names, prefix+suffix)
	}
	return names
}

// settings reads variables and collects what is wrong with them.
type settings struct {
	getenv  func(string) string
	secrets []string
	faults  []error
}

// first returns the first of names that is set, or else the first name and "".
func (s *settings) first(names ...string) (name, value string) {
	for _, name := range names {
		if value := strings.TrimSpace(s.getenv(name)); value != "" {
			return name, value
		}
	}
	return names[0], ""
}

// bad reports a setting without its value, since a key pasted into the wrong variable must not reach the log.
func (s *settings) bad(name, takes string) {
	s.faults = append(s.faults, errors.New(name+" must be "+takes))
}

// key returns the first of names that is set. The keys in the others are not used, but are secrets too.
func (s *settings) key(names ...string) (name, key string) {
	for _, name := range names {
		if _, key := s.first(name); key != "" {
			s.secrets = append(s.secrets, key)
		}
	}
	name, key = s.first(names...)
	s.checkKey(name, key)
	return name, key
}

func (s *settings) checkKey(name, key string) {
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		s.bad(name, "the key alone, with no spaces or other characters around it")
	}
}

// site reads the variables of a row of the table.
func (s *settings) site(p table.Provider) *site {
	at := &site{Endpoint: wire.Endpoint{Provider: p}}
	at.KeyVariable, at.Key = s.key(keyVariables(p)...)
	var address string
	at.URLVariable, address = s.first(urlVariables(p)...)
	if address != "" {
		at.URL, at.OtherURL = s.address(p, at.URLVariable, address), ""
		at.Moved = at.URL != p.URL
	}
	switch p.Protocol {
	case table.Messages:
		// The token is meant for a gateway, so Anthropic itself gets it only for want of a key.
		if _, token := s.key(anthropicToken); token != "" && (at.Moved || at.Key == "") {
			at.Header, at.Secrets = http.Header{"Authorization": {"Bearer " + token}}, []string{token}
			at.KeyVariable = anthropicToken
		}
	case table.Responses:
		protocol := s.protocol()
		at.chatFirst = at.Moved && protocol == ""
		if protocol == "chat" {
			at.Protocol = table.ChatCompletions
		}
	}
	at.set = at.hasCredentials() || address != ""
	return at
}

// address takes a base URL in the forms that the provider's own tools take.
func (s *settings) address(p table.Provider, name, value string) string {
	bare := p.Protocol == table.OllamaChat && !strings.Contains(value, "://")
	if bare && value == "ollama.com" {
		return "https://ollama.com"
	} else if bare {
		value = "http://" + value
	}
	u, err := url.Parse(strings.TrimRight(value, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
		s.bad(name, "an http or https address without a query, such as "+p.URL)
		return p.URL
	}
	if password, ok := u.User.Password(); ok {
		s.secrets = append(s.secrets, password)
	}
	host, port := u.Hostname(), u.Port()
	if bare {
		port = cmp.Or(port, "11434")
	}
	if host == "" || host == "0.0.0.0" || host == "::" { // where a server listens, not where it is reached
		host = "127.0.0.1"
	}
	if port != "" {
		u.Host = net.JoinHostPort(host, port)
	}
	switch {
	case p.Protocol == table.OllamaChat:
		u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/v1"), "/api")
	case p.Protocol == table.Messages || p.Local:
		u.Path = strings.TrimSuffix(u.Path, "/v1") + "/v1"
	}
	return u.String()
}

// protocol is what OPENAI_API says: "responses", "chat" or "".
func (s *settings) protocol() string {
	_, value := s.first(openAIProtocol)
	if value != "" && value != "responses" && value != "chat" {
		s.bad(openAIProtocol, "responses or chat")
	}
	return value
}

// window reads OLLAMA_CONTEXT_LENGTH. Zero stands for the default, as it does to Ollama itself.
func (s *settings) window() int {
	_, value := s.first(ollamaWindow)
	n, err := strconv.Atoi(cmp.Or(value, "0"))
	if err != nil || n != 0 && n < smallestWindow {
		s.bad(ollamaWindow, fmt.Sprintf("a number of tokens from %d up, such as 32768", smallestWindow))
	}
	return n
}
