package journal

import (
	"slices"

	"github.com/sayso/sayso/providers"
)

// A Log is the part of a record that still matters: the newest summary and
// what it does not cover. The zero Log is a new conversation.
type Log struct {
	Summary *Entry
	Entries []Entry
	Last    int // the highest Seq
}

// Add appends numbered entries.
func (l *Log) Add(entries ...Entry) {
	for _, e := range entries {
		l.Last = max(l.Last, e.Seq)
		if e.Kind != Summary {
			l.Entries = append(l.Entries, e)
			continue
		}
		l.Summary = &e
		covered := func(old Entry) bool { return old.Seq <= e.Memo.Through }
		l.Entries = slices.DeleteFunc(slices.Clone(l.Entries), covered)
	}
}

// Number gives entries the Seqs that follow the log's.
func (l Log) Number(entries []Entry) {
	for i := range entries {
		entries[i].Seq = l.Last + 1 + i
	}
}

// Newest returns the last entry, or the zero Entry.
func (l Log) Newest() Entry {
	if len(l.Entries) == 0 {
		return Entry{}
	}
	return l.Entries[len(l.Entries)-1]
}

// LastReply returns the newest Assistant entry, or the zero Entry.
func (l Log) LastReply() Entry {
	for _, e := range slices.Backward(l.Entries) {
		if e.Kind == Assistant {
			return e
		}
	}
	return Entry{}
}

// Omissions sums up what the requests so far have left out.
func (l Log) Omissions() (all Omissions) {
	for _, e := range l.Entries {
		if e.Kind == Assistant {
			o := e.Reply.Omitted
			all.Results, all.Unlocks = max(all.Results, o.Results), max(all.Unlocks, o.Unlocks)
			all.Refused = append(all.Refused, o.Refused...)
		}
	}
	return all
}

// Unlocked lists, in order, the deferred tools that calls have unlocked after
// a Seq. Of those that a summary covers, only the run then under way keeps its own.
func (l Log) Unlocked(after int) (names []string) {
	if l.Summary != nil && l.Summary.Memo.Through > after {
		names = l.Summary.Memo.Unlocked
	}
	for _, e := range l.Entries {
		if e.Seq > after {
			for _, name := range e.unlocks() {
				names = including(names, name)
			}
		}
	}
	return names
}

// UnderWay reports whether a run has begun and not ended.
func (l Log) UnderWay() bool {
	for _, e := range slices.Backward(l.Entries) {
		if e.Kind != Advice {
			return e.Kind != Ended
		}
	}
	return l.Summary != nil && l.Summary.Memo.Request != ""
}

// An Open call has no result yet.
type Open struct {
	providers.Call
	// Reply is the Seq of the entry that made the call, and Index its place there.
	Reply, Index int
	// Proposal is the newest that was put to a person, and Decided their word on it.
	Proposal *Proposal
	Decided  *Entry
	// Approved is the fingerprint that a person approved, and ApprovedBy is who. Both outlast a sign-in.
	Approved, ApprovedBy string
	// Started is the headline of a call that has begun to act.
	Started string
}

func (o *Open) note(e Entry) {
	switch e.Kind {
	case Proposed: // A call that had started is proposed again only if it did nothing.
		o.Proposal, o.Decided, o.Started = e.Proposal, nil, ""
		if e.Proposal == nil || e.Proposal.SignIn == nil {
			o.Approved, o.ApprovedBy = "", ""
		}
	case Decided:
		o.Decided = &e
		tapped := e.Decision != nil && e.Decision.Approved && !e.Decision.Covered
		if tapped && o.Proposal != nil && o.Proposal.SignIn == nil {
			o.Approved, o.ApprovedBy = o.Proposal.Fingerprint, e.Decision.By
		}
	case Started:
		o.Started = e.Text
	}
}

// Waits reports whether the call has been put to a person who has not decided yet.
func (o Open) Waits() bool { return o.Proposal != nil && o.Decided == nil }

// OpenCalls lists the calls of the newest reply that have no result, in order.
func (l Log) OpenCalls() []Open {
	at := len(l.Entries) - 1
	for at >= 0 && l.Entries[at].Call != "" {
		at--
	}
	if at < 0 || l.Entries[at].Kind != Assistant {
		return nil
	}
	var open []Open
	for i, call := range l.Entries[at].Reply.Calls {
		open = append(open, Open{Call: call, Reply: l.Entries[at].Seq, Index: i})
	}
	for _, e := range l.Entries[at+1:] {
		i := slices.IndexFunc(open, func(o Open) bool { return o.ID == e.Call })
		switch {
		case i < 0:
		case e.Kind == Finished:
			open = slices.Delete(open, i, i+1)
		default:
			open[i].note(e)
		}
	}
	return open
}

// A Memo is all that must outlive the entries up to Through.
type Memo struct {
	Through  int    `json:"through"`
	Todos    []Todo `json:"todos,omitempty"`
	Findings string `json:"findings,omitempty"`
	Outside  bool   `json:"outside,omitempty"`
	// Kept holds the results that stay whole, such as loaded skills.
	Kept []string `json:"kept,omitempty"`
	// Trimmed says that some entries left without being summarised.
	Trimmed bool `json:"trimmed,omitempty"`

	// Of the run under way: what was asked, how far it is, and the deferred tools that it may call.
	Request   string   `json:"request,omitempty"`
	Iteration int      `json:"iteration,omitempty"`
	Unlocked  []string `json:"unlocked,omitempty"`
	// Only a summary's Memo has these two. Receipt is that of the run under way, so far.
	Receipt *Receipt `json:"receipt,omitempty"`
	Sources *Sources `json:"sources,omitempty"`
}

// Memo folds the log up to and including the entry through.
func (l Log) Memo(through int) Memo {
	var m Memo
	if l.Summary != nil {
		m = *l.Summary.Memo
	}
	m.Through, m.Receipt, m.Sources = through, nil, nil
	for _, e := range l.Entries {
		if e.Seq > through {
			break
		}
		m.Outside = m.Outside || e.Outside
		for _, name := range e.unlocks() {
			m.Unlocked = including(m.Unlocked, name)
		}
		switch e.Kind {
		case User:
			if m.Request != "" {
				m.Request += "\n\n"
			}
			m.Request += e.Dated()
		case Assistant:
			m.Iteration = e.Reply.Iteration
		case Finished:
			m.note(e)
		case Ended:
			m.Request, m.Iteration, m.Unlocked = "", 0, nil
		}
	}
	return m
}

func (m *Memo) note(e Entry) {
	r := e.Result
	if r.Todos != nil {
		m.Todos = *r.Todos
	}
	if r.Findings != nil {
		m.Findings = *r.Findings
	}
	if r.Keep {
		m.Kept = including(m.Kept, e.Text)
	}
}

// including adds s to list if it is new. It copies the list first, since a stored summary may share it.
func including(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(slices.Clip(list), s)
}
