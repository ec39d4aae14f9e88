package approval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval/place"
)

// A Gate holds everything that can allow a call in a person's place, and what the conversation has read.
type Gate struct {
	Policy Tier
	// Standing is the operator's list of tool names and command keys.
	Standing []string
	Grants   []Grant
	// Task is an allowance for one run, which covers whatever keeps to the workspace.
	Task bool

	// Exposed says that the conversation holds words that neither its user nor the operator wrote.
	// RunExposed says that this very run has read some.
	Exposed, RunExposed bool
}

// A Rule is what lets a call through.
type Rule int

// The rules, in the order in which they are tried.
const (
	NoRule Rule = iota
	ByPolicy
	ByGrant
	ByAllowance
)

// A Ruling is the gate's word on a call.
type Ruling struct {
	Rule Rule
	// By names the rule, for the audit.
	By string
	// Reach is what the call is executed with.
	Reach Reach
	// Trusted says that the call has all the rights that a tap would give it.
	Trusted bool
}

// Judge decides whether r may run without asking. Each of its places must have its Origin.
func (g Gate) Judge(r Request) Ruling {
	if r.Reach.Changes == Instructions {
		return Ruling{}
	}
	if r.Tier.within(g.Policy) && (g.Policy == HighRisk || !g.Exposed || g.isSafeUnasked(r.Reach)) {
		// A call that runs only because it was judged harmless is confined as if the judgement could be wrong.
		harmless := r.Tier == ReadOnly || r.Tier == LowRisk
		ruling := Ruling{Rule: ByPolicy, By: "policy " + string(g.Policy), Reach: r.Approved(), Trusted: !harmless}
		if harmless && r.Reach.Sandboxed {
			ruling.Reach = Reach{Changes: Nothing, Sandboxed: true}
		}
		if g.Policy != HighRisk && !r.Reach.Sandboxed {
			ruling.By += g.atPlaces(r.Reach)
		}
		return ruling
	}
	if by, ok := g.granted(r); ok {
		return Ruling{Rule: ByGrant, By: by + g.atPlaces(r.Reach), Reach: r.Approved(), Trusted: true}
	}
	if g.Task && r.Reach.Changes == Workspace {
		return Ruling{Rule: ByAllowance, By: "the task's allowance",
			Reach: Reach{Changes: Workspace, Sandboxed: r.Reach.Sandboxed}}
	}
	return Ruling{}
}

// isSafeUnasked reports whether a fooled model could do no harm with a call that its tier lets run.
func (g Gate) isSafeUnasked(r Reach) bool {
	switch {
	case r.Sandboxed: // It will have no network, and change nothing.
		return true
	case r.Changes == Belongings:
		return !g.RunExposed
	case r.Changes == Service:
		return false
	}
	return all(r.Places, func(p place.Place) bool {
		asItStood := p.Origin == place.Named || p.Origin == place.Approved || p.Origin == place.Given
		return p.Origin == place.SetUp || asItStood && !r.Sends
	})
}

// granted reports whether grants cover both what r does and where it goes, and names them.
func (g Gate) granted(r Request) (by string, ok bool) {
	if r.Reach.Changes == Belongings && g.RunExposed {
		return "", false
	}
	// A whole tool is too wide a thing to lend a secret to.
	whole := Grant{Scope: ToolScope, Name: r.Tool}
	if slices.Contains(g.Standing, r.Tool) && len(r.Reach.Secrets) == 0 && g.reaches(r, whole, true) {
		return "SAYSO_AUTO_APPROVE " + r.Tool, true
	}
	for _, keys := range r.keys() {
		var sources []string
		for _, key := range keys {
			switch {
			case g.holds(key) && g.reaches(r, key, false):
				sources = append(sources, "grant "+key.subject())
			case key.Scope == CommandScope && slices.Contains(g.Standing, key.Name) && g.reaches(r, key, true):
				sources = append(sources, "SAYSO_AUTO_APPROVE "+key.Name)
			}
		}
		if len(keys) > 0 && len(sources) == len(keys) {
			return strings.Join(sources, ", "), true
		}
	}
	return "", false
}

// holds reports whether the chat has a grant for a key, and whether that still counts.
func (g Gate) holds(key Grant) bool {
	return slices.ContainsFunc(g.Grants, func(held Grant) bool {
		return held.Key() == key && (!held.Unaddressed || !g.Exposed)
	})
}

// reaches reports whether the grant for a key goes as far as r does. Standing says that it is the operator's.
func (g Gate) reaches(r Request, key Grant, standing bool) bool {
	switch {
	case key.Scope == HostScope, key.Scope == exactScope: // The key itself says where the call goes.
		return true
	case !g.Exposed && (standing || key.Scope != CommandScope):
		return true
	case r.Reach.IsUnaddressed():
		return false
	}
	_, isLink := r.Reach.Link()
	return all(r.Reach.Places, func(p place.Place) bool {
		switch p.Origin {
		case place.Named, place.SetUp:
			return true
		case place.HostNamed: // People type a link as a bare host, which must not open all of that host to reading.
			if r.Reach.Changes != Nothing {
				return true
			}
		case place.Approved, place.Given:
			if r.Reach.Changes == Nothing && (p.Origin.Known() || isLink) {
				return true
			}
		case place.Unknown:
		}
		addressed := place.Place{Kind: p.Kind, Name: p.Name}
		return slices.Contains(g.Grants, key.at(p)) || slices.Contains(g.Grants, key.at(addressed))
	})
}

// Knows reports whether a place was on the card of one of the chat's grants.
func (g Gate) Knows(p place.Place) bool {
	return slices.ContainsFunc(g.Grants, func(held Grant) bool { return held.At == p.Key() && !held.Mention })
}

// atPlaces says why a call's places were no obstacle, where that was in question.
func (g Gate) atPlaces(r Reach) string {
	if !g.Exposed || len(r.Places) == 0 {
		return ""
	}
	var reasons []string
	for _, p := range r.Places {
		reason := cmp.Or(map[place.Origin]string{
			place.Named: "an address in your words", place.HostNamed: "a host in your words",
			place.SetUp: "a host that was set up", place.Given: "a link as it was given",
		}[p.Origin], "an address from an earlier card")
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return ", at " + strings.Join(reasons, " and ")
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}
