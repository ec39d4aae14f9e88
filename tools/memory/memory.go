// Package memory gives the agent notes about an owner that outlive a
// conversation, and a search of what was said before.
package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/tools"
)

const (
	maxNotes = 50
	maxNote  = 300 // characters
	maxHits  = 10
)

// A Note is one remembered fact.
type Note struct {
	ID    int64
	Text  string
	Saved time.Time
}

// A Hit is a passage from a chat's history.
type Hit struct {
	Time       time.Time
	Role, Text string
}

// A Store keeps each user's notes, oldest first, and each chat's history.
type Store interface {
	Notes(user string) ([]Note, error)
	SaveNote(user, text string) error
	DeleteNote(user string, id int64) error
	SearchHistory(chat, query string, limit int) ([]Hit, error)
}

// Tools returns the memory tools.
func Tools(store Store) []tools.Tool {
	spec := func(name, description string, tier approval.Tier, audience tools.Audience) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: tier, Deferred: true, Audience: audience}
	}
	m := memory{store}
	return []tools.Tool{
		tools.Simple(spec("save_memory", "Remember a lasting fact about the user. Keep it to one short sentence.", approval.LowRisk, tools.PrivateChats),
			"Remember", saveArgs.String, m.save),
		tools.Simple(spec("recall_memory", "List your notes about the user.", approval.ReadOnly, tools.PrivateChats),
			"Recall notes", nil, m.recall),
		tools.Simple(spec("search_history", "Search this chat's earlier conversations. Give a few keywords.", approval.ReadOnly, tools.Owners),
			"Search history for", func(a searchArgs) string { return a.Query }, m.search),
	}
}

type memory struct{ store Store }

type saveArgs struct {
	Text     string `json:"text"`
	Replaces int64  `json:"replaces,omitempty" jsonschema:"id of an outdated note, from recall_memory"`
}

// String is the call as a card shows it.
func (a saveArgs) String() string {
	if a.Replaces == 0 {
		return a.Text
	}
	return fmt.Sprintf("in place of note %d: %s", a.Replaces, a.Text)
}

func (m memory) save(_ context.Context, env tools.Env, args saveArgs) (tools.Result, error) {
	text := strings.Join(strings.Fields(args.Text), " ")
	notes, err := m.store.Notes(env.User)
	old := slices.IndexFunc(notes, func(n Note) bool { return n.ID == args.Replaces })
	switch {
	case err != nil:
		return tools.Result{}, err
	case text == "" || utf8.RuneCountInString(text) > maxNote:
		return tools.Result{}, fmt.Errorf("a note holds 1 to %d characters", maxNote)
	case slices.ContainsFunc(notes, func(n Note) bool { return n.Text == text }):
		return tools.Result{Text: "Already saved."}, nil
	case args.Replaces != 0 && old < 0:
		return tools.Result{}, fmt.Errorf("there is no note %d; recall_memory lists them", args.Replaces)
	case old < 0 && len(notes) >= maxNotes:
		return tools.Result{}, fmt.Errorf("memory is full at %d notes; replace one, or ask the user to delete some with /memory", maxNotes)
	}
	if err := m.store.SaveNote(env.User, text); err != nil {
		return tools.Result{}, err
	}
	result := tools.Result{Text: "Saved.", Notice: "🧠 Remembered: " + text}
	if old >= 0 && m.store.DeleteNote(env.User, args.Replaces) == nil {
		result.Notice += "\nIn place of: " + notes[old].Text
	}
	return result, nil
}

func (m memory) recall(_ context.Context, env tools.Env, _ struct{}) (tools.Result, error) {
	notes, err := m.store.Notes(env.User)
	if len(notes) == 0 {
		return tools.Result{Text: "There are no notes."}, err
	}
	var b strings.Builder
	for _, n := range notes {
		fmt.Fprintf(&b, "%d: %s\n", n.ID, n.Text)
	}
	return tools.Result{Text: b.String()}, nil
}

type searchArgs struct {
	Query string `json:"query"`
}

func (m memory) search(_ context.Context, env tools.Env, args searchArgs) (tools.Result, error) {
	if strings.TrimSpace(args.Query) == "" {
		return tools.Result{}, errors.New("the query is empty; give a few keywords")
	}
	hits, err := m.store.SearchHistory(env.Chat, args.Query, maxHits)
	if len(hits) == 0 {
		return tools.Result{Text: "Nothing matches. Try other keywords."}, err
	}
	var b strings.Builder
	zone := tools.Location(env.Zone)
	for _, h := range hits {
		fmt.Fprintf(&b, "%s %s: %s\n", h.Time.In(zone).Format("2006-01-02 15:04"), h.Role, strings.Join(strings.Fields(h.Text), " "))
	}
	return tools.Result{Text: b.String()}, nil
}
