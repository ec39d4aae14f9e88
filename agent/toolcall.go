package agent

import (
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

// A toolCall is an open call on its way to a result. Once the gate has
// examined it, it needs a card, or can be executed, or already has its result.
type toolCall struct {
	journal.Open

	// proposal is what the tool would do now, which may differ from what a person was shown before.
	proposal tools.Proposal
	// headline names the call on one line and without secrets, for progress and for the audit.
	headline string

	card        *journal.Proposal
	verdict     string // who or what allowed it
	trusted     bool   // It runs with the rights of an approved call, as in tools.Proposal.Execute.
	byPolicy    bool   // The policy alone allows it.
	taskAllowed bool   // A person has allowed the whole task.
	// mayWrite says that what it changes is to be recorded first, and unrecordable why that failed.
	mayWrite     bool
	unrecordable error

	done   bool // It has its result.
	denied bool // It was refused because nobody could be asked.
	result tools.Result
	record journal.Result
}

func (c *toolCall) fail(text string) {
	c.done, c.result, c.record.Failed = true, tools.Result{Text: text}, true
}

// harmless reports whether the call may run beside others, and again after a
// crash. A call that a person approved may not, even if the classifier now finds it read-only.
func (c *toolCall) harmless() bool {
	return c.done || c.card == nil && !c.trusted && c.proposal.Tier == approval.ReadOnly
}

// resolveFromJournal gives the call its result if that follows from the record: a crash, an answer or a denial.
func (c *toolCall) resolveFromJournal() {
	switch d := c.Decided; {
	case c.Started != "":
		c.fail(interrupted)
		c.result.Notice = "⚠️ A restart interrupted this, so its outcome is unknown. I did not repeat it.\n" +
			c.Started
	case d != nil && c.Proposal.Question != nil:
		c.done, c.result.Text = true, "The user answered: "+d.Text
	case d != nil && !d.Decision.Approved:
		text, rest := "The user denied this call", "."
		if c.Proposal.SignIn != nil {
			text = "The user did not sign in"
		}
		if d.Text != "" {
			rest = ", and wrote: " + d.Text
		}
		c.fail(text + rest)
	}
}
