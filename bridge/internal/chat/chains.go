package chat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
)

// maxChain is how many runs a chain has before it waits for a person. All
// its runs share that number, however many jobs each of them or its sub-agents starts.
const maxChain = 10

// link adds a job to the chain of the run that has started it.
func link(tx *tx, job string, run record.Run) {
	id := cmp.Or(run.Chain, run.ID)
	i := slices.IndexFunc(tx.chat.Chains, func(c record.Chain) bool { return c.ID == id })
	if i < 0 {
		i, tx.chat.Chains = len(tx.chat.Chains), append(tx.chat.Chains, record.Chain{ID: id, Runs: 1})
	}
	tx.chat.Chains[i].Jobs = append(slices.Clip(tx.chat.Chains[i].Jobs), job)
}

// unlink takes a job out of its chain, once it can start no run any more.
func unlink(tx *tx, job string) {
	if chain := chainOf(tx.chat, job); chain != nil {
		chain.Jobs = slices.DeleteFunc(slices.Clone(chain.Jobs), func(id string) bool { return id == job })
	}
}

// chainOf returns nil for a job that is in no chain.
func chainOf(c *record.Chat, job string) *record.Chain {
	i := slices.IndexFunc(c.Chains, func(chain record.Chain) bool { return slices.Contains(chain.Jobs, job) })
	if i >= 0 {
		return &c.Chains[i]
	}
	return nil
}

// tidyChains brings the chains in line with what a transaction has consumed, and drops those that cannot grow.
func tidyChains(tx *tx) {
	for _, a := range tx.loop.queue.messages {
		switch {
		case !slices.Contains(tx.change.Consumed, a.ID):
		case a.Kind == record.JobEnded:
			unlink(tx, a.JobEnd.Job)
		case tx.chat.Run.Chain != "" && sentBy(tx.chat.Run.By)(a): // a person's message begins a new chain
			tx.chat.Run.Chain = ""
		}
	}
	tx.chat.Chains = slices.DeleteFunc(tx.chat.Chains, func(chain record.Chain) bool {
		inChain := func(r *record.Run) bool { return cmp.Or(r.Chain, r.ID) == chain.ID }
		return len(chain.Jobs) == 0 && !slices.ContainsFunc(record.Runs(tx.chat), inChain)
	})
}

// extendChain counts the run in the foreground, if it begins with a job's report.
func extendChain(c *record.Chat, first record.Arrival) {
	if first.Kind != record.JobEnded {
		return
	}
	c.Chains = slices.Clone(c.Chains)
	if chain := chainOf(c, first.JobEnd.Job); chain != nil {
		chain.Runs++
		c.Run.Chain = chain.ID
	}
}

// endsChain reports whether a is a job's report that may start no run. It stays
// in the queue, for the run that the button or its owner's next message starts.
func endsChain(c *record.Chat, a record.Arrival) bool {
	if a.Kind != record.JobEnded {
		return false
	}
	chain := chainOf(c, a.JobEnd.Job)
	return chain != nil && chain.Runs >= maxChain
}

// tellOfEndedChains shows each report that starts no run, once no run is there that could still read it.
func tellOfEndedChains(tx *tx) {
	for _, a := range tx.loop.queue.messages {
		if tx.chat.Run.ID != "" || !endsChain(tx.chat, a) || a.ID <= chainOf(tx.chat, a.JobEnd.Job).Told {
			continue
		}
		chainOf(tx.chat, a.JobEnd.Job).Told = a.ID
		tx.say(bridge.Message{Text: describeJobEnd(a) + "\n\n" + fmt.Sprintf(textChainEnded, maxChain),
			Ring: true, Notify: a.Event.From,
			Buttons: [][]bridge.Button{{card.CommandButton(tx.chat.Key, "Go on", command.GoOn, a.JobEnd.Job)}}})
	}
}
