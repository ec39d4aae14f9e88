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
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sayso/sayso/internal/sandbox"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

// Config says where the servers are described, and what they get from Sayso.
type Config struct {
	Path string // of the mcpServers file
	// DataDir keeps lists of tools, and the homes of local servers. With "", a home lasts as long as its process.
	DataDir string
	Getenv  func(string) string
	// Environ is the parent environment, of which stdio servers get the harmless part.
	Environ []string
	Client  *http.Client
	Log     *slog.Logger
	// PublicURL, if not "", is the address under which browsers reach CallbackPath.
	PublicURL string
	// Secrets learns of the keys and tokens that servers are given, as they come.
	Secrets secret.Set

	// Own is closed to local servers.
	Own Own
	// Confinement says why they cannot be confined, if they cannot. If it is nil, the kernel is asked.
	Confinement func() error
}

// Servers is the servers of the file, and those that were added since. It is safe for concurrent use.
type Servers struct {
	config   Config
	store    *storage
	problems []problem
	life     context.Context
	stop     context.CancelFunc
	leaving  sync.WaitGroup // servers that were removed

	mu       sync.Mutex // guards the rest, and is never held while waiting for a server
	all      []*server
	signedIn func(server string) error
}

// A problem keeps one entry from being used, or the whole file if it has no name.
type problem struct {
	name string
	err  error
}

// Open reads the file, which may be missing, and connects to nothing. Beside
// an error for each faulty entry it always returns the servers that are sound.
func Open(config Config) (*Servers, error) {
	config.Client = cmp.Or(config.Client, http.DefaultClient)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.Secrets = cmp.Or(config.Secrets, secret.NewSet())
	if config.Confinement == nil {
		config.Confinement = sync.OnceValue(sandbox.Check)
	}
	s := &Servers{config: config, store: &storage{store: memory{}}}
	s.life, s.stop = context.WithCancel(context.Background())
	entries, err := readFile(config.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.problems = append(s.problems, problem{err: err})
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e, err := parseEntry(entries[name])
		if isComment(name, entries[name]) || e.off() {
			continue
		}
		if err == nil {
			err = s.addEntry(name, e)
		}
		if err != nil {
			s.problems = append(s.problems, problem{name, err})
		}
	}
	own := s.withKeyFiles(config.Own)
	for _, one := range s.all {
		one.config.Own = own
		for _, other := range s.all {
			if other != one && strings.HasPrefix(other.prefix, one.prefix) {
				one.reserved = append(one.reserved, other.prefix)
			}
		}
		one.summarise()
	}
	return s, errors.Join(s.Problems()...)
}

// withKeyFiles adds the files that hold the servers' keys, since no server is to read another's.
func (s *Servers) withKeyFiles(own Own) Own {
	path, _ := filepath.Abs(s.config.Path)
	own.Files = append(slices.Clone(own.Files), path)
	for _, one := range s.all {
		if one.entry.program != "" && one.entry.EnvFile != "" {
			own.Files = append(own.Files, one.entry.EnvFile)
		}
	}
	return own
}

func (s *Servers) addEntry(name string, e entry) error {
	if err := e.prepare(s.config); err != nil {
		return err
	}
	for _, other := range s.all {
		if strings.EqualFold(other.prefix, prefixFor(name)) {
			return fmt.Errorf("its tools would be named like those of %q; rename one", other.name)
		}
	}
	s.all = append(s.all, s.newServer(name, e))
	return nil
}

// Problems says why each entry that is left out is left out.
func (s *Servers) Problems() (problems []error) {
	for _, p := range s.problems {
		if p.name != "" {
			p.err = fmt.Errorf("server %q: %w", p.name, p.err)
		}
		problems = append(problems, fmt.Errorf("%s: %w", s.config.Path, p.err))
	}
	return problems
}

func (s *Servers) servers() []*server {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.all)
}

// Groups gives one group for each server that there is now, in the order of their names.
func (s *Servers) Groups() (groups []tools.Group) {
	for _, one := range s.servers() {
		groups = append(groups, one.group())
	}
	return groups
}

// Close ends all calls, connections and processes, and waits for them.
func (s *Servers) Close() {
	s.stop()
	for _, one := range s.servers() {
		one.close()
	}
	s.leaving.Wait()
}
