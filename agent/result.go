package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

const (
	maxResultImages = 10
	maxInstructions = 4 << 10 // bytes, for each group of tools
)

// results puts what tools have produced on record, in the form in which the model will see it.
type results struct {
	conv     *conversation
	tools    tools.Registry
	volatile bool // as in Config
}

// record commits the results of some calls, in order.
func (r results) record(ctx context.Context, calls ...*toolCall) error {
	var step Step
	unlocked := r.conv.log.Unlocked(r.conv.log.Omissions().Unlocks)
	for _, c := range calls {
		c.record.Instructions = r.instructions(unlocked, c.record.Unlocked)
		unlocked = slices.Concat(unlocked, c.record.Unlocked)
		step.Entries = append(step.Entries, r.keep(c, r.conv.log.Last+1+len(step.Entries)))
		step.show(c.result)
		// Any other call that needed a rule has been audited as it started.
		if link, ok := c.ruling.Reach.Link(); ok && link.Origin == place.Given && !c.record.Mutated {
			step.Audit = append(step.Audit, Action{c.headline, c.verdict})
		}
		if c.denied {
			step.Denied = append(step.Denied, c.headline)
		}
	}
	return r.conv.commit(ctx, step)
}

// show adds what the chat gets of a result.
func (s *Step) show(result tools.Result) {
	if result.Notice != "" {
		s.Notices = append(s.Notices, result.Notice)
	}
	if result.Remembered != "" {
		s.Remembered = append(s.Remembered, result.Remembered)
	}
	if result.File != nil {
		s.Files = append(s.Files, *result.File)
	}
}

// instructions gives what a group has to say when added holds the first of its tools to be unlocked.
func (r results) instructions(before, added []string) string {
	if len(added) == 0 {
		return ""
	}
	var all []string
	for _, g := range r.tools.Groups() {
		in := func(name string) bool { return strings.HasPrefix(name, g.Prefix) }
		if g.Instructions == nil || !slices.ContainsFunc(added, in) || slices.ContainsFunc(before, in) {
			continue
		}
		if text := strings.TrimSpace(r.conv.secrets.Hide(g.Instructions())); text != "" {
			text = window.Part(text, maxInstructions, "")
			all = append(all, fmt.Sprintf("[How to use %s*, from its server]\n%s", g.Prefix, text))
		}
	}
	return strings.Join(all, "\n\n")
}

// keep makes a result's entry, and saves a large text beside the record. If that fails, the
// entry holds what the model will see of it, and its stub will say to re-run the tool.
func (r results) keep(c *toolCall, seq int) journal.Entry {
	record := c.record
	e := journal.Entry{Seq: seq, Kind: journal.Finished, Call: c.ID, Outside: c.result.Outside, Result: &record}
	text := strings.ToValidUTF8(r.conv.secrets.Hide(c.result.Text), "\uFFFD")
	if strings.TrimSpace(text) == "" {
		text = "(no output)"
	}
	var images []providers.Image
	for _, image := range c.result.Images[:min(len(c.result.Images), maxResultImages)] {
		images = append(images, providers.Image(image))
	}
	r.conv.attach(&e, images)
	if len(e.Images) < len(c.result.Images) {
		text += fmt.Sprintf("\n[Only %d of its %d pictures could be kept.]", len(e.Images), len(c.result.Images))
	}
	text = window.Part(text, tools.MaxResult, "")
	record.Tool, record.Size = c.Name, len(text)
	if record.Plain = record.Plain && !c.result.Outside; !record.Plain {
		record.About, record.Server = c.headline, c.proposal.Reach.Server
		record.Told = append(record.Told, told(c, r.conv.secrets)...)
		record.Gives = c.result.AsWritten || c.result.Digest != "" && slices.Contains(c.read.Files, c.result.Digest)
	}
	record.Keep, record.Pictured = c.result.Keep, len(e.Images) > 0
	e.Text = text
	if !window.Offloads(&record) {
		return e
	}
	if !r.volatile {
		err := r.conv.saveBlob(window.BlobName(seq), []byte(text))
		if err == nil {
			e.Text, record.Saved = "", true
			return e
		}
		r.conv.logger.Warn("a result could not be saved", "tool", c.Name, "error", err)
	}
	if len(text) > window.Whole {
		// This leaves room for the note of the gap, so that the view does not cut the text again.
		e.Text = window.Part(text, window.Whole-100, "")
	}
	return e
}
