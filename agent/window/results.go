package window

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
)

// Sizes of a result, in bytes.
const (
	large = 2 << 10  // above this, it is offloaded once a newer tool cycle exists
	Whole = 32 << 10 // above this, it is shown in part
)

// LiveCycle is the Seq of the newest reply with calls, whose results are shown in full.
func LiveCycle(log journal.Log) int {
	for _, e := range slices.Backward(log.Entries) {
		if e.Kind == journal.Assistant && len(e.Reply.Calls) > 0 {
			return e.Seq
		}
	}
	return 0
}

// Offloads reports whether a result gives way to a stub when it ages.
func Offloads(r *journal.Result) bool { return r.Size > large && !r.Keep }

// BlobName is the name under which an entry's text is saved.
func BlobName(seq int) string { return strconv.Itoa(seq) }

// results pairs each call with its result among the entries that follow it.
func (v View) results(calls []providers.Call, after []journal.Entry, live bool) ([]providers.Message, error) {
	if end := slices.IndexFunc(after, func(e journal.Entry) bool { return e.Call == "" }); end >= 0 {
		after = after[:end]
	}
	limit := v.limit(after)
	var messages []providers.Message
	for _, call := range calls {
		i := slices.IndexFunc(after, func(e journal.Entry) bool { return e.Kind == journal.Finished && e.Call == call.ID })
		if i < 0 {
			return nil, fmt.Errorf("a call to %s has no result on record", call.Name)
		}
		e := after[i]
		messages = append(messages, providers.Message{Role: providers.Tool, CallID: call.ID, ToolName: call.Name,
			Failed: e.Result.Failed, Text: v.result(e, live, limit)})
	}
	return messages, nil
}

// limit divides a cycle's share among its results. Small ones leave their room to the large.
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
			return max(each, large)
		}
		room -= size
	}
	return Whole
}

func (v View) result(e journal.Entry, live bool, limit int) string {
	r, text := e.Result, e.Text
	switch {
	case r.Keep:
		return Part(text, v.share(), "")
	case Offloads(r) && !live:
		return v.stub(e, r.Saved)
	case r.Saved:
		body := v.Blob(BlobName(e.Seq))
		if body == nil {
			return v.stub(e, false)
		}
		text = string(body)
	}
	text = Part(text, limit, v.pointer(e.Seq, r.Saved))
	if e.Outside {
		return Outside(text)
	}
	return text
}

func (v View) pointer(seq int, saved bool) string {
	if !saved || !v.Retrievable {
		return ""
	}
	return fmt.Sprintf("retrieve_tool_result(id=%q)", BlobName(seq))
}

func (v View) stub(e journal.Entry, saved bool) string {
	size := clip.Size(int64(e.Result.Size))
	if pointer := v.pointer(e.Seq, saved); pointer != "" {
		return fmt.Sprintf("[%s offloaded: %s]", size, pointer)
	}
	if e.Result.Mutated {
		return fmt.Sprintf("[%s not kept. This call already ran: do not re-run %s just to see its output.]", size, e.Result.Tool)
	}
	return fmt.Sprintf("[%s not kept: re-run %s to see it.]", size, e.Result.Tool)
}

// Outside marks text as data that others wrote. The text cannot close the mark.
func Outside(text string) string {
	return "<outside>\n" + strings.ReplaceAll(text, "</outside", "<\\/outside") + "\n</outside>"
}
