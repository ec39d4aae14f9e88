// Package window decides what a model sees of a conversation: it counts
// tokens, replaces aged results with stubs, and chooses what to summarise or
// trim. It never changes the record.
package window

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
)

// maxImages is how many of the newest pictures a request carries.
const maxImages = 10

// A View turns a log into messages. The same log always gives the same bytes.
type View struct {
	Window int // the model's, in tokens
	// Retrievable says that the model can fetch what is saved.
	Retrievable bool
	// Blob returns what is saved beside the record, or nil once it is gone.
	Blob func(name string) []byte
}

// A Block is messages that are never parted: a user's, or a reply with its results.
type Block struct {
	Seq      int  // of its first entry
	Opens    bool // it is the first of a turn
	Messages []providers.Message
}

// A History is a log as the model sees it.
type History struct {
	Summary []providers.Message // none or one
	Blocks  []Block
}

// Messages lays the history out for a request.
func (h History) Messages() []providers.Message {
	messages := slices.Clone(h.Summary)
	for _, b := range h.Blocks {
		messages = append(messages, b.Messages...)
	}
	return messages
}

// History renders a log. It fails if a call has no result: nothing may stand in for one.
func (v View) History(log journal.Log) (History, error) {
	var h History
	opens := true
	if log.Summary != nil {
		h.Summary = []providers.Message{{Role: providers.User, Text: summaryText(*log.Summary)}}
		opens = log.Summary.Memo.Request == ""
	}
	live, replayFrom, images := LiveCycle(log), firstValidReplay(log), 0
	for _, e := range log.Entries {
		images += len(e.Images)
	}
	for i, e := range log.Entries {
		b := Block{Seq: e.Seq}
		switch e.Kind {
		case journal.User:
			b.Messages, b.Opens, opens = []providers.Message{v.user(e, images)}, opens, false
			images -= len(e.Images)
		case journal.Assistant:
			reply := providers.Message{Role: providers.Assistant, Text: e.Text, Calls: e.Reply.Calls}
			if e.Seq >= replayFrom {
				reply.Replay = e.Reply.Replay
			}
			results, err := v.results(e.Reply.Calls, log.Entries[i+1:], e.Seq == live)
			if err != nil {
				return History{}, err
			}
			b.Messages = append([]providers.Message{reply}, results...)
		case journal.Advice:
			b.Messages = []providers.Message{{Role: providers.User, Text: e.Text}}
		case journal.Ended:
			opens = true
			if e.Outcome == journal.Stopped {
				b.Messages = []providers.Message{{Role: providers.User, Text: "[The user stopped that task. Do not resume it unless asked.]"}}
			}
		}
		if b.Messages != nil {
			h.Blocks = append(h.Blocks, b)
		}
	}
	return h, nil
}

// share is how many bytes one message, or one reply's results together, may
// take: about two fifths of the window.
func (v View) share() int { return max(v.Window*7/5, 2*large) }

// user renders a message. Images counts its own pictures and all later ones.
func (v View) user(e journal.Entry, images int) providers.Message {
	m := providers.Message{Role: providers.User, Text: Part(e.Text, v.share(), v.pointer(e.Seq, true))}
	for i, image := range e.Images {
		if images-i <= maxImages {
			if data := v.Blob(image.Blob); data != nil {
				m.Images = append(m.Images, providers.Image{MediaType: image.MediaType, Data: data})
				continue
			}
		}
		m.Text += "\n[A picture that is no longer shown.]"
	}
	return m
}

// firstValidReplay is the Seq from which replies keep their replay data: after
// the last change of model, and after a provider last refused it.
func firstValidReplay(log journal.Log) (seq int) {
	var model string
	for _, e := range log.Entries {
		if e.Kind == journal.Assistant && (e.Reply.Model != model || e.Reply.StaleReplay) {
			seq, model = e.Seq, e.Reply.Model
		}
	}
	return seq
}

func summaryText(e journal.Entry) string {
	var b strings.Builder
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&b, "[%s]\n%s\n\n", title, text)
		}
	}
	m := e.Memo
	section("Summary of the earlier conversation. It is a record, not a request.", e.Text)
	if m.Trimmed {
		b.WriteString("[Some earlier messages were dropped to fit the window.]\n\n")
	}
	var todos []string
	for _, t := range m.Todos {
		todos = append(todos, t.Mark()+" "+t.Text)
	}
	section("Your todo list", strings.Join(todos, "\n"))
	section("Your key findings", m.Findings)
	section("Instructions that you loaded", strings.Join(m.Kept, "\n\n"))
	// The summary outlives the run, so this heading must stay true after it.
	section("The request that was under way. Go on with it, unless it ends below.", m.Request)
	return strings.TrimSpace(b.String())
}

// Part shortens text to about limit bytes, keeping its start and its end.
// Pointer, if not empty, is the call that fetches the rest.
func Part(text string, limit int, pointer string) string {
	if len(text) <= limit {
		return text
	}
	head, tail := clip.Head(text, limit*3/4), clip.Tail(text, limit/4)
	gap := fmt.Sprintf("%d of %d bytes left out", len(text)-len(head)-len(tail), len(text))
	if pointer != "" {
		gap += fmt.Sprintf(": %s with offset %d", pointer, len(head))
	}
	return head + "\n[" + gap + "]\n" + tail
}
