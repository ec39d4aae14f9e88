// Package diff shows how two texts differ, and knows about their line ends.
package diff

import (
	"context"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Nowhere is a diff's name for a file that does not exist.
const Nowhere = "/dev/null"

const maxRounds = 20

// Unified returns a unified diff, or "" for equal texts. Carriage returns that
// end every line on both sides are noise, and are left out. Once ctx has ended,
// the diff is still right but may be longer than it needs to be.
func Unified(ctx context.Context, oldLabel, newLabel, before, after string) string {
	if AllCRLF(before) && ToCRLF(after) == after {
		before, after = ToLF(before), ToLF(after)
	}
	edits := lineEdits(ctx, before, after, maxRounds)
	// This fails only on edits that overlap.
	text, _ := udiff.ToUnified(oldLabel, newLabel, before, edits, udiff.DefaultContextLines)
	return strings.ToValidUTF8(text, "\uFFFD")
}

// lineEdits compares again within each edit, because the library gives up after
// some dozens of changes and calls all between them replaced.
func lineEdits(ctx context.Context, before, after string, rounds int) (edits []udiff.Edit) {
	for _, e := range udiff.Lines(before, after) {
		old := before[e.Start:e.End]
		if rounds == 0 || old == before || old == "" || e.New == "" || ctx.Err() != nil {
			edits = append(edits, e)
			continue
		}
		for _, inner := range lineEdits(ctx, old, e.New, rounds-1) {
			edits = append(edits, udiff.Edit{Start: e.Start + inner.Start, End: e.Start + inner.End, New: inner.New})
		}
	}
	return edits
}

// Count gives the lines that a diff from Unified adds and removes.
func Count(unified string) (plus, minus int) {
	_, hunks, _ := strings.Cut(unified, "\n@@")
	return strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
}

// AllCRLF reports whether text has line ends, and each is a CRLF.
func AllCRLF(text string) bool {
	n := strings.Count(text, "\r\n")
	return n > 0 && n == strings.Count(text, "\n")
}

// ToLF makes every line end an LF.
func ToLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// ToCRLF makes every line end a CRLF.
func ToCRLF(text string) string { return strings.ReplaceAll(ToLF(text), "\n", "\r\n") }
