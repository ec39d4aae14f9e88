// Package memory gives the agent notes about a person that outlive a
// conversation, and a search of what was said before.
package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/tools"
)

const (
	maxNotes    = 1000
	maxNote     = 300     // characters
	maxListed   = 6 << 10 // bytes of notes in the prompt, or in one result
	maxHits     = 10
	maxKeywords = 12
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
	forNotes := func(name, description string, tier approval.Tier) tools.Spec {
		return tools.Spec{Name: name, Description: description, Tier: tier,
			Deferred: true, Audience: tools.PrivateChats, Members: true, Plain: true}
	}
	save := forNotes("save_memory", "Remember a lasting fact about the user. Keep it to one short sentence.",
		approval.LowRisk)
	forget := forNotes("delete_memory", "Forget a note by its #id.", approval.LowRisk)
	recall := forNotes("recall_memory", "Search your notes about the user.", approval.ReadOnly)
	history := tools.Spec{Name: "search_history", Tier: approval.ReadOnly, Deferred: true,
		Description: "Search this chat's earlier conversations. Give a few keywords."}
	m := memory{store}
	return []tools.Tool{
		tools.Simple(save, "Remember", saveArgs.String, m.save).Changing(approval.Belongings),
		tools.Define(forget, m.proposeDelete).Changing(approval.Belongings),
		tools.Simple(recall, "Recall notes", func(a recallArgs) string { return a.Query }, m.recall),
		tools.Simple(history, "Search history for", func(a searchArgs) string { return a.Query }, m.search),
	}
}

type memory struct{ store Store }

type saveArgs struct {
	Text     string `json:"text"`
	Replaces int64  `json:"replaces,omitempty" jsonschema:"#id of the note that this corrects"`
}

// String is the call as a card shows it.
func (a saveArgs) String() string {
	if a.Replaces == 0 {
		return a.Text
	}
	return fmt.Sprintf("in place of note %d: %s", a.Replaces, a.Text)
}

func (m memory) save(_ context.Context, env tools.Env, args saveArgs) (tools.Result, error) {
	text := clip.OneLine(args.Text)
	notes, err := m.store.Notes(env.User)
	old := slices.IndexFunc(notes, func(n Note) bool { return n.ID == args.Replaces })
	same := slices.IndexFunc(notes, func(n Note) bool { return n.Text == text })
	switch {
	case err != nil:
		return tools.Result{}, err
	case text == "" || utf8.RuneCountInString(text) > maxNote:
		return tools.Result{}, fmt.Errorf("a note holds 1 to %d characters", maxNote)
	case same >= 0 && old >= 0 && old != same: // the correction is there already, so only the wrong note must go
		return m.forget(env.User, notes[old])
	case same >= 0:
		return tools.Result{Text: fmt.Sprintf("Already saved as #%d.", notes[same].ID)}, nil
	case args.Replaces != 0 && old < 0:
		return tools.Result{}, fmt.Errorf("there is no note %d; recall_memory finds them", args.Replaces)
	case old < 0 && len(notes) >= maxNotes:
		return tools.Result{}, fmt.Errorf("memory is full at %d notes; "+
			"replace one, or ask the user to delete some with /memory", maxNotes)
	}
	if err := m.store.SaveNote(env.User, text); err != nil {
		return tools.Result{}, err
	}
	result := tools.Result{Text: "Saved.", Remembered: text}
	if saved, _ := m.store.Notes(env.User); len(saved) > 0 { // the id only spares the model a search
		result.Text = fmt.Sprintf("Saved as #%d.", saved[len(saved)-1].ID)
	}
	if old >= 0 && m.store.DeleteNote(env.User, args.Replaces) == nil {
		result.Remembered += " (in place of: " + notes[old].Text + ")"
	}
	return result, nil
}

type deleteArgs struct {
	ID int64 `json:"id"`
}

func (m memory) proposeDelete(_ context.Context, env tools.Env, args deleteArgs) (tools.Proposal, error) {
	notes, err := m.store.Notes(env.User)
	i := slices.IndexFunc(notes, func(n Note) bool { return n.ID == args.ID })
	if i < 0 {
		return tools.Proposal{}, cmp.Or(err, fmt.Errorf("there is no note %d; recall_memory finds them", args.ID))
	}
	p := tools.Proposal{Execute: func(context.Context, approval.Reach) (tools.Result, error) {
		return m.forget(env.User, notes[i])
	}}
	p.Action, p.Target = "Forget", notes[i].Text
	return p, nil
}

func (m memory) forget(user string, n Note) (tools.Result, error) {
	if err := m.store.DeleteNote(user, n.ID); err != nil {
		return tools.Result{}, err
	}
	return tools.Result{Text: fmt.Sprintf("Forgotten: #%d.", n.ID), Notice: "🧠 Forgotten: " + n.Text}, nil
}

// ForPrompt returns a line for each of the newest notes, oldest first, and one that says if there are more.
func ForPrompt(notes []Note) []string {
	lines, left := list(notes)
	slices.Reverse(lines)
	if left > 0 {
		lines = append(lines, fmt.Sprintf("%d older notes are not shown; search them with recall_memory.", left))
	}
	return lines
}

// list returns a line for each note that fits, starting from the last, and counts those that are left out.
func list(notes []Note) (lines []string, left int) {
	room := maxListed
	for _, n := range slices.Backward(notes) {
		line := fmt.Sprintf("#%d %s (%s)", n.ID, n.Text, n.Saved.Format(time.DateOnly))
		room -= len(line)
		if room < 0 {
			break
		}
		lines = append(lines, line)
	}
	return lines, len(notes) - len(lines)
}

type recallArgs struct {
	Query string `json:"query,omitempty" jsonschema:"keywords; without any, the newest notes"`
}

func (m memory) recall(_ context.Context, env tools.Env, args recallArgs) (tools.Result, error) {
	notes, err := m.store.Notes(env.User)
	if len(notes) == 0 {
		return tools.Result{Text: "There are no notes."}, err
	}
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	if words := strings.FieldsFunc(strings.ToLower(args.Query), separates); len(words) > 0 {
		scores := map[int64]int{}
		for _, n := range notes {
			scores[n.ID] = score(n.Text, words[:min(len(words), maxKeywords)])
		}
		notes = slices.DeleteFunc(notes, func(n Note) bool { return scores[n.ID] == 0 })
		slices.SortStableFunc(notes, func(a, b Note) int { return scores[a.ID] - scores[b.ID] })
	}
	lines, left := list(notes)
	if left > 0 {
		lines = append(lines, fmt.Sprintf("[%d more; narrow the query.]", left))
	}
	return tools.Result{Text: cmp.Or(strings.Join(lines, "\n"), "No note matches. Try other keywords.")}, nil
}

// score weighs the keywords that a text holds by their length. A keyword's plural finds its singular.
func score(text string, words []string) (points int) {
	text = strings.ToLower(text)
	for _, word := range words {
		if stem := cmp.Or(strings.TrimSuffix(word, "s"), word); strings.Contains(text, stem) {
			points += len(stem)
		}
	}
	return points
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
		fmt.Fprintf(&b, "%s %s: %s\n", h.Time.In(zone).Format("2006-01-02 15:04"), h.Role, clip.OneLine(h.Text))
	}
	return tools.Result{Text: b.String()}, nil
}
