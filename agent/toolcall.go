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

	// rules are those of the chat as the call was examined, and read is what the run had read by then.
	rules approval.Gate
	read  journal.Sources
	// ruling says with what the call runs, and verdict who or what allowed it.
	ruling  approval.Ruling
	verdict string
	card    *journal.Proposal
	// pastLimit says that the call follows a link that was given, but one too many.
	pastLimit bool
	// unrecordable is why what it changes could not be recorded first.
	unrecordable error

	done   bool // It has its result.
	denied bool // It was refused because nobody could be asked.
	result tools.Result
	record journal.Result
}

func (c *toolCall) fail(text string) {
	c.done, c.result, c.record.Failed = true, tools.Result{Text: text}, true
}

// refuse fails a call with words of Sayso's or the user's own, as its tool has not run.
func (c *toolCall) refuse(text string) {
	c.fail(text)
	c.record.Plain, c.record.Followed = true, nil
}

// mayWrite reports whether the call runs with the right to change anything.
func (c *toolCall) mayWrite() bool { return c.ruling.Trusted || c.ruling.Rule == approval.ByAllowance }

// harmless reports whether the call may run beside others, and again after a
// crash. A call that a person approved may not, even if the classifier now finds it read-only.
func (c *toolCall) harmless() bool {
	return c.done || c.card == nil && !c.ruling.Trusted && c.proposal.Tier == approval.ReadOnly
}

// resolveFromJournal gives the call its result if that follows from the record: a crash, an answer or a denial.
func (c *toolCall) resolveFromJournal() {
	switch d := c.Decided; {
	case c.Started != "":
		c.refuse(interrupted)
		c.result.Notice = "⚠️ A restart interrupted this, so its outcome is unknown. I did not repeat it.\n" +
			c.Started
	case d != nil && c.Proposal.Question != nil:
		c.done, c.record.Plain, c.result.Text = true, true, "The user answered: "+d.Text
	case d != nil && !d.Decision.Approved:
		text, rest := "The user denied this call", "."
		if c.Proposal.SignIn != nil {
			text = "The user did not sign in"
		}
		if d.Text != "" {
			rest = ", and wrote: " + d.Text
		}
		c.refuse(text + rest)
	}
}
