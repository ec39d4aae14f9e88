package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/secret"
)

// sources knows who wrote what a run has read, and so who named each place that a call would reach.
// It goes by the journal alone. A sub-agent counts as having read all that its parent has.
type sources struct {
	conv   *conversation
	parent *conversation // nil unless conv is a sub-agent's
	hosts  place.Hosts   // that the operator has set up
}

// conversations lists the run's own last.
func (s sources) conversations() []*conversation {
	if s.parent == nil {
		return []*conversation{s.conv}
	}
	return []*conversation{s.parent, s.conv}
}

// sum is the sources of the run's conversation, with its parent's.
func (s sources) sum() (all journal.Sources) {
	for _, conv := range s.conversations() {
		one := conv.log.Sources(conv.log.Last)
		all.Exposed, all.RunExposed = all.Exposed || one.Exposed, all.RunExposed || one.RunExposed
		all.Said, all.Approved = append(all.Said, one.Said...), append(all.Approved, one.Approved...)
		all.Files, all.Followed = append(all.Files, one.Files...), append(all.Followed, one.Followed...)
		all.Told = append(all.Told, one.Told...)
	}
	return all
}

// origin says who named a place, short of the links that were given.
func (s sources) origin(p place.Place, read journal.Sources, rules approval.Gate) place.Origin {
	switch {
	case p.Origin == place.SetUp || s.hosts.Match(p.URL()):
		return place.SetUp
	case slices.ContainsFunc(read.Said, p.InWords):
		return place.Named
	case p.Kind == place.URL && slices.ContainsFunc(read.Said, place.Place{Kind: place.Host, Name: p.Host()}.InWords):
		if p.IsRoot() {
			return place.Named
		}
		return place.HostNamed
	case slices.Contains(read.Approved, p.Key()) || rules.Knows(p):
		return place.Approved
	}
	return place.Unknown
}

// gives reports whether a link stands whole in something that others wrote, and that the model cannot have shaped.
func (s sources) gives(link place.Place, read journal.Sources) bool {
	// A server that the model has itself sent the link's host could be handing it back.
	wasTold := func(server string) bool {
		return slices.ContainsFunc(read.Told, func(t journal.Told) bool {
			return t.Server == server && (t.Name == "" || strings.Contains(t.Name, link.Site()))
		})
	}
	for _, conv := range s.conversations() {
		for e, arguments := range withArguments(conv.log) {
			switch r := e.Result; {
			case e.Kind == journal.User && link.In(e.Authorship().Links):
				return true
			case e.Kind != journal.Finished:
			case slices.Contains(r.Followed, link.Key()): // Its site has had this very address before.
				return true
			case r.Gives && !wasTold(r.Server) && !echoes(arguments, link) && link.In(window.Text(e, conv.blob)):
				return true
			}
		}
	}
	return false
}

// dottedName matches whatever could be a host's name.
var dottedName = regexp.MustCompile(`[\pL\pN-]+(\.[\pL\pN-]+)+`)

// told lists the names that a call sends its server. Following a link sends none, as the model has written nothing.
func told(c *toolCall, secrets secret.Set) (all []journal.Told) {
	const most = 100
	server := c.proposal.Reach.Server
	if link, ok := c.proposal.Reach.Link(); server == "" || ok && !strings.Contains(link.Name, "#") {
		return nil
	}
	arguments := percentEscape.ReplaceAllStringFunc(
		strings.ToLower(secrets.Hide(decoded(c.Arguments))), unescape)
	names := slices.Compact(slices.Sorted(slices.Values(dottedName.FindAllString(arguments, -1))))
	if len(names) > most {
		names = []string{""}
	}
	for _, name := range names {
		all = append(all, journal.Told{Server: server, Name: name})
	}
	return all
}

// echoes reports whether arguments hold a link, however it is escaped. A fragment is never sent, but is shown again.
func echoes(arguments string, link place.Place) bool {
	_, core, hasScheme := strings.Cut(strings.ToLower(link.Key()), "://")
	if !hasScheme {
		core = strings.ToLower(link.Key())
	}
	// A page may link to the start of its own address, so an echo must end where the link does.
	ended := regexp.MustCompile(regexp.QuoteMeta(core) + `/?[.?]*($|[^\w/.?=&%~+-])`)
	return ended.MatchString(arguments) || ended.MatchString(percentEscape.ReplaceAllStringFunc(arguments, unescape))
}

var percentEscape = regexp.MustCompile(`%[0-9a-f]{2}`)

func unescape(escape string) string {
	plain, _ := url.PathUnescape(escape)
	return strings.ToLower(plain)
}

// trace fills in, for a card, where an unknown place was first seen, or else where its host was.
func (s sources) trace(p place.Place) place.Place {
	if p.Found = s.found(p.In, p.Name); p.Found == "" && p.Kind == place.URL && p.Host() != "" {
		hasHost := func(text string) bool { return strings.Contains(strings.ToLower(text), p.Host()) }
		p.Found, p.Altered = s.found(hasHost, p.Host()), true
	}
	return p
}

// found words the first entry that holds a name. A result does not count if the model had put the name in its call.
func (s sources) found(holds func(text string) bool, name string) string {
	for _, conv := range s.conversations() {
		for e, arguments := range withArguments(conv.log) {
			switch {
			case e.Kind == journal.User && holds(e.Authorship().Said):
				return "your message"
			case e.Kind == journal.User && e.Outside && holds(e.Text):
				return "a message that you did not write"
			case e.Kind != journal.Finished || e.Result.Plain || strings.Contains(arguments, strings.ToLower(name)):
			case holds(window.Text(e, conv.blob)):
				return "the result of “" + cmp.Or(e.Result.About, e.Result.Tool) + "”"
			}
		}
	}
	return ""
}

// withArguments yields a log's entries, each with the arguments of its call in lower case and without JSON's escapes.
func withArguments(log journal.Log) iter.Seq2[journal.Entry, string] {
	return func(yield func(journal.Entry, string) bool) {
		arguments := map[string]string{}
		for _, e := range log.Entries {
			if e.Kind == journal.Assistant {
				for _, call := range e.Reply.Calls {
					arguments[call.ID] = strings.ToLower(decoded(call.Arguments))
				}
			}
			if !yield(e, arguments[e.Call]) {
				return
			}
		}
	}
}

// decoded gives arguments in one spelling, whatever their order and escapes.
func decoded(arguments string) string {
	var value any
	if json.Unmarshal([]byte(arguments), &value) != nil {
		return arguments
	}
	return fmt.Sprint(value)
}
