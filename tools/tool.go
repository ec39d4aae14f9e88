// Package tools says what a tool is, and keeps the registry of them.
//
// A tool has two phases. Propose resolves the arguments and changes nothing;
// the Proposal that it returns can then be executed. The model can name only
// the first, and the approval gate stands between the two.
package tools

import (
	"github.com/sayso/sayso/approval/place"

	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/digest"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/internal/undo"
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
	// Members extends a tool for Owners or PrivateChats to those whom an owner has invited.
	Members bool
	// Plain says that no result or error of the tool holds words that others wrote,
	// unless it is marked Outside. Any other tool's result exposes its conversation.
	Plain bool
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
	Run  string // the id of the run, which its sub-agents share
	User string // who asked, as platform:id
	// Workspace is an absolute path, or "" where a read-only disk leaves none.
	Workspace string
	// Folder is where relative paths and commands start, as a slash-separated
	// path inside the workspace. "" is the workspace itself.
	Folder string
	// ReadPaths are absolute paths outside the workspace that may be read, and never written.
	ReadPaths []string
	Zone      string // the chat's time zone by IANA name; "" is the host's
	Guest     bool
	Member    bool // someone whom an owner invited, and whose files have a limit
	Private   bool // nobody else reads along
	// Task says that the run has been allowed to change its workspace without further cards.
	Task bool
	// Secrets are to be hidden in any text before it is shortened, since part of one would not be recognised.
	Secrets secret.Set
	// Progress, if not nil, shows one line of what a slow call is doing. It never blocks.
	Progress func(line string)
	// Background, if not nil, starts a job that outlives the call, and returns its id.
	Background func(Job) (id string, err error)
	// Ask, if not nil, puts a question to the user while the call runs, and waits for the answer.
	Ask func(context.Context, Question) (answer string, err error)
	// Earlier holds the effects of the calls before this one on the same card, in order.
	Earlier []Effect
	// Exposed and RunExposed are as in approval.Gate.
	Exposed, RunExposed bool
	// Named reports whether a place stands in the user's own words.
	Named func(place.Place) bool
	// HasTool, if not nil, reports whether the run has a tool. One that it lacks must not be offered in another guise.
	HasTool func(name string) bool
	// Allowed reports whether a request would pass the gate without a card.
	Allowed func(approval.Request) bool
	// Classify puts one question to the helper model.
	Classify func(ctx context.Context, system, prompt string) (string, error)
}

// A Job is work that goes on after its call has returned.
type Job struct {
	// Command is what people are shown of it, and Origin is the run that started it.
	Command, Origin string
	// Run does the work until it is done or ctx ends, and writes its output to out.
	// Status says how it ended, such as "exit status 1"; an error, that it could not run.
	Run func(ctx context.Context, out io.Writer) (status string, err error)
}

// A Proposal is a call that is ready to run. It holds no open resource: it may
// be dropped unexecuted, and a call that waited for a tap is proposed anew.
type Proposal struct {
	// Request is what a card shows. The caller fills in Tool, and Tier and Reach.Changes if they are empty.
	approval.Request
	// Seen identifies whatever the call depends on that the card does not show
	// in full, such as a hash of the file that it will replace.
	Seen string
	// Changes is what the call may change, and so what is recorded before it for /undo.
	Changes undo.Scope
	// Effects are set by calls that only change files. Several of those can share a card.
	Effects []Effect
	// Question, if set, is put to the user, whose answer is the result. Execute is not called.
	Question *Question
	// Execute acts within the reach that was allowed, and returns promptly once ctx ends.
	// That is less than it asked for only if the request's reach is Sandboxed.
	Execute func(ctx context.Context, allowed approval.Reach) (Result, error)
}

// An Effect is what a proposed call will do to one path of the workspace.
type Effect struct {
	Path string // slash-separated, from the workspace's top
	// Written says that the path will be a file that holds Content. Otherwise it is moved or deleted.
	Written bool
	Content []byte
}

// Fingerprint changes whenever an earlier approval no longer fits the proposal.
func (p Proposal) Fingerprint() string {
	return digest.Of(fmt.Sprintf("%q %q %q %q %q", p.Tool, p.Action, p.Target, p.Detail, p.Seen))
}

// A Question asks the user to choose an option or to type an answer.
type Question struct {
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
}

// A SignInError says that a call did nothing, because its server wants the
// user to sign in first. The call is made again once they have.
type SignInError struct {
	Server string `json:"server"`
	// URL is where to sign in. It is for the user alone, so Error leaves it out.
	URL string `json:"url"`
}

func (e *SignInError) Error() string { return e.Server + " needs the user to sign in, with /mcp" }

// MaxResult is the most bytes of a result that are kept.
const MaxResult = 1 << 20

// A Result is what a call produced. The caller removes secrets from it, and
// shows the model a long Text in pages.
type Result struct {
	// Text is compact plain text for the model.
	Text string
	// Images are shown to the model along with Text.
	Images []Image
	// Outside marks Text as written by others: it reaches the model as data.
	Outside bool
	// AsWritten says that the model cannot have shaped Text, so that its links may be followed without a card.
	// Digest is that of the file that Text was read from. Its links count so too, if a person sent that very file.
	AsWritten bool
	Digest    string
	// Keep exempts Text from offloading and compaction.
	Keep bool
	// Notice is plain text that the chat is shown.
	Notice string
	// Remembered is a note that the call has saved. The chat is shown those of one run together, at its end.
	Remembered string
	// File is sent to the chat.
	File *File
	// Saved is the path in the workspace of a new file that is the user's to keep, and that no /undo takes back.
	Saved string
}

// An Image is a picture that a model can take, with its media type, such as "image/png".
type Image struct {
	MediaType string
	Data      []byte
}

// A File is a named file's content: Data or, for one that may be large, the file at Path.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"-"`
	Path string `json:"path,omitempty"`
}

// Open returns the content and its size in bytes.
func (f File) Open() (io.ReadCloser, int64, error) {
	if f.Path == "" {
		return io.NopCloser(bytes.NewReader(f.Data)), int64(len(f.Data)), nil
	}
	info, err := os.Stat(f.Path)
	if err != nil {
		return nil, 0, err
	}
	content, err := os.Open(f.Path)
	return content, info.Size(), err
}

// A Group is a family of deferred tools that are only known after asking a server.
type Group struct {
	// Prefix starts the name of each tool, such as "mcp_weather_".
	Prefix string
	// Summary is the group's one line in the prompt.
	Summary string
	// Names are the tools that Summary may mention. A registry that lacks any
	// of them shows the others in Summary's place.
	Names []string
	// Load lists the tools, from memory if it can.
	Load func(ctx context.Context) ([]Tool, error)
	// Instructions, if not nil, is asked after Load. The model gets its text along with the first of the tools.
	Instructions func() string
}
