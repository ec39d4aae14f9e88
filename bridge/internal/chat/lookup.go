package chat

import (
	"slices"

	"github.com/sayso/sayso/bridge/record"
)

// findRun returns nil if the chat has no such run. The pointer is good until a run is added or removed.
func findRun(c *record.Chat, id string) *record.Run {
	for _, run := range record.Runs(c) {
		if run.ID == id {
			return run
		}
	}
	return nil
}

// rootOf returns the run that a sub-agent works for, or the run itself.
func rootOf(c *record.Chat, id string) *record.Run {
	run := findRun(c, id)
	if run != nil && run.Parent != "" {
		return findRun(c, run.Parent)
	}
	return run
}

func children(c *record.Chat, id string) []*record.Run {
	return slices.DeleteFunc(record.Runs(c), func(r *record.Run) bool { return r.Parent != id })
}

// family returns a run and its sub-agents.
func family(c *record.Chat, id string) []*record.Run {
	return slices.DeleteFunc(record.Runs(c), func(r *record.Run) bool { return r.ID != id && r.Parent != id })
}

// findWait returns the zero Wait if the chat has no such wait.
func findWait(c *record.Chat, id string) record.Wait {
	if i := slices.IndexFunc(c.Waits, func(w record.Wait) bool { return w.ID == id }); i >= 0 {
		return c.Waits[i]
	}
	return record.Wait{}
}

// isAsking reports whether one of a run's tools waits, while it runs, for the answer to a question.
func isAsking(c *record.Chat, run string) bool {
	return slices.ContainsFunc(c.Waits, func(w record.Wait) bool {
		return w.Run == run && w.Card != nil && len(w.Card.Calls) == 0
	})
}
