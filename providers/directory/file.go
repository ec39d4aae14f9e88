package directory

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/internal/table"
	"github.com/sayso/sayso/providers/internal/wire"
)

const (
	fileSetting = "SAYSO_PROVIDERS_CONFIG"
	largestFile = 1 << 20
)

// providersFile names further endpoints.
type providersFile struct {
	Schema    string                   `json:"$schema"` // Editors add this.
	Providers map[string]providerEntry `json:"providers"`
}

type providerEntry struct {
	BaseURL string                `json:"base_url"`
	APIKey  string                `json:"api_key"`
	API     string                `json:"api"`
	Headers map[string]string     `json:"headers"`
	Query   map[string]string     `json:"query"`
	Models  map[string]modelEntry `json:"models"`
}

// A modelEntry overrules what the server says of a model, in the fields that it has.
type modelEntry struct {
	Context   int        `json:"context"`
	Output    int        `json:"output"`
	Tools     *bool      `json:"tools"`
	Vision    *bool      `json:"vision"`
	Reasoning *bool      `json:"reasoning"`
	Efforts   []string   `json:"efforts"`
	Cost      *costEntry `json:"cost"`
}

// A costEntry is US dollars for a million tokens.
type costEntry struct {
	Input      *float64 `json:"input"`
	Output     *float64 `json:"output"`
	CacheRead  *float64 `json:"cache_read"`
	CacheWrite *float64 `json:"cache_write"`
}

// price charges cached tokens as ordinary input unless they have a price.
// It is nil if a price is missing or below zero.
func (c costEntry) price() *providers.Price {
	if c.Input == nil || c.Output == nil {
		return nil
	}
	p := providers.Price{Input: *c.Input, Output: *c.Output,
		CacheRead: *cmp.Or(c.CacheRead, c.Input), CacheWrite: *cmp.Or(c.CacheWrite, c.Input)}
	if min(p.Input, p.Output, p.CacheRead, p.CacheWrite) < 0 {
		return nil
	}
	return &p
}

func readProvidersFile(path string) (file providersFile, err error) {
	data, err := textfile.Read(os.OpenFile, path, largestFile)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return file, err
	}
	// A misspelt key would otherwise cost a model its window or its price without a word.
	if err := textfile.ParseStrictJSON(data, &file); err != nil {
		return providersFile{}, err
	}
	return file, nil
}

func (m modelEntry) costs() bool {
	if m.Cost == nil {
		return false
	}
	p := m.Cost.price()
	return p != nil && p.Input+p.Output > 0
}

// fault says what is wrong with the entry, or is "".
func (m modelEntry) fault() string {
	switch {
	case m.Context != 0 && m.Context < smallestWindow:
		return fmt.Sprintf(`"context" must be a number of tokens from %d up, such as 32768`, smallestWindow)
	case m.Output < 0:
		return `"output" must be a number of tokens, such as 8192`
	case slices.ContainsFunc(m.Efforts, func(effort string) bool { return !slices.Contains(table.Efforts(), effort) }):
		return `"efforts" must list some of ` + strings.Join(table.Efforts(), ", ")
	case m.Cost != nil && m.Cost.price() == nil:
		return `"cost" must have "input" and "output", in US dollars for a million tokens, and nothing below 0`
	}
	return ""
}

func (m modelEntry) apply(s wire.Spec) wire.Spec {
	s.Listed = true
	s.Window, s.MaxOutput = cmp.Or(m.Context, s.Window), cmp.Or(m.Output, s.MaxOutput)
	if m.Efforts != nil {
		s.Reasons, s.Controls = true, &table.Controls{Efforts: m.Efforts}
	}
	s.Tools = *cmp.Or(m.Tools, &s.Tools)
	s.Vision = *cmp.Or(m.Vision, &s.Vision)
	s.Reasons = *cmp.Or(m.Reasoning, &s.Reasons)
	if m.Cost != nil {
		s.Price = m.Cost.price()
	}
	return s
}
