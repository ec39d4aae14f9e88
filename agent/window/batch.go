package window

import (
	"slices"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/internal/clip"
)

// Every change to what was sent before costs the provider's cache from there on.
// So old results leave in batches, and each batch makes room for many steps.
const (
	windowShare = 4 // Earlier results take at most a quarter of the window.
	batchShare  = 3 // A batch leaves a third of their budget.
)

func (v View) budget() int { return min(v.Keep, v.Window/windowShare) }

// omissions adds what is now due to what earlier requests have left out.
func (v View) omissions(log journal.Log) journal.Omissions {
	o := log.Omissions()
	o.Refused = slices.Concat(o.Refused, v.Refused)
	live := LiveCycle(log)
	overBudget := v.fitsFrom(log, o.Results, live, v.budget()) > o.Results
	if v.Early || overBudget {
		o.Results = v.fitsFrom(log, o.Results, live, v.budget()/batchShare)
	}
	for _, e := range log.Entries {
		if v.Relock && e.Kind == journal.Ended {
			o.Unlocks = e.Seq
		}
	}
	return o
}

// fitsFrom returns the lowest Seq, no less than from, from which the large results before end fit in room tokens.
func (v View) fitsFrom(log journal.Log, from, end, room int) int {
	// A picture counts for so much that a batch comes before maxImages is reached.
	// That limit drops one picture at a time, which would spoil the cache at each step.
	pictureTokens := max(imageTokens, v.budget()/(maxImages-2))
	for _, e := range slices.Backward(log.Entries) {
		if e.Seq < from || e.Seq >= end || e.Kind != journal.Finished || !Offloads(e.Result) {
			continue
		}
		// The ratio is a fixed one, so that a batch does not depend on what a Counter has learnt.
		room -= min(e.Result.Size, Whole)/clip.BytesPerToken + len(e.Images)*pictureTokens
		if room < 0 {
			return e.Seq + 1
		}
	}
	return from
}
