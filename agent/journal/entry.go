// Package journal defines a conversation's append-only record. The agent's
// next step is a function of this record, so resuming after a crash is the
// ordinary path. Entries are stored as JSON: a field keeps its name for good.
package journal

import (
	"time"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// A Kind says what an Entry records.
type Kind string

// The kinds of Entry.
const (
	User      Kind = "user"
	Assistant Kind = "assistant"
	Proposed  Kind = "proposed" // A call waits for a person.
	Decided   Kind = "decided"
	Started   Kind = "started" // A call that changes something is about to act.
	Finished  Kind = "finished"
	Advice    Kind = "advice" // Sayso's own word to the model
	Summary   Kind = "summary"
	Ended     Kind = "ended"
)

// An Entry is one line of the record. Seq counts from 1 in each conversation.
type Entry struct {
	Seq  int    `json:"-"`
	Kind Kind   `json:"kind"`
	Text string `json:"text,omitempty"`
	// Outside marks a message or result that holds what others wrote.
	Outside bool `json:"outside,omitempty"`
	// Authors is set on a User entry that is more than its sender's own words, or that shares its conversation.
	Authors *Authors `json:"authors,omitempty"`
	// Trouble is what an Advice is about.
	Trouble string `json:"trouble,omitempty"`
	// Call is the id of the call that the entry is about, in the newest reply before it.
	Call string `json:"call,omitempty"`
	// Time is when a User or Assistant entry was recorded.
	Time time.Time `json:"time,omitzero"`
	// Sent is when a message was written, in the user's zone and as the model is shown it.
	Sent string `json:"sent,omitempty"`
	// Unlocked names the deferred tools that come with an Advice.
	Unlocked []string `json:"unlocked,omitempty"`

	Images   []Image   `json:"images,omitempty"`   // of User and Finished
	Reply    *Reply    `json:"reply,omitempty"`    // of Assistant
	Proposal *Proposal `json:"proposal,omitempty"` // of Proposed
	Decision *Decision `json:"decision,omitempty"` // of Decided
	Result   *Result   `json:"result,omitempty"`   // of Finished
	Memo     *Memo     `json:"memo,omitempty"`     // of Summary
	Outcome  Outcome   `json:"outcome,omitempty"`  // of Ended
	Receipt  *Receipt  `json:"receipt,omitempty"`  // of Ended
}

// unlocks names the deferred tools that are offered from this entry on.
func (e Entry) unlocks() []string {
	if e.Result != nil {
		return e.Result.Unlocked
	}
	return e.Unlocked
}

// Dated is a message's text, followed by its time if that is known.
func (e Entry) Dated() string {
	if e.Sent == "" {
		return e.Text
	}
	return e.Text + "\n\n[Sent " + e.Sent + "]"
}

// An Image names a picture that is saved beside the record.
type Image struct {
	MediaType string `json:"media_type"`
	Blob      string `json:"blob"`
}

// A Reply is what a model said beside its text.
type Reply struct {
	Model     string            `json:"model"`
	Iteration int               `json:"iteration"` // in its run, from 1
	Calls     []providers.Call  `json:"calls,omitempty"`
	Replay    *providers.Replay `json:"replay,omitempty"`
	// Fallback counts the models that had given out before this one answered.
	Fallback int `json:"fallback,omitempty"`
	// StaleReplay retires the replay data of all earlier replies.
	StaleReplay bool `json:"stale_replay,omitempty"`
	// Cut is what the model is told, after the results, of one more call that the output limit cut off.
	Cut string `json:"cut,omitempty"`

	// Omitted is what the request left out, and so what later ones leave out too.
	// Guide is the AGENTS.md that it had, which the rest of the run keeps.
	Omitted Omissions `json:"omitted,omitzero"`
	Guide   Guide     `json:"guide,omitzero"`
}

// Omissions are what a request leaves out of the record.
type Omissions struct {
	// Results is the Seq before which large results are stubs.
	Results int `json:"results,omitempty"`
	// Unlocks is the Seq up to which the tools that were unlocked are no longer offered.
	Unlocks int `json:"unlocks,omitempty"`
	// Refused names what a provider would not take: a picture by its blob, and a text by its entry's Seq.
	Refused []string `json:"refused,omitempty"`
}

// A Guide is the AGENTS.md of a folder. Blob names the saved copy, if there was such a file.
type Guide struct {
	Folder string `json:"folder,omitempty"`
	Blob   string `json:"blob,omitempty"`
}

// A Proposal is a request or a question, as it is put to a person.
type Proposal struct {
	Request     approval.Request `json:"request"`
	Question    *tools.Question  `json:"question,omitempty"`
	Fingerprint string           `json:"fingerprint,omitempty"`
	// Always is what that button would grant, and Task says that the call suits an allowance for the whole task.
	Always []approval.Grant `json:"always,omitempty"`
	Task   bool             `json:"task,omitempty"`
	// Reason says why a call that would otherwise run unasked needs a card.
	Reason string `json:"reason,omitempty"`
	// SignIn, if set, makes this no request for approval, but a wait for the user to sign in.
	SignIn *tools.SignInError `json:"sign_in,omitempty"`
	// Uncovered says what /undo would not take back of this call, or of a task that is allowed with it.
	Uncovered string `json:"uncovered,omitempty"`
	// Renewed says that the call was approved once, but what it would do has changed.
	Renewed bool `json:"renewed,omitempty"`
}

// A Decision is a person's word on a Proposal. The entry's Text holds the
// reason for a denial, or the answer to a question.
type Decision struct {
	Approved bool   `json:"approved,omitempty"`
	By       string `json:"by"`
	// Covered says that the card was closed because the whole task was allowed on another.
	// The call then passes the gate anew, with the allowance's rights and not those of a tap.
	Covered bool `json:"covered,omitempty"`
	// Said is what the person typed or spoke, if they did not just tap. Outside says that more came with it.
	Said    string `json:"said,omitempty"`
	Outside bool   `json:"outside,omitempty"`
}

// A Result describes a call's outcome. The text is the entry's, unless it is Saved.
type Result struct {
	Tool   string `json:"tool"`
	Size   int    `json:"size"`
	Failed bool   `json:"failed,omitempty"`
	// Saved says that the text lies beside the record, under the entry's Seq.
	Saved   bool `json:"saved,omitempty"`
	Mutated bool `json:"mutated,omitempty"`
	Keep    bool `json:"keep,omitempty"`
	// Pictured says that the entry has Images.
	Pictured bool `json:"pictured,omitempty"`
	// Instructions came with the tools that the call unlocked. They are shown even beside a stub.
	Instructions string `json:"instructions,omitempty"`

	// Plain says that the text holds nothing that others wrote. Otherwise About is the call's headline.
	Plain bool   `json:"plain,omitempty"`
	About string `json:"about,omitempty"`
	// Gives says that the text is as others wrote it, so that its links are given.
	Gives bool `json:"gives,omitempty"`
	// Server is as in the call's reach.
	Server string `json:"server,omitempty"`
	// Told is what the call or its sub-agent has sent to servers.
	Told []Told `json:"told,omitempty"`
	// Followed holds the links, not named by anyone trusted, that the call or its sub-agent has read.
	Followed []string `json:"followed,omitempty"`

	// What the agent's own tools change.
	Unlocked []string `json:"unlocked,omitempty"`
	Todos    *[]Todo  `json:"todos,omitempty"`
	Findings *string  `json:"findings,omitempty"`
	Compact  bool     `json:"compact,omitempty"`
}

// A Todo is one line of the agent's list.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status,omitempty" jsonschema:"pending, doing or done"`
}

// Mark is the sign that shows the line's status.
func (t Todo) Mark() string {
	switch t.Status {
	case "done":
		return "✓"
	case "doing":
		return "▸"
	}
	return "○"
}

// An Outcome is how a run ended. The entry's Text explains all but Answered.
type Outcome string

// The outcomes.
const (
	Answered Outcome = "answered"
	Stopped  Outcome = "stopped"
	Expired  Outcome = "expired"
	Failed   Outcome = "failed"
)
