// Package mcp offers the tools of Model Context Protocol servers. A server is
// not contacted until it is needed, and its tools are remembered across restarts.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sayso/sayso/tools"
)

// Config says where the servers are described, and what they get from Sayso.
type Config struct {
	Path     string // of the mcpServers file
	CacheDir string // for tool lists; "" writes nothing
	Getenv   func(string) string
	// Environ is the parent environment, of which stdio servers get the harmless part.
	Environ []string
	Client  *http.Client
	Log     *slog.Logger
}

// Servers is the configured servers. It is safe for concurrent use.
type Servers struct {
	all    []*server
	groups []tools.Group
	stop   context.CancelFunc
}

// Open reads the file, which may be missing, and connects to nothing. Beside
// an error for each faulty entry it always returns the servers that are sound.
func Open(config Config) (*Servers, error) {
	config.Client = cmp.Or(config.Client, http.DefaultClient)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	life, stop := context.WithCancel(context.Background())
	s := &Servers{stop: stop}
	entries, err := readEntries(config.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, fmt.Errorf("%s: %w", config.Path, err)
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if err := s.add(life, config, name, entries[name]); err != nil {
			problems = append(problems, fmt.Errorf("%s: server %q: %w", config.Path, name, err))
		}
	}
	for _, one := range s.all {
		for _, other := range s.all {
			if other != one && strings.HasPrefix(other.prefix, one.prefix) {
				one.reserved = append(one.reserved, other.prefix)
			}
		}
		s.groups = append(s.groups, tools.Group{Prefix: one.prefix, Summary: one.summary(), Load: one.load})
	}
	return s, errors.Join(problems...)
}

func (s *Servers) add(life context.Context, config Config, name string, e entry) error {
	if e.Disabled || e.Enabled != nil && !*e.Enabled {
		return nil
	}
	if err := e.prepare(config); err != nil {
		return err
	}
	added := newServer(life, config, name, e)
	for _, other := range s.all {
		if strings.EqualFold(other.prefix, added.prefix) {
			return fmt.Errorf("its tools would be named like those of %q; rename one", other.name)
		}
	}
	s.all = append(s.all, added)
	return nil
}

// Groups gives one group for each server, in the order of their names.
func (s *Servers) Groups() []tools.Group { return slices.Clone(s.groups) }

// Secrets lists the keys and passwords that the servers are given.
func (s *Servers) Secrets() (secrets []string) {
	for _, one := range s.all {
		secrets = append(secrets, one.entry.secrets...)
	}
	return secrets
}

// Close ends all calls, connections and processes, and waits for them.
func (s *Servers) Close() {
	s.stop()
	for _, one := range s.all {
		one.wait()
	}
}
