package window

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/providers"
)

// sparedTurns is how many of the newest turns trimming leaves, if they fit.
const sparedTurns = 3

// A Sizer gives the tokens of some messages.
type Sizer func([]providers.Message) int

// Recent returns the index of the first block that compaction keeps: as many
// of the newest as fit in keep tokens, from the start of a turn where there is
// one. The newest block stays unless it alone exceeds most.
func (h History) Recent(size Sizer, keep, most int) int {
	last := len(h.Blocks) - 1
	if last < 0 || size(h.Blocks[last].Messages) > most {
		return last + 1
	}
	first := min(h.fitting(size, keep), last)
	for i := first; i <= last; i++ {
		if h.Blocks[i].Opens {
			return i
		}
	}
	return first
}

// Trim returns the index of the first block that trimming keeps. It drops the
// oldest whole turns until the rest fits in keep tokens, sparing the last
// three. Only if those exceed most do their older blocks go as well.
func (h History) Trim(size Sizer, keep, most int) int {
	wanted, first, turns := h.fitting(size, keep), 0, 0
	for i, b := range slices.Backward(h.Blocks) {
		if b.Opens || i == 0 {
			turns++
			if turns <= sparedTurns || i >= wanted {
				first = i
			}
		}
	}
	if first < h.fitting(size, most) {
		return wanted
	}
	return first
}

// fitting returns the lowest index from which the blocks fit in room tokens.
func (h History) fitting(size Sizer, room int) int {
	for i, b := range slices.Backward(h.Blocks) {
		room -= size(b.Messages)
		if room < 0 {
			return i + 1
		}
	}
	return 0
}

// Cover makes the summary entry that stands for the blocks before first.
func (v View) Cover(log journal.Log, h History, first int, text string) journal.Entry {
	through := log.Last
	if first < len(h.Blocks) {
		through = h.Blocks[first].Seq - 1
	}
	memo := log.Memo(through)
	memo.Receipt, memo.Sources = new(log.Receipt(through)), log.Sources(through).Bounded()
	// What is carried along must not fill the room that was just made.
	memo.Request = Part(memo.Request, v.share()/4, "")
	for len(memo.Kept) > 0 && len(strings.Join(memo.Kept, "")) > v.share()/2 {
		memo.Kept = memo.Kept[1:]
	}
	return journal.Entry{Kind: journal.Summary, Text: Part(text, v.share()/3, ""), Memo: &memo}
}

// Transcript writes blocks out for a summariser, in pages of about limit bytes.
func Transcript(blocks []Block, limit int) []string {
	var pages []string
	var page strings.Builder
	write := func(who, text string) {
		text = Part(text, limit, "")
		if page.Len() > 0 && page.Len()+len(text) > limit {
			pages = append(pages, page.String())
			page.Reset()
		}
		fmt.Fprintf(&page, "%s: %s\n\n", who, text)
	}
	for _, b := range blocks {
		for _, m := range b.Messages {
			if m.Text != "" {
				write(strings.TrimSpace(string(m.Role)+" "+m.ToolName), m.Text)
			}
			for _, call := range m.Calls {
				write("assistant calls "+call.Name, Part(call.Arguments, large, ""))
			}
		}
	}
	return append(pages, page.String())
}
