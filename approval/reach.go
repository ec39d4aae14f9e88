package approval

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/sayso/sayso/approval/place"
)

// An Extent is what a call may change.
type Extent string

// The extents. A tool that names none changes Nothing if its tier is read-only, and a Service otherwise.
const (
	Nothing Extent = "nothing"
	// Chat is an addition that only its own chat will see, such as a reminder.
	Chat Extent = "chat"
	// Belongings are what Sayso keeps for a person: a note is saved, or something of theirs is dropped.
	Belongings Extent = "belongings"
	// Workspace needs no network and no secret, so a task's allowance covers it.
	Workspace Extent = "workspace"
	// Machine is all that an approved command gets: the workspace, the home, the opened paths and the network.
	Machine Extent = "machine"
	// Service is something outside, which /undo cannot take back.
	Service Extent = "service"
	// Instructions are what the agent will do later, unasked. Only a tap allows a change to them.
	Instructions Extent = "instructions"
)

// A Reach is all that a call may touch. The card is worded from it, the gate decides on it, and the call is
// executed with as much of it as was allowed.
type Reach struct {
	Changes Extent `json:"changes,omitempty"`
	// Server names the MCP server or the custom tool that is given the call.
	Server string        `json:"server,omitempty"`
	Places []place.Place `json:"places,omitempty"`
	// Sends says that a call which only reads carries more of the model's words than its one address.
	Sends   bool     `json:"sends,omitempty"`
	Secrets []string `json:"secrets,omitempty"`
	// Sandboxed says that the kernel keeps the call to the reach that it is executed with.
	Sandboxed bool `json:"sandboxed,omitempty"`
}

// Link returns the address that the call follows, if reading that is all it does.
func (r Reach) Link() (place.Place, bool) {
	if r.Changes != Nothing || r.Sends || len(r.Places) != 1 || r.Places[0].Kind != place.URL {
		return place.Place{}, false
	}
	return r.Places[0], true
}

// Approved is the reach of a call that a tap or a grant has allowed.
func (r Request) Approved() Reach {
	if r.Reach.Sandboxed || r.Command != nil {
		r.Reach.Changes = Machine
	}
	return r.Reach
}

// ServerReach is the reach of a call to an MCP server or a custom tool, as far as its JSON arguments tell.
func ServerReach(server string, onlyReads bool, schema, arguments []byte) Reach {
	found := place.InArguments(arguments, onlyReads)
	r := Reach{Changes: Service, Server: server, Places: found.Places}
	if onlyReads {
		mentioned := func(p place.Place) bool { return p.Mentioned }
		// A choice that the schema offers, such as a format, is not of the model's writing.
		written := slices.DeleteFunc(found.Texts, func(text string) bool {
			return bytes.Contains(schema, []byte(strconv.Quote(text)))
		})
		r.Changes, r.Sends = Nothing, len(written) > 1 || slices.ContainsFunc(r.Places, mentioned)
	}
	return r
}

// IsUnaddressed reports whether the call changes something outside, and does not name where. A place
// in its content does not say that, or a known address in any spare field would make a grant hold.
func (r Reach) IsUnaddressed() bool {
	const shortest = 3 // An id such as 7 stands in the user's words by chance.
	addresses := func(p place.Place) bool { return !p.Mentioned && len(p.Name) >= shortest }
	return r.Changes == Service && !slices.ContainsFunc(r.Places, addresses)
}
