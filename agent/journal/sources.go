package journal

import "slices"

// What a summary keeps of Sources. A place that drops out needs a card again.
const (
	keptWords  = 32 << 10 // bytes of the user's newest messages
	keptPlaces = 500
)

// Authors says who wrote which part of a message.
type Authors struct {
	// Sender is set where people who do not trust each other share a conversation.
	Sender string `json:"sender,omitempty"`
	// Said is what the sender typed or spoke.
	Said string `json:"said,omitempty"`
	// Links holds those in what the sender passed on, such as a forward.
	Links string `json:"links,omitempty"`
	// Files holds a digest of each file that came with the message.
	Files []string `json:"files,omitempty"`
}

// Authorship returns the authors of a User entry. One that names none is all its sender's, or all from outside.
func (e Entry) Authorship() Authors {
	switch {
	case e.Authors != nil:
		return *e.Authors
	case e.Outside:
		return Authors{Links: e.Text}
	}
	return Authors{Said: e.Text}
}

// Told is a name that the model has sent to a server, and that may be a host's. An empty Name stands for any.
type Told struct {
	Server string `json:"server"`
	Name   string `json:"name,omitempty"`
}

// Sources is what a record says about who wrote the words in it.
type Sources struct {
	// Exposed says that some are neither the user's nor the operator's.
	// RunExposed says that such words have come in since a person last began a run.
	Exposed    bool `json:"exposed,omitempty"`
	RunExposed bool `json:"run_exposed,omitempty"`
	// Said holds the user's own words.
	Said []string `json:"said,omitempty"`
	// Approved holds the key of each place that an approved card was addressed to.
	// Files holds the digests of the files that people sent.
	Approved []string `json:"approved,omitempty"`
	Files    []string `json:"files,omitempty"`
	Told     []Told   `json:"told,omitempty"`
	// Followed is as in Result, for all calls since a person last began a run.
	Followed []string `json:"followed,omitempty"`

	// These two let the fold go on after a summary.
	Sender   string `json:"sender,omitempty"`
	UnderWay bool   `json:"under_way,omitempty"`
}

// Sources folds the log up to and including the entry through.
func (l Log) Sources(through int) Sources {
	var s Sources
	if l.Summary != nil {
		// Formats 1 and 2 did not note a file or a command's output, so a summary of theirs may hold anything.
		if s = (Sources{Exposed: true}); l.Summary.Memo.Sources != nil {
			s = l.Summary.Memo.Sources.clipped()
		}
	}
	proposed := map[string]*Proposal{}
	for _, e := range l.Entries {
		if e.Seq > through {
			break
		}
		switch e.Kind {
		case User:
			s.noteMessage(e)
		case Assistant: // The prompt held a project's AGENTS.md, which anyone may have written.
			s.expose(e.Reply.Guide.Blob != "")
		case Proposed:
			proposed[e.Call] = e.Proposal
		case Decided:
			s.noteDecision(e.Decision, proposed[e.Call])
		case Finished:
			s.expose(!e.Result.Plain)
			s.Followed, s.Told = append(s.Followed, e.Result.Followed...), append(s.Told, e.Result.Told...)
		case Ended:
			s.UnderWay = false
		}
	}
	return s
}

// clipped returns a copy that can be added to without changing s.
func (s Sources) clipped() Sources {
	s.Said, s.Approved = slices.Clip(s.Said), slices.Clip(s.Approved)
	s.Files, s.Followed, s.Told = slices.Clip(s.Files), slices.Clip(s.Followed), slices.Clip(s.Told)
	return s
}

func (s *Sources) expose(outside bool) {
	s.Exposed, s.RunExposed = s.Exposed || outside, s.RunExposed || outside
}

func (s *Sources) noteMessage(e Entry) {
	a := e.Authorship()
	if a.Sender != s.Sender && s.Sender != "" { // What the last one said is now somebody else's words.
		s.Exposed, s.Said = true, nil
	}
	// A run that no person started has read whatever the run before it had.
	if a.Said != "" && !s.UnderWay {
		s.RunExposed, s.Followed = false, nil
	}
	s.Sender, s.UnderWay, s.Files = a.Sender, true, append(s.Files, a.Files...)
	s.say(a.Said)
	s.expose(e.Outside)
}

func (s *Sources) say(words string) {
	if words != "" {
		s.Said = append(s.Said, words)
	}
}

func (s *Sources) noteDecision(d *Decision, p *Proposal) {
	if d == nil {
		return
	}
	s.say(d.Said)
	s.expose(d.Outside)
	if d.Approved && !d.Covered && p != nil {
		for _, place := range p.Request.Reach.Places {
			if !place.Mentioned {
				s.Approved = including(s.Approved, place.Key())
			}
		}
	}
}

// Bounded returns the sources as a summary keeps them.
func (s Sources) Bounded() *Sources {
	first, size := len(s.Said), 0
	for ; first > 0 && size+len(s.Said[first-1]) <= keptWords; first-- {
		size += len(s.Said[first-1])
	}
	s.Said = s.Said[first:]
	s.Approved, s.Files = s.Approved[max(len(s.Approved)-keptPlaces, 0):], s.Files[max(len(s.Files)-keptPlaces, 0):]
	s.Told = s.Told[max(len(s.Told)-keptPlaces, 0):]
	return &s
}
