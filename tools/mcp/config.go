package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/digest"
)

const (
	defaultTimeout = time.Minute
	maxTimeout     = time.Hour
)

// The transports. An entry that names none, and has a URL, tries both kinds of HTTP.
const (
	overStdio = "stdio"
	overHTTP  = "http"
	overSSE   = "sse"
)

// An entry is one server of the file, in the spellings that other clients use too.
type entry struct {
	Type          string            `json:"type"`
	Command       list              `json:"command"`
	Args          []scalar          `json:"args"`
	Env           map[string]scalar `json:"env"`
	Environment   map[string]scalar `json:"environment"`
	EnvFile       string            `json:"envFile"`
	Cwd           string            `json:"cwd"`
	Paths         list              `json:"paths"`
	ReadPaths     list              `json:"readPaths"`
	Sandbox       toggle            `json:"sandbox"`
	URL           string            `json:"url"`
	ServerURL     string            `json:"serverUrl"`
	HTTPURL       string            `json:"httpUrl"`
	Headers       map[string]scalar `json:"headers"`
	OAuth         oauth             `json:"oauth"`
	Disabled      bool              `json:"disabled"`
	Enabled       *bool             `json:"enabled"`
	Timeout       scalar            `json:"timeout"`
	IncludeTools  list              `json:"includeTools"`
	ExcludeTools  list              `json:"excludeTools"`
	DisabledTools list              `json:"disabledTools"`
	tiers

	// These are set by prepare.
	program    string
	defaultCwd bool
	timeout    time.Duration
	secrets    []string
}

// tiers is the choice of tiers for one server, in the file or in a chat.
type tiers struct {
	Tier  approval.Tier            `json:"tier,omitempty"`
	Tiers map[string]approval.Tier `json:"tiers,omitempty"`
}

func (e *entry) off() bool { return e.Disabled || e.Enabled != nil && !*e.Enabled }

func (e *entry) hides(tool string) bool {
	return len(e.IncludeTools) > 0 && !slices.Contains(e.IncludeTools, tool) ||
		slices.Contains(e.ExcludeTools, tool) || slices.Contains(e.DisabledTools, tool)
}

// prepare settles the entry's spellings, expands its variables, fills in its defaults and checks it.
func (e *entry) prepare(config Config) error {
	folder, _ := filepath.Abs(filepath.Dir(config.Path))
	e.respell()
	if err := e.expand(config.Getenv, folder); err != nil {
		return err
	}
	if e.program == "" {
		return e.check()
	}
	return cmp.Or(e.resolvePaths(config, folder), e.check())
}

// resolvePaths makes a local server's paths absolute. Relative ones start at the file's folder.
func (e *entry) resolvePaths(config Config, folder string) error {
	absolute := func(path string) string {
		if first, rest, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "~" || first == "$HOME" {
			path = filepath.Join(config.Getenv("HOME"), rest)
		}
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(folder, path)
	}
	e.defaultCwd, e.Cwd = e.Cwd == "", absolute(e.Cwd)
	for _, paths := range []list{e.Paths, e.ReadPaths} {
		for i, path := range paths {
			if path = strings.TrimSpace(path); path == "" {
				return errors.New(`"paths" or "readPaths" holds an empty path`)
			}
			if paths[i] = absolute(path); config.Own.Holds(paths[i]) && !e.Sandbox.off {
				return fmt.Errorf(`%s is Sayso's own, so "paths" and "readPaths" cannot open it; name another`,
					paths[i])
			}
		}
	}
	return nil
}

// respell moves what other clients spell differently to the fields that Sayso reads.
func (e *entry) respell() {
	// Some clients take a whole command line. A path may hold spaces, and quotes would need a shell.
	if len(e.Command) == 1 && len(e.Args) == 0 && !strings.ContainsAny(e.Command[0], `"'`) {
		if words := strings.Fields(e.Command[0]); len(words) > 1 && !strings.ContainsAny(words[0], `/\$`) {
			e.Command = words
		}
	}
	for i, word := range e.Command {
		if i == 0 {
			e.program = strings.TrimSpace(word)
		} else {
			e.Args = slices.Insert(e.Args, i-1, scalar(word))
		}
	}
	if e.Env == nil {
		e.Env = e.Environment
	}
	e.URL = cmp.Or(e.URL, e.ServerURL, e.HTTPURL)
	e.OAuth.Scopes = strings.Fields(strings.Join(slices.Concat(e.OAuth.Scopes, e.OAuth.Scope), " "))
	if port := e.OAuth.CallbackPort; port != "" && e.OAuth.RedirectURI == "" {
		e.OAuth.RedirectURI = "http://localhost:" + string(port) + "/callback"
	}
	e.Type = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(e.Type)), "streamable"), "-_")
	switch {
	case e.program != "" && (e.Type == "" || e.Type == "local"):
		e.Type = overStdio
	case e.Type == "remote" || e.Type == "url":
		e.Type = ""
	}
}

func (e *entry) check() error {
	isWeb := func(text string) bool {
		address, err := url.Parse(text)
		return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
	}
	switch {
	case (e.program == "") == (e.URL == ""):
		return errors.New(`give either a "command" or a "url"`)
	case !slices.Contains([]string{"", overStdio, overHTTP, overSSE}, e.Type),
		(e.Type == overStdio) != (e.program != ""):
		return errors.New(`"type" is "stdio" for a command, and "http" or "sse" for a url`)
	case e.URL != "" && !isWeb(e.URL):
		return errors.New(`"url" must start with https:// or http://`)
	case e.OAuth.RedirectURI != "" && !isWeb(e.OAuth.RedirectURI):
		return errors.New(`in "oauth", "redirectUri" must start with https:// or http://, ` +
			`and "callbackPort" is a number`)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(string(e.Headers[name])) {
			return errors.New(`"headers" holds a name with a space or a colon, or a value with a control character`)
		}
	}
	seconds, err := strconv.ParseFloat(cmp.Or(string(e.Timeout), "0"), 64)
	if valid := err == nil && seconds >= 0; !valid {
		return errors.New(`"timeout" is a number of seconds`)
	}
	if seconds > maxTimeout.Seconds() { // Some clients count in milliseconds.
		seconds = min(seconds/1000, maxTimeout.Seconds())
	}
	e.timeout = cmp.Or(time.Duration(seconds*float64(time.Second)), defaultTimeout)
	return nil
}

// signsIn reports whether a refusal by the server may be met with a sign-in, since the entry brings no
// credentials of its own.
func (e *entry) signsIn() bool {
	for name := range e.Headers {
		if strings.EqualFold(name, "Authorization") {
			return false
		}
	}
	address, err := url.Parse(e.URL)
	return e.URL != "" && !e.OAuth.off && err == nil && address.User == nil
}

// noteSecret counts a value as a secret if its name suggests one, since hiding every
// value would blank paths and regions in all results. It also looks inside URLs.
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
	hints := []string{
		"key", "token", "secret", "pass", "auth_",
		"authorization", "credential", "cookie", "session", "webhook", "pat_",
	}
	if value == "" || !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(name, hint) }) {
		return
	}
	if _, err := os.Stat(value); err == nil {
		return // This is the path of a file that holds a key, not the key.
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
	return digest.Of(fmt.Sprintf("%q %q %q %q %q %q", e.program, e.Args, e.Env, e.Cwd, e.URL, e.Headers))[:16]
}
