// Package tools says what a tool is, and keeps the registry of them.
//
// A tool has two phases. Propose resolves the arguments and changes nothing;
// the Proposal that it returns can then be executed. The model can name only
// the first, and the approval gate stands between the two.
package tools

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/sayso/sayso/approval"
)

// An Audience is who gets a tool.
type Audience int

// The audiences.
const (
	Owners       Audience = iota
	Everyone              // guests too
	PrivateChats          // owners, where nobody else reads along
)

// A Spec describes a tool.
type Spec struct {
	Name string
	// Description is what the model reads. A deferred tool is listed by its first sentence.
	Description string
	// Tier is the tier of the tool's calls, unless a Proposal names its own.
	Tier approval.Tier
	// Deferred tools are listed by name; their schema is sent once they are asked for.
	Deferred bool
	Audience Audience
}

// A Tool is something that the model can call. An error from either phase
// becomes the call's result, so it should say what to do instead.
type Tool struct {
	Spec
	Schema  json.RawMessage
	Propose func(ctx context.Context, env Env, arguments json.RawMessage) (Proposal, error)
}

// Env is where, and for whom, a call runs.
type Env struct {
	Chat string // the chat's key, which outlives /new
	User string // who asked, as platform:id
	// Workspace is an absolute path, or "" where a read-only disk leaves none.
	Workspace string
	Zone      string // the chat's time zone by IANA name; "" is the host's
	Guest     bool
	// Outside says that the conversation has read content that others wrote.
	Outside bool
	// Quoted reports whether a URL stands verbatim in a user's message or in outside content.
	Quoted func(url string) bool
	// Allowed reports whether a request would pass the gate without a card.
	Allowed func(approval.Request) bool
	// Classify puts one question to the helper model.
	Classify func(ctx context.Context, system, prompt string) (string, error)
}

// A Proposal is a call that is ready to run. It holds no open resource: it may
// be dropped unexecuted, and a call that waited for a tap is proposed anew.
type Proposal struct {
	// Request is what a card shows. The caller fills in Tool, and Tier if it is empty.
	approval.Request
	// Seen identifies whatever the call depends on that the card does not show
	// in full, such as a hash of the file that it will replace.
	Seen string
	// Question, if set, is put to the user, whose answer is the result. Execute is not called.
	Question *Question
	// Execute acts, and returns promptly once ctx ends. Approved is true when a
	// tap, a grant or the high-risk policy allowed the call, and false when it
	// runs only because it was judged to be below high-risk.
	Execute func(ctx context.Context, approved bool) (Result, error)
}

// Fingerprint changes whenever an earlier approval no longer fits the proposal.
func (p Proposal) Fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", p.Tool, p.Action, p.Target, p.Detail, p.Seen))
	return hex.EncodeToString(sum[:])
}

// A Question asks the user to choose an option or to type an answer.
type Question struct {
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
}

// MaxResult is the most bytes of a result that are kept.
const MaxResult = 1 << 20

// A Result is what a call produced. The caller removes secrets from it, and
// shows the model a long Text in pages.
type Result struct {
	// Text is compact plain text for the model.
	Text string
	// Outside marks Text as written by others: it reaches the model as data.
	Outside bool
	// Keep exempts Text from offloading and compaction.
	Keep bool
	// Notice is plain text that the chat is shown.
	Notice string
	// File is sent to the chat.
	File *File
	// Undo is what reverses the call. It is stored, so its format must stay readable.
	Undo []byte
}

// A File is a named file's content.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"-"`
}

// A Group is a family of deferred tools that are only known after asking a server.
type Group struct {
	// Prefix starts the name of each tool, such as "mcp_weather_".
	Prefix string
	// Summary is the group's one line in the prompt.
	Summary string
	// Load lists the tools, from memory if it can.
	Load func(ctx context.Context) ([]Tool, error)
}
