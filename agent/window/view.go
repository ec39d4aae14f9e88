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
	// Keep is how many tokens of large results stay whole beside the live cycle's.
	Keep int
	// Early asks for a batch of stubs before that budget is used up.
	Early bool
	// Relock drops the deferred tools that earlier runs unlocked.
	Relock bool
	// Refused is left out, along with what the log says that providers refused.
	Refused []string
	// Retrievable says that the model can fetch what is saved.
	Retrievable bool
	// Blob returns what is saved beside the record, or nil once it is gone.
	Blob func(name string) []byte
}

// A Block is messages that are never parted: a user's, or a reply with its results.
type Block struct {
	Seq      int  // of its first entry
	Opens    bool // It is the first of a turn.
	Messages []providers.Message
}

// A History is a log as the model sees it.
type History struct {
	Summary []providers.Message // none or one
	Blocks  []Block
	// Unlocked names the deferred tools to offer.
	Unlocked []string
	// Omitted is what was left out. Recorded with the reply, it keeps later requests the same.
	Omitted journal.Omissions
}

// A rendering is a View at work on one log.
type rendering struct {
	view    View
	omitted journal.Omissions
	// shown holds the blobs of the pictures that the request has room for.
	shown map[string]bool
	// unlocked holds the tools that an earlier message has unlocked, so that no later one does so again.
	unlocked map[string]bool
	// leaving is the Seq from which large results are whole in this request, but likely to be stubs in the next.
	leaving int
}

func (v View) rendering(log journal.Log) rendering {
	r := rendering{view: v, omitted: v.omissions(log), leaving: log.Last + 1,
		shown: map[string]bool{}, unlocked: map[string]bool{}}
	for _, e := range slices.Backward(log.Entries) {
		for _, image := range slices.Backward(e.Images) {
			if len(r.shown) < maxImages && !r.refused(image.Blob) && !r.offloaded(e) {
				r.shown[image.Blob] = true
			}
		}
	}
	for _, name := range (journal.Log{Summary: log.Summary}).Unlocked(r.omitted.Unlocks) {
		r.unlocked[name] = true
	}
	if v.fitsFrom(log, r.omitted.Results, log.Last+1, v.budget()) > r.omitted.Results {
		r.leaving = LiveCycle(log)
	}
	return r
}

func (r rendering) refused(name string) bool { return slices.Contains(r.omitted.Refused, name) }

func (r rendering) offloaded(e journal.Entry) bool {
	return e.Kind == journal.Finished && Offloads(e.Result) && e.Seq < r.omitted.Results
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
	r := v.rendering(log)
	h := History{Omitted: r.omitted, Unlocked: log.Unlocked(r.omitted.Unlocks)}
	opens := true
	if log.Summary != nil {
		h.Summary = []providers.Message{{Role: providers.User, Text: summaryText(*log.Summary)}}
		opens = log.Summary.Memo.Request == ""
	}
	replayFrom := firstValidReplay(log)
	for i, e := range log.Entries {
		b := Block{Seq: e.Seq}
		switch e.Kind {
		case journal.User:
			b.Messages, b.Opens, opens = []providers.Message{r.user(e)}, opens, false
		case journal.Assistant:
			reply := providers.Message{Role: providers.Assistant, Text: e.Text, Calls: e.Reply.Calls}
			if e.Seq >= replayFrom {
				reply.Replay = e.Reply.Replay
			}
			results, err := r.results(e.Reply.Calls, log.Entries[i+1:])
			if err != nil {
				return History{}, err
			}
			b.Messages = append([]providers.Message{reply}, results...)
			if e.Reply.Cut != "" {
				b.Messages = append(b.Messages, providers.Message{Role: providers.User, Text: e.Reply.Cut})
			}
		case journal.Advice:
			for _, name := range e.Unlocked {
				r.unlocked[name] = r.unlocked[name] || e.Seq > r.omitted.Unlocks
			}
			b.Messages = []providers.Message{{Role: providers.User, Text: e.Text}}
		case journal.Ended:
			opens = true
			if e.Outcome == journal.Stopped {
				const stopped = "[The user stopped that task. Do not resume it unless asked.]"
				b.Messages = []providers.Message{{Role: providers.User, Text: stopped}}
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

func (r rendering) user(e journal.Entry) providers.Message {
	e.Text = Part(e.Text, r.view.share(), r.view.pointer(e.Seq, true))
	if r.refused(BlobName(e.Seq)) {
		e.Text = "[A message that the provider refused.]"
	}
	m := providers.Message{Role: providers.User, Text: e.Dated()}
	r.addPictures(&m, e.Images)
	return m
}

func (r rendering) addPictures(m *providers.Message, images []journal.Image) {
	for _, image := range images {
		var data []byte
		if r.shown[image.Blob] {
			data = r.view.Blob(image.Blob)
		}
		switch {
		case data != nil:
			m.Images = append(m.Images, providers.Image{MediaType: image.MediaType, Data: data})
		case r.refused(image.Blob):
			m.Text += "\n[A picture that the provider refused, so you cannot see it.]"
		default:
			m.Text += "\n[A picture that is no longer shown.]"
		}
	}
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
