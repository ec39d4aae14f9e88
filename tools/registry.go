package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/sayso/sayso/internal/clip"
)

// MaxFound is how many tools one search returns.
const MaxFound = 8

// The characters that describe a deferred tool and a group in the prompt.
const (
	maxIndexLine = 100
	maxGroupLine = 240
)

// A Registry is a set of tools in a fixed order. Only its groups can come and go.
type Registry struct {
	tools  []Tool
	groups func() []Group
	// The filters are kept for groups and their tools, which arrive later.
	filters []filter
}

type filter struct {
	tool  func(Spec) bool
	group func(Group) bool
}

// ErrSameName says that a registry was given two tools of one name.
var ErrSameName = errors.New("two tools have one name")

// NewRegistry holds all tools but those whose name matches a disabled glob. Groups may be nil.
// It is asked each time that they are needed, so it must be quick and safe for concurrent use.
func NewRegistry(all []Tool, groups func() []Group, disabled []string) (Registry, error) {
	for i, t := range all {
		if slices.ContainsFunc(all[:i], func(other Tool) bool { return other.Name == t.Name }) {
			return Registry{}, fmt.Errorf("%w, %s; rename one", ErrSameName, t.Name)
		}
	}
	whole := Registry{tools: slices.Clone(all), groups: groups}
	return whole.Filter(func(s Spec) bool { return !matches(disabled, s.Name) }), nil
}

func matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	})
}

// Only narrows the registry to the tools whose name matches a glob.
func (r Registry) Only(globs []string) Registry {
	return r.narrow(filter{
		tool: func(s Spec) bool { return matches(globs, s.Name) },
		group: func(g Group) bool {
			return slices.ContainsFunc(globs, func(glob string) bool { return mayMatch(glob, g.Prefix) })
		},
	})
}

