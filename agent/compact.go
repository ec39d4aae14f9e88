package agent

import (
	"context"
	"errors"
	"strings"

	"github.com/sayso/sayso/agent/internal/prompt"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
	"github.com/sayso/sayso/providers"
)

// Shares of a model's window, in percent.
const (
	keptRecent      = 20 // A summary leaves this much of the newest messages word for word.
	keptNewest      = 60 // It leaves the very newest one unless that alone takes more than this.
	leastSummarised = 10 // Less than this is summarised only on request.
)

var errNothingToCompact = errors.New("there is too little to summarise")

// A summariser replaces the older part of a conversation with a summary entry.
type summariser struct {
	conv     *conversation
	composer composer
	models   *lineup
	caller   caller
	counter  *window.Counter
	// announces says that the chat is told of each summary.
	// It is not told of a sub-agent's, or twice of one that it asked for.
	announces bool
}

// compact has the helper model summarise all but the recent blocks. If that fails, nothing changes.
func (s summariser) compact(ctx context.Context, m providers.Info, history window.History, asked bool) error {
	size := s.counter.Sizer(m.Name)
	keep := share(m, keptRecent)
	if asked {
		keep = min(keep, size(history.Messages())/4)
	}
	first := history.Recent(size, keep, share(m, keptNewest))
	middle := window.History{Blocks: history.Blocks[:first]}
	if first == 0 || !asked && size(middle.Messages()) < share(m, leastSummarised) {
		return errNothingToCompact
	}
	helper, err := s.models.openHelper(ctx)
	if err != nil {
		return err
	}
	summary := s.soFar()
	pageBytes := helper.Window * 3 / 2 // Even at three bytes a token, a page fills only half the helper's window.
	for _, page := range window.Transcript(middle.Blocks, pageBytes) {
		page = prompt.Transcript(window.Part(summary, helper.Window/2, ""), page)
		if summary, err = s.caller.aside(ctx, helper, forSummary, prompt.Summary(), page); err != nil {
			return err
		}
		summary = strings.TrimSpace(summary)
		if summary == "" {
			return errors.New("the summary was empty")
		}
	}
	entry := s.composer.view(m).Cover(s.conv.log, history, first, summary)
	return s.cover(ctx, entry, "I summarised the earlier conversation to make room.")
}

// trim drops the blocks before first from view.
func (s summariser) trim(ctx context.Context, m providers.Info, history window.History, first int) error {
	entry := s.composer.view(m).Cover(s.conv.log, history, first, s.soFar())
	entry.Memo.Trimmed = true
	return s.cover(ctx, entry, "A summary could not make room, so I trimmed the oldest messages from my view. "+
		"/export still has them.")
}

// cover records a summary entry.
func (s summariser) cover(ctx context.Context, summary journal.Entry, notice string) error {
	step := Step{Entries: []journal.Entry{summary}}
	if s.announces {
		step.Notices = []string{notice}
	}
	return s.conv.commit(ctx, step)
}

func (s summariser) soFar() string {
	if s.conv.log.Summary == nil {
		return ""
	}
	return s.conv.log.Summary.Text
}

// compactOnRequest is the whole of a run that /compact started.
func (s summariser) compactOnRequest(ctx context.Context, chatModel string) error {
	var history window.History
	m, err := s.models.open(ctx, chatModel, fewAttempts)
	if err == nil {
		view := s.composer.view(m.Info)
		view.Early = true // The helper need not read what is about to become a stub.
		history, err = view.History(s.conv.log)
	}
	if err == nil {
		err = s.compact(ctx, m.Info, history, true)
	}
	notice := "I summarised the earlier conversation."
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, errNothingToCompact):
		notice = "There is too little to summarise yet."
	case err != nil:
		return failf("The summary failed, and nothing was lost: %v", err)
	}
	end := journal.Entry{Kind: journal.Ended, Outcome: journal.Answered}
	return s.conv.commit(ctx, Step{Entries: []journal.Entry{end}, Notices: []string{notice}})
}
