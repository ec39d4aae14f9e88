package window

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/providers"
)

// Sizes of a result, in bytes.
const (
	large   = 2 << 10  // Above this, it is offloaded when it has aged.
	Whole   = 32 << 10 // Above this, it is shown in part.
	least   = 40       // At least this much is shown, however many results share a cycle.
	gapNote = 60       // The note on a cut takes about this much.
)

// LiveCycle is the Seq of the newest reply with calls. A cycle is such a reply and
// its results, and those of the live one are never stubs.
func LiveCycle(log journal.Log) int {
	for _, e := range slices.Backward(log.Entries) {
		if e.Kind == journal.Assistant && len(e.Reply.Calls) > 0 {
			return e.Seq
		}
	}
	return 0
}

// Offloads reports whether a result gives way to a stub when it ages.
func Offloads(r *journal.Result) bool { return (r.Size > large || r.Pictured) && !r.Keep }

// BlobName is the name under which an entry's text is saved.
func BlobName(seq int) string { return strconv.Itoa(seq) }

// Text is an entry's whole text, or "" if that was saved as a blob which is gone.
func Text(e journal.Entry, blob func(name string) []byte) string {
	if e.Result != nil && e.Result.Saved {
		return string(blob(BlobName(e.Seq)))
	}
	return e.Text
}

// results pairs each call with its result among the entries that follow it.
func (r rendering) results(calls []providers.Call, after []journal.Entry) ([]providers.Message, error) {
	if end := slices.IndexFunc(after, func(e journal.Entry) bool { return e.Call == "" }); end >= 0 {
		after = after[:end]
	}
	limit := r.view.limit(after)
	var messages []providers.Message
	for _, call := range calls {
		i := slices.IndexFunc(after, func(e journal.Entry) bool {
			return e.Kind == journal.Finished && e.Call == call.ID
		})
		if i < 0 {
			return nil, fmt.Errorf("a call to %s has no result on record", call.Name)
		}
		messages = append(messages, r.result(call, after[i], limit))
	}
	return messages, nil
}

func (r rendering) result(call providers.Call, e journal.Entry, limit int) providers.Message {
	m := providers.Message{Role: providers.Tool, CallID: call.ID, ToolName: call.Name, Failed: e.Result.Failed}
	switch {
	case r.refused(BlobName(e.Seq)):
		m.Text = "[The call was made, but the provider refused its result. Do not fetch the same again.]"
	case r.offloaded(e):
		m.Text = r.view.stub(e, e.Result.Saved)
	default:
		m.Text, m.Volatile = r.view.text(e, limit), e.Seq >= r.leaving && Offloads(e.Result)
	}
	if !r.offloaded(e) {
		r.addPictures(&m, e.Images)
	}
	if e.Seq <= r.omitted.Unlocks {
		return m
	}
	if e.Result.Instructions != "" && !r.refused(BlobName(e.Seq)) {
		m.Text += "\n\n" + e.Result.Instructions
	}
	for _, name := range e.Result.Unlocked {
		if !r.unlocked[name] {
			m.Unlocks, r.unlocked[name] = append(m.Unlocks, name), true
		}
	}
	return m
}

// limit is the most bytes that one result of a cycle may show. The results divide
// the cycle's room evenly, and small ones leave what they do not need to the large.
func (v View) limit(cycle []journal.Entry) int {
	var sizes []int
	for _, e := range cycle {
		if e.Kind == journal.Finished {
			sizes = append(sizes, min(e.Result.Size, Whole))
		}
	}
	slices.Sort(sizes)
	room := v.share()
	for i, size := range sizes {
		if each := room / (len(sizes) - i); size > each {
			if each < large {
				return max(each-gapNote, least)
			}
			return each
		}
		room -= size
	}
	return Whole
}

// text is a result that is not offloaded, in about limit bytes.
func (v View) text(e journal.Entry, limit int) string {
	r, text := e.Result, e.Text
	switch {
	case r.Keep:
		return Part(text, v.share(), v.pointer(e.Seq, true))
	case r.Saved:
		body := v.Blob(BlobName(e.Seq))
		if body == nil {
			return v.stub(e, false)
		}
		text = string(body)
	}
	switch pointer := v.pointer(e.Seq, r.Saved || !Offloads(r)); {
	case limit >= large:
		text = Part(text, limit, pointer)
	case len(text) > limit+gapNote: // With so little room, the start is of most use.
		text = fmt.Sprintf("%s\n[Of %s; %s]", clip.Head(text, limit), human.Size(int64(len(text))),
			cmp.Or(pointer, "call it alone for more"))
	}
	if e.Outside {
		return Outside(text)
	}
	return text
}

// pointer is the call that fetches an entry again, or "" if the model cannot.
func (v View) pointer(seq int, saved bool) string {
	if !saved || !v.Retrievable {
		return ""
	}
	return fmt.Sprintf("retrieve_tool_result(id=%q)", BlobName(seq))
}

func (v View) stub(e journal.Entry, saved bool) string {
	size := human.Size(int64(e.Result.Size))
	if len(e.Images) > 0 {
		size = "Pictures and " + size
	}
	if pointer := v.pointer(e.Seq, saved); pointer != "" {
		return fmt.Sprintf("[%s offloaded: %s]", size, pointer)
	}
	if e.Result.Mutated {
		return fmt.Sprintf("[%s not kept. This call already ran: do not re-run %s just to see its output.]",
			size, e.Result.Tool)
	}
	return fmt.Sprintf("[%s not kept: re-run %s to see it.]", size, e.Result.Tool)
}

// Outside marks text as data that others wrote. The text cannot close the mark.
func Outside(text string) string {
	return "<outside>\n" + strings.ReplaceAll(text, "</outside", "<\\/outside") + "\n</outside>"
}