// mayMatch reports whether glob could match a name that starts with prefix.
func mayMatch(glob, prefix string) bool {
	wild := strings.IndexAny(glob, `*?[\`)
	return strings.HasPrefix(glob, prefix) || wild >= 0 && strings.HasPrefix(prefix, glob[:wild])
}

// Filter narrows the registry. A group is offered to keep under its prefix.
func (r Registry) Filter(keep func(Spec) bool) Registry {
	return r.narrow(filter{keep, func(g Group) bool { return keep(Spec{Name: g.Prefix, Deferred: true}) }})
}

func (r Registry) narrow(f filter) Registry {
	// Each run narrows the registry, and most drop nothing, so those share its list.
	if dropped := func(t Tool) bool { return !f.tool(t.Spec) }; slices.ContainsFunc(r.tools, dropped) {
		r.tools = slices.DeleteFunc(slices.Clone(r.tools), dropped)
	}
	r.filters = append(slices.Clip(r.filters), f)
	return r
}

// WithoutGroups narrows the registry to the tools that can be found without asking anyone.
func (r Registry) WithoutGroups() Registry {
	r.groups = nil
	return r
}

// Groups lists the groups as they are now.
func (r Registry) Groups() []Group {
	if r.groups == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.groups()), func(g Group) bool {
		return slices.ContainsFunc(r.filters, func(f filter) bool { return !f.group(g) })
	})
}

// All lists the tools outside groups.
func (r Registry) All() []Tool { return r.tools }

// Has reports whether a tool outside groups has this name.
func (r Registry) Has(name string) bool { return slices.ContainsFunc(r.tools, named(name)) }

func named(name string) func(Tool) bool { return func(t Tool) bool { return t.Name == name } }

// Index gives one line for each deferred tool and each group.
func (r Registry) Index() string {
	var b strings.Builder
	for _, t := range r.tools {
		if t.Deferred {
			first, _, _ := strings.Cut(t.Description, ". ")
			fmt.Fprintf(&b, "- %s: %s\n", t.Name, clip.Line(strings.TrimSuffix(first, "."), maxIndexLine))
		}
	}
	for _, g := range r.Groups() {
		fmt.Fprintf(&b, "- %s*: %s\n", g.Prefix, r.summary(g))
	}
	return b.String()
}

// summary keeps a group's line from naming a tool that the registry lacks.
func (r Registry) summary(g Group) string {
	var kept []string
	for _, name := range g.Names {
		if r.keeps(Spec{Name: name, Deferred: true}) {
			kept = append(kept, strings.TrimPrefix(name, g.Prefix))
		}
	}
	if len(kept) == len(g.Names) {
		return g.Summary
	}
	return cmp.Or(clip.Line(strings.Join(kept, ", "), maxGroupLine), "no tools are known")
}

func (r Registry) keeps(s Spec) bool {
	return !slices.ContainsFunc(r.filters, func(f filter) bool { return !f.tool(s) })
}

// Find returns the tool with this name, asking its group if it has one.
func (r Registry) Find(ctx context.Context, name string) (Tool, error) {
	if i := slices.IndexFunc(r.tools, named(name)); i >= 0 {
		return r.tools[i], nil
	}
	grouped, err := r.load(ctx, func(g Group) bool { return strings.HasPrefix(name, g.Prefix) })
	if i := slices.IndexFunc(grouped, named(name)); i >= 0 {
		return grouped[i], nil
	}
	return Tool{}, cmp.Or(err, fmt.Errorf("there is no tool named %q; use one that is listed", clip.Line(name, 80)))
}

// Search returns the first MaxFound of Matches.
func (r Registry) Search(ctx context.Context, query string) ([]Tool, error) {
	found, err := r.Matches(ctx, query)
	return found[:min(len(found), MaxFound)], err
}

// Matches returns the deferred tools that match query, best first, along with
// an error for each group that could not be asked. Groups that the query names
// are asked; the others only when nothing else matches.
func (r Registry) Matches(ctx context.Context, query string) ([]Tool, error) {
	words := strings.FieldsFunc(strings.ToLower(query), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '-'
	})
	hinted := func(g Group) bool {
		return score(Spec{Name: g.Prefix, Description: g.Summary}, words) > 0 ||
			slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, strings.ToLower(g.Prefix)) })
	}
	grouped, err := r.load(ctx, hinted)
	if found := rank(slices.Concat(r.tools, grouped), words); len(found) > 0 || err != nil {
		return found, err
	}
	grouped, err = r.load(ctx, func(g Group) bool { return !hinted(g) })
	return rank(grouped, words), err
}

func (r Registry) load(ctx context.Context, wanted func(Group) bool) (loaded []Tool, err error) {
	for _, g := range r.Groups() {
		if wanted(g) {
			tools, failure := g.Load(ctx)
			loaded, err = append(loaded, tools...), errors.Join(err, failure)
		}
	}
	return slices.DeleteFunc(loaded, func(t Tool) bool { return !r.keeps(t.Spec) }), err
}

// rank sorts the matching deferred tools, and drops those with less than a third of the best score.
func rank(tools []Tool, words []string) []Tool {
	best := 1
	for _, t := range tools {
		if t.Deferred {
			best = max(best, score(t.Spec, words))
		}
	}
	tools = slices.DeleteFunc(tools, func(t Tool) bool { return !t.Deferred || 3*score(t.Spec, words) < best })
	slices.SortStableFunc(tools, func(a, b Tool) int { return score(b.Spec, words) - score(a.Spec, words) })
	return tools
}

func score(s Spec, words []string) (points int) {
	name, description := strings.ToLower(s.Name), strings.ToLower(s.Description)
	for _, w := range words {
		switch {
		case w == name:
			points += 20
		case len(w) > 2 && strings.Contains(name, w), // "a" is in most names
			slices.Contains(strings.Split(name, "_"), w):
			points += 3
		case len(w) > 3 && strings.Contains(description, w):
			points++
		}
	}
	return points
}
