package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

const (
	maxResultImages = 10
	maxInstructions = 4 << 10 // bytes, for each group of tools
)

// finish records the tasks' results, in order.
func (r *run) finish(ctx context.Context, tasks ...*task) error {
	var step Step
	unlocked := r.log.Unlocked(r.log.Omissions().Unlocks)
	for _, t := range tasks {
		t.record.Instructions = r.instructions(unlocked, t.record.Unlocked)
		unlocked = slices.Concat(unlocked, t.record.Unlocked)
		step.Entries = append(step.Entries, r.resultEntry(t, r.log.Last+1+len(step.Entries)))
		step.show(t.result)
		if t.denied {
			step.Denied = append(step.Denied, t.headline())
		}
	}
	return r.commit(ctx, step)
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
func (r *run) instructions(before, added []string) string {
	if len(added) == 0 {
		return ""
	}
	var all []string
	for _, g := range r.tools.Groups() {
		in := func(name string) bool { return strings.HasPrefix(name, g.Prefix) }
		if g.Instructions == nil || !slices.ContainsFunc(added, in) || slices.ContainsFunc(before, in) {
			continue
		}
		if text := strings.TrimSpace(r.cfg.Secrets.Hide(g.Instructions())); text != "" {
			all = append(all, fmt.Sprintf("[How to use %s*, from its server]\n%s", g.Prefix, window.Part(text, maxInstructions, "")))
		}
	}
	return strings.Join(all, "\n\n")
}

// resultEntry saves a large text beside the record. If that fails, the entry
// holds what the model will see of it, and its stub will say to re-run the tool.
func (r *run) resultEntry(t *task, seq int) journal.Entry {
	record := t.record
	e := journal.Entry{Seq: seq, Kind: journal.Finished, Call: t.call.ID, Outside: t.result.Outside, Result: &record}
	text := strings.ToValidUTF8(r.cfg.Secrets.Hide(t.result.Text), "\uFFFD")
	if strings.TrimSpace(text) == "" {
		text = "(no output)"
	}
	var images []providers.Image
	for _, image := range t.result.Images[:min(len(t.result.Images), maxResultImages)] {
		images = append(images, providers.Image(image))
	}
	r.attach(&e, images)
	if len(e.Images) < len(t.result.Images) {
		text += fmt.Sprintf("\n[Only %d of its %d pictures could be kept.]", len(e.Images), len(t.result.Images))
	}
	text = window.Part(text, tools.MaxResult, "")
	record.Tool, record.Size = t.call.Name, len(text)
	record.Keep, record.Pictured = t.result.Keep, len(e.Images) > 0
	e.Text = text
	if !window.Offloads(&record) {
		return e
	}
	if !r.cfg.Volatile {
		err := r.cfg.Store.SaveBlob(r.job.Conversation, window.BlobName(seq), []byte(text))
		if err == nil {
			e.Text, record.Saved = "", true
			return e
		}
		r.cfg.Log.Warn("a result could not be saved", "tool", t.call.Name, "error", err)
	}
	if len(text) > window.Whole {
		e.Text = window.Part(text, window.Whole-100, "") // This leaves room for the note of the gap, so the view does not cut it again.
	}
	return e
}

// text is an entry's whole text, or "" if that is gone.
func (r *run) text(e journal.Entry) string {
	if e.Result != nil && e.Result.Saved {
		return string(r.blob(window.BlobName(e.Seq)))
	}
	return e.Text
}
