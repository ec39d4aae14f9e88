package chat

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/internal/card"
	"github.com/sayso/sayso/bridge/internal/command"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/tools"
)

// A host is the agent's view of a chat during one stretch of a run. It lives on
// the run's routine, and asks the loop for whatever may have changed.
type host struct {
	ctx      context.Context // the loop's, which outlasts a /stop
	loop     *loop
	cfg      *Config
	routine  *routine
	progress *progress // nil where none shows

	// These are as they were when the worker started.
	chat      *record.Chat
	run, root record.Run

	// These are from the last call of Receive. The step that consumes those inputs marks the news and the talk as read.
	news     []record.News
	talkRead time.Time
	failure  error // why it could not return all inputs

	suspended bool // a step has made the run wait; only the loop uses it

	// The notes for the prompt are read once, and again after a summary.
	notesMu   sync.Mutex
	notes     []string
	notesFrom time.Time
}

// update changes the chat, on its loop.
func (h *host) update(edit func(*tx)) error {
	return h.routine.call(func() error { return h.loop.update(h.ctx, edit) })
}

func (h *host) Settings(context.Context) (agent.Settings, error) {
	var chat *record.Chat
	var root record.Run
	err := h.routine.call(func() error {
		chat, root = h.loop.chat, *rootOf(h.loop.chat, h.run.ID)
		return nil
	})
	if err == nil && h.run.End == nil {
		err = mayGoOn(h.cfg, chat, root)
	}
	if err != nil {
		return agent.Settings{}, err
	}
	settings, err := settingsFor(h.cfg, chat, root)
	if err == nil && chat.At.Private {
		settings.Notes, err = h.recall(chat, root)
	}
	return settings, err
}

// recall returns the notes for the prompt. Those saved since the conversation
// began or was summarised stand in its history, and adding them would spoil the cache.
func (h *host) recall(chat *record.Chat, root record.Run) ([]string, error) {
	before := latest(chat.Began, chat.Summarised)
	if root.Scheduled != nil {
		before = root.Started
	}
	h.notesMu.Lock()
	defer h.notesMu.Unlock()
	if !h.notesFrom.Equal(before) {
		notes, err := h.cfg.Notes(record.UserKey(chat.At, root.By), before)
		if err != nil {
			return nil, err
		}
		h.notes, h.notesFrom = notes, before
	}
	return h.notes, nil
}

func (h *host) Commit(ctx context.Context, step agent.Step) error {
	h.keepFiles(ctx, &step)
	var changes string
	if h.run.Allowed && holds(step, journal.Ended) {
		changes = h.summariseChanges()
	}
	return h.update(func(tx *tx) {
		h.suspended = h.suspended || holds(step, journal.Proposed) || len(step.Spawned) > 0
		if len(step.Consumed) > 0 && step.Conversation == tx.chat.Conversation {
			tx.chat.TalkRead = h.talkRead
			read := func(n record.News) bool { return slices.Contains(h.news, n) }
			tx.chat.News = slices.DeleteFunc(tx.chat.News, read)
		}
		tx.record(h.run.ID, step)
		if changes != "" {
			tx.say(bridge.Message{Text: card.Prose(changes) + "\n\nTo take the changes back, send /undo.",
				Buttons: [][]bridge.Button{{
					card.CommandButton(tx.chat.Key, "Show the whole diff", command.Diff, h.run.ID),
				}}})
		}
	})
}

// keepFiles moves a step's files out of memory, and drops those that may not be sent.
func (h *host) keepFiles(ctx context.Context, step *agent.Step) {
	files := step.Files
	step.Files = nil
	for _, f := range files {
		kept, err := f, error(nil)
		if f.Path == "" {
			content := bytes.NewReader(f.Data)
			kept, err = h.cfg.Sender.Keep(context.WithoutCancel(ctx), h.chat.At, f.Name, content, int64(len(f.Data)))
		}
		if err != nil {
			step.Notices = append(slices.Clip(step.Notices), "⚠️ I did not send "+f.Name+": "+err.Error())
			continue
		}
		step.Files = append(step.Files, kept)
	}
}

// summariseChanges lists the files that the run has changed.
func (h *host) summariseChanges() string {
	const grace = 2 * time.Second // in which a shutdown still lets the run end with its list
	ctx, cancel := wait.Linger(h.ctx, grace)
	defer cancel()
	request := undo.Request{Chat: h.chat.Key, Task: h.run.ID, Folders: []string{h.workspace()}}
	summary, err := h.cfg.Undo.Summary(ctx, request)
	if err != nil {
		return "I could not list what this task changed: " + err.Error()
	}
	return summary
}

func (h *host) workspace() string { return h.cfg.Workspace(h.chat.Key, h.run.Role) }

func (h *host) Observe(e agent.Event) { h.progress.observe(e) }

// Background starts a job once it is stored, so that a restart can report it.
func (h *host) Background(work tools.Job) (string, error) {
	run := work.Run
	work.Run = func(ctx context.Context, out io.Writer) (string, error) {
		defer h.cfg.Undo.Beside(h.ctx, h.workspace())()
		return run(ctx, out)
	}
	job, err := h.cfg.Jobs.Add(h.chat.Key, h.chat.At, h.root.By, work)
	if err != nil {
		return "", err
	}
	err = h.update(func(tx *tx) {
		tx.chat.Waits = append(tx.chat.Waits, job)
		link(tx, job.ID, *rootOf(tx.chat, h.run.ID))
		tx.after(func() { h.cfg.Jobs.Start(h.ctx, job.ID) })
	})
	if err != nil {
		h.cfg.Jobs.Forget(job.ID)
	}
	return job.ID, err
}

// Ask puts a running tool's question to the chat. A restart ends the tool, and so closes this card too.
func (h *host) Ask(ctx context.Context, q tools.Question) (string, error) {
	var id string
	answer := make(chan string, 1)
	err := h.update(func(tx *tx) {
		id = tx.offer(h.run.ID, []journal.Entry{{Proposal: &journal.Proposal{Question: &q}}}, false)
		tx.after(func() { h.loop.answers[id] = answer })
	})
	if err != nil {
		return "", err
	}
	defer func() {
		_ = h.update(func(tx *tx) { // if this fails, the next start closes the card
			delete(h.loop.answers, id)
			if w := findWait(tx.chat, id); w.Card != nil {
				tx.closeCard(w, card.Voided(journal.Stopped))
			}
		})
	}()
	select {
	case text := <-answer:
		return text, h.routine.call(func() error {
			if findRun(h.loop.chat, h.run.ID).State == record.Working {
				h.loop.display.show(h.loop.chat, h.progress)
			}
			return nil
		})
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
