package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sayso/sayso/providers"
)

// largestFile is eight times the catalog's size in 2026.
const largestFile = 32 << 20

// A file is the part of api.json that Sayso uses, by provider. A snapshot has
// the same shape, so the whole api.json can serve as one.
type file map[string]listing

type listing struct {
	Models map[string]entry `json:"models"`
}

type entry struct {
	Tools    bool     `json:"tool_call,omitempty"`
	Reasons  bool     `json:"reasoning,omitempty"`
	Options  []option `json:"reasoning_options,omitzero"` // empty for no control, absent when unknown
	Released string   `json:"release_date,omitempty"`
	Status   string   `json:"status,omitempty"`
	Limit    struct {
		Context int `json:"context,omitempty"`
		Input   int `json:"input,omitempty"`
		Output  int `json:"output,omitempty"`
	} `json:"limit"`
	Modalities struct {
		Input  []string `json:"input,omitempty"`
		Output []string `json:"output,omitempty"`
	} `json:"modalities"`
	Cost *cost `json:"cost,omitempty"`
}

type option struct {
	Type   string   `json:"type"`
	Values []string `json:"values,omitempty"`
}

type cost struct {
	Input      *float64 `json:"input,omitempty"`
	Output     *float64 `json:"output,omitempty"`
	CacheRead  *float64 `json:"cache_read,omitempty"`
	CacheWrite *float64 `json:"cache_write,omitempty"`
	Reasoning  float64  `json:"reasoning,omitempty"`
	Tiers      []cost   `json:"tiers,omitempty"`
	Over200k   *cost    `json:"context_over_200k,omitempty"`
	Tier       struct {
		Type string `json:"type"`
		Size int    `json:"size"`
	} `json:"tier,omitzero"`
}

// parse reads the named providers. It holds one provider's text at a time.
func parse(r io.Reader, names []string) (file, error) {
	decoder := json.NewDecoder(io.LimitReader(r, largestFile))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return nil, errors.New("it is not a JSON object")
	}
	f := file{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		name, _ := token.(string)
		var l listing
		if slices.Contains(names, name) {
			err = decoder.Decode(&l)
		} else {
			err = decoder.Decode(&struct{}{})
		}
		// One field that has changed its type must not cost the whole catalog.
		if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mismatch {
			return nil, fmt.Errorf("it is broken, or larger than 32 MiB: %w", err)
		}
		if len(l.Models) > 0 {
			f[name] = l
		}
	}
	if _, err := decoder.Token(); err != nil {
		return nil, fmt.Errorf("it is cut off: %w", err)
	}
	return f, nil
}

// chats reports whether the model is one to offer for a conversation.
func (e entry) chats() bool {
	text := func(kinds []string) bool { return kinds == nil || slices.Contains(kinds, "text") }
	converses := text(e.Modalities.Input) && text(e.Modalities.Output)
	return e.Status != "deprecated" && converses && (e.Tools || e.Limit.Context > 0)
}

func (e entry) model(name string) Model {
	m := Model{MaxOutput: e.Limit.Output, Released: e.Released, Info: providers.Info{
		Name: name, Listed: true,
		Window: cmp.Or(max(e.Limit.Input, 0), max(e.Limit.Context, 0), providers.GuessedWindow),
		Tools:  e.Tools, Reasons: e.Reasons,
		Vision: slices.Contains(e.Modalities.Input, "image"), Price: e.Cost.price(),
	}}
	if e.Options != nil {
		m.Controls = &Controls{}
	}
	for _, o := range e.Options {
		switch o.Type {
		case "effort":
			m.Controls.Efforts = o.Values
		case "toggle":
			m.Controls.Toggle = true
		case "budget_tokens":
			m.Controls.Budget = true
		}
	}
	return m
}

// price charges cached tokens as ordinary input where they have no price of their own.
func (c *cost) price() *providers.Price {
	if c == nil || c.Input == nil || c.Output == nil {
		return nil
	}
	p := &providers.Price{Input: *c.Input, Output: *c.Output, Reasoning: c.Reasoning,
		CacheRead: *cmp.Or(c.CacheRead, c.Input), CacheWrite: *cmp.Or(c.CacheWrite, c.Input)}
	for _, tier := range c.Tiers {
		if price := tier.price(); price != nil && tier.Tier.Type == "context" {
			p.Tiers = append(p.Tiers, providers.Tier{Above: tier.Tier.Size, Price: *price})
		}
	}
	slices.SortFunc(p.Tiers, func(a, b providers.Tier) int { return cmp.Compare(a.Above, b.Above) })
	if price := c.Over200k.price(); price != nil && p.Tiers == nil {
		p.Tiers = []providers.Tier{{Above: 200_000, Price: *price}}
	}
	return p
}
