package approval

import (
	"slices"
	"strings"

	"github.com/sayso/sayso/approval/place"
)

// MaxPlaces is how many places a card lists. One with more has no Always.
const MaxPlaces = 8

// keys lists the sets of grants that each cover what r does. A card offers the first, as the others are too wide.
func (r Request) keys() [][]Grant {
	reach, tool := r.Reach, Grant{Scope: ToolScope, Name: r.Tool}
	switch {
	case r.Command != nil:
		return r.Command.keys(reach)
	case reach.Changes == Workspace:
		return [][]Grant{{AllFiles()}, {{Scope: FilesScope, Name: r.Tool}}}
	case reach.Changes == Nothing && reach.Server != "" && reach.Server != r.Tool:
		return [][]Grant{{{Scope: ReadingScope, Name: reach.Server}}, {tool}}
	case reach.Server != "":
		return [][]Grant{{tool}}
	case reach.Changes == Nothing && len(reach.Places) == 1 && reach.Places[0].URL() != nil && len(reach.Secrets) == 0:
		// A host's grant is for reading in public, so it covers neither a change nor a secret.
		return [][]Grant{{{Scope: HostScope, Name: place.Hostname(reach.Places[0].URL())}}}
	}
	return nil
}

// Always returns what that button would grant on r's card: each key, and each key at each place.
// It returns nothing if there is nothing new to grant.
func (g Gate) Always(r Request) (grants []Grant) {
	keys := r.keys()
	if len(keys) == 0 || r.Reach.Changes == Instructions || len(r.Reach.Places) > MaxPlaces {
		return nil
	}
	for _, key := range keys[0] {
		key.Unaddressed = r.Reach.IsUnaddressed()
		grants = append(grants, key)
		if key.Unaddressed || key.Scope == HostScope || key.Scope == exactScope {
			continue
		}
		for _, p := range r.Reach.Places {
			if at := key.at(p); !slices.Contains(grants, at) {
				grants = append(grants, at)
			}
		}
	}
	if all(grants, func(grant Grant) bool { return slices.Contains(g.Grants, grant) }) {
		return nil
	}
	return grants
}

// Mend names the settings that would let r run where nobody can tap. It is "" if none would.
func (g Gate) Mend(r Request) string {
	var hosts []string
	setUp := r
	setUp.Reach.Places = slices.Clone(r.Reach.Places)
	for i, p := range r.Reach.Places {
		if p.Host() != "" && p.Origin != place.SetUp {
			hosts, setUp.Reach.Places[i].Origin = append(hosts, p.Host()), place.SetUp
		}
	}
	names := []string{r.Tool}
	if r.Command != nil && len(r.Command.Keys) > 0 && !r.Command.Destroys {
		names = nil
		for _, key := range r.Command.Keys {
			names = append(names, key.Name)
		}
	}
	lenient := g
	lenient.Standing = slices.Concat(g.Standing, names)
	allowHosts := "SAYSO_WEB_ALLOWED_HOSTS=" + strings.Join(slices.Compact(hosts), ",")
	autoApprove := "SAYSO_AUTO_APPROVE=" + strings.Join(names, ",")
	switch {
	case r.Reach.Changes == Instructions:
		return ""
	case g.Judge(setUp).Rule != NoRule:
		return allowHosts
	case lenient.Judge(r).Rule != NoRule:
		return autoApprove
	case lenient.Judge(setUp).Rule != NoRule:
		return autoApprove + " with " + allowHosts
	}
	return "SAYSO_APPROVAL_POLICY=high-risk"
}
