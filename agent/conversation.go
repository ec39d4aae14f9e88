package agent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/providers"
)

// An outlet is the part of a Host that hears what a run does.
type outlet interface {
	Commit(ctx context.Context, step Step) error
	Observe(Event)
}

// A conversation is the journal that a run reads and adds to, with the blobs beside it.
// Every step and event leaves through it, so this is where their secrets are hidden.
type conversation struct {
	name  string
	runID string
	child bool // It is a sub-agent's.
	log   journal.Log

	out     outlet // It is nil if the caller commits the steps itself.
	store   Store
	secrets secret.Set
	logger  *slog.Logger
}

func (c *conversation) memo() journal.Memo { return c.log.Memo(c.log.Last) }

func (c *conversation) record(ctx context.Context, entries ...journal.Entry) error {
	return c.commit(ctx, Step{Entries: entries})
}

// seal makes a step ready for the host: it numbers and dates the entries, and hides secrets.
func (c *conversation) seal(step Step) Step {
	step.Conversation, step.Child = c.name, c.child
	c.log.Number(step.Entries)
	now := time.Now().UTC().Truncate(time.Millisecond)
	for i := range step.Entries {
		switch e := &step.Entries[i]; e.Kind {
		case journal.User, journal.Assistant:
			e.Time = now
		case journal.Ended:
			e.Receipt = c.receipt(step.Entries[:i], e.Outcome, now)
		}
	}
	hideStep(c.secrets, &step)
	return step
}

// receipt sums up the run, whose last entries are not in the log yet.
func (c *conversation) receipt(last []journal.Entry, outcome journal.Outcome, now time.Time) *journal.Receipt {
	log := journal.Log{Summary: c.log.Summary, Entries: slices.Concat(c.log.Entries, last)}
	receipt := log.Receipt(c.log.Last + len(last))
	receipt.Run, receipt.SubAgent, receipt.Outcome = c.runID, c.subAgent(), outcome
	receipt.Duration = now.Sub(cmp.Or(receipt.Began, now)).Milliseconds()
	return &receipt
}

// subAgent names the run if it is a sub-agent's.
func (c *conversation) subAgent() string {
	if !c.child {
		return ""
	}
	return c.name
}

func (c *conversation) commit(ctx context.Context, step Step) error {
	step = c.seal(step)
	if err := c.out.Commit(ctx, step); err != nil {
		return err
	}
	for i, e := range c.log.Entries {
		if slices.Contains(step.Forget, e.Seq) {
			c.log.Entries[i].Text = ""
		}
	}
	c.log.Add(step.Entries...)
	return nil
}

func (c *conversation) observe(e Event) {
	e.Conversation, e.Child, e.Text = c.name, c.child, c.secrets.Hide(e.Text)
	c.out.Observe(e)
}

// blob returns what is saved beside the journal.
// What cannot be read counts as gone, so the model is told to re-run the tool.
func (c *conversation) blob(name string) []byte {
	data, err := c.store.Blob(c.name, name)
	if err != nil {
		c.logger.Warn("a saved result could not be read", "error", err)
	}
	return data
}

func (c *conversation) saveBlob(name string, data []byte) error {
	return c.store.SaveBlob(c.name, name, data)
}

// attach saves pictures beside a numbered entry, and reports whether it saved them all.
func (c *conversation) attach(e *journal.Entry, images []providers.Image) bool {
	for i, image := range images {
		name := fmt.Sprintf("%d.%d", e.Seq, i)
		if err := c.saveBlob(name, image.Data); err != nil {
			c.logger.Warn("a picture could not be saved", "error", err)
			continue
		}
		e.Images = append(e.Images, journal.Image{MediaType: image.MediaType, Blob: name})
	}
	return len(e.Images) == len(images)
}

// childLog reads the journal of the sub-agent that a call starts.
func (c *conversation) childLog(call journal.Open) (journal.Log, error) {
	return c.store.Log(childName(c.name, call))
}
