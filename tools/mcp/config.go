package mcp

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/textfile"
)

const (
	maxConfig      = 1 << 20
	defaultTimeout = 60 // seconds
	maxTimeout     = 3600
)

// The transports. An entry that names none, and has a URL, tries both kinds of HTTP.
const (
	overStdio = "stdio"
	overHTTP  = "http"
	overSSE   = "sse"
)

// An entry is one server of the file, in the spellings that other clients use too.
type entry struct {
	Type      string                   `json:"type"`
	Command   string                   `json:"command"`
	Args      []scalar                 `json:"args"`
	Env       map[string]scalar        `json:"env"`
	Cwd       string                   `json:"cwd"`
	URL       string                   `json:"url"`
	ServerURL string                   `json:"serverUrl"`
	HTTPURL   string                   `json:"httpUrl"`
	Headers   map[string]scalar        `json:"headers"`
	Disabled  bool                     `json:"disabled"`
	Enabled   *bool                    `json:"enabled"`
	Timeout   float64                  `json:"timeout"`
	Tier      approval.Tier            `json:"tier"`
	Tiers     map[string]approval.Tier `json:"tiers"`

	secrets []string
}

// A scalar is a string, or a number or truth value that lacks its quotes.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[':
		return errors.New("args, env and headers hold text in double quotes, not lists or objects")
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func readEntries(path string) (map[string]entry, error) {
	data, err := textfile.Read(os.OpenFile, path, maxConfig)
	if err != nil {
		return nil, err
	}
	var file struct {
		MCPServers map[string]entry `json:"mcpServers"`
		Servers    map[string]entry `json:"servers"`
	}
	var keys map[string]json.RawMessage
	if err := cmp.Or(textfile.ParseJSON(data, &file), textfile.ParseJSON(data, &keys)); err != nil {
		return nil, err
	}
	switch {
	case file.MCPServers != nil:
		return file.MCPServers, nil
	case file.Servers == nil && len(keys) > 0:
		return nil, errors.New(`put the servers inside {"mcpServers": { }}`)
	}
	return file.Servers, nil
}

// prepare expands the entry's variables, fills in its defaults and checks it.
func (e *entry) prepare(config Config) error {
	var unset []string
	expand := func(name, text string) string {
		text = expandVariables(text, func(variable, fallback string, optional bool) string {
			value := config.Getenv(variable)
			if value == "" && !optional {
				unset = append(unset, variable)
			}
			e.noteSecret(variable, value)
			return cmp.Or(value, fallback)
		})
		e.noteSecret(name, text)
		return text
	}
	e.Command, e.Cwd = expand("", e.Command), expand("", e.Cwd)
	e.URL = strings.TrimSpace(expand("", cmp.Or(e.URL, e.ServerURL, e.HTTPURL)))
	for i, arg := range e.Args {
		e.Args[i] = scalar(expand("", string(arg)))
	}
	for name, value := range e.Headers { // pasted from a web page, they may hold no-break spaces
		e.Headers[name] = scalar(strings.Join(strings.Fields(string(value)), " "))
	}
	for _, values := range []map[string]scalar{e.Env, e.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = scalar(expand(name, string(values[name])))
		}
	}
	if len(unset) > 0 {
		return fmt.Errorf("set %s in the environment or in .env", strings.Join(slices.Compact(unset), " and "))
	}
	if e.Command != "" && !filepath.IsAbs(e.Cwd) {
		e.Cwd = filepath.Join(filepath.Dir(config.Path), e.Cwd)
	}
	e.Timeout = cmp.Or(e.Timeout, defaultTimeout)
	e.Type = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(e.Type), "streamable"), "-_")
	if e.Type == "" && e.Command != "" {
		e.Type = overStdio
	}
	return e.check()
}

func (e *entry) check() error {
	address, err := url.Parse(e.URL)
	switch {
	case (e.Command == "") == (e.URL == ""):
		return errors.New(`give either a "command" or a "url"`)
	case !slices.Contains([]string{"", overStdio, overHTTP, overSSE}, e.Type), (e.Type == overStdio) != (e.Command != ""):
		return errors.New(`"type" is "stdio" for a command, and "http" or "sse" for a url`)
	case e.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		return errors.New(`"url" must start with https:// or http://`)
	case e.Timeout < 0 || e.Timeout > maxTimeout:
		return fmt.Errorf(`"timeout" is in seconds, up to %d`, maxTimeout)
	}
	for name, value := range e.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(string(value)) {
			return errors.New(`"headers" holds a name with a space or a colon, or a value with a control character`)
		}
	}
	return nil
}

// expandVariables replaces ${NAME}, ${NAME:-fallback} and ${env:NAME}. A bare $ is text.
func expandVariables(text string, value func(name, fallback string, optional bool) string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		inner, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		out.WriteString(before + value(strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")))
		text = after
	}
}

// noteSecret goes by the name, since hiding every value would blank paths and
// regions in all results. It also looks inside URLs.
func (e *entry) noteSecret(name, value string) {
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		if password, ok := address.User.Password(); ok {
			e.noteSecret("password", password)
		}
		for key, values := range address.Query() {
			e.noteSecret(key, values[0])
		}
	}
	name = strings.ToLower(name) + "_"
	hints := []string{"key", "token", "secret", "pass", "auth_", "authorization", "credential", "cookie", "session", "webhook", "pat_"}
	if value == "" || !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(name, hint) }) {
		return
	}
	if _, err := os.Stat(value); err == nil {
		return // where a key is kept, not the key
	}
	if _, token, ok := strings.Cut(value, " "); ok && name == "authorization_" {
		value = token
	}
	if !slices.Contains(e.secrets, value) {
		e.secrets = append(e.secrets, value)
	}
}

// identity changes when the entry may lead to another server.
func (e *entry) identity() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q", e.Command, e.Args, e.Env, e.Cwd, e.URL, e.Headers))
	return fmt.Sprintf("%x", sum[:8])
}
