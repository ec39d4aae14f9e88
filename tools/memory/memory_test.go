package memory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/internal/store"
	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/memory"
)

// open returns a store, and a check that a call's card, result, notice or error holds want.
func open(t *testing.T) (*store.Store, func(who, name, arguments, want string)) {
	db, err := store.OpenVolatile()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	registry, _ := tools.NewRegistry(memory.Tools(db), nil, nil)
	return db, func(who, name, arguments, want string) {
		t.Helper()
		tool, _ := registry.Find(t.Context(), name)
		p, err := tool.Propose(t.Context(), tools.Env{User: who, Chat: who}, []byte(arguments))
		if err != nil {
			t.Fatal(err)
		}
		r, err := p.Execute(t.Context(), false)
		if got := fmt.Sprintf("%s|%s|%s|%v", p.Headline(), r.Text, r.Notice, err); !strings.Contains(got, want) {
			t.Errorf("%s %.60s: want %q in %q", name, arguments, want, got)
		}
	}
}

func TestNotesBelongToOneUserAndEverySaveIsShown(t *testing.T) {
	_, call := open(t)
	call("ann", "save_memory", `{"text":" Likes\ntea "}`, "Remembered: Likes tea")
	call("ann", "save_memory", `{"text":"Likes tea"}`, "|Already saved.||")
	call("bob", "recall_memory", `{}`, "no notes")
	call("bob", "save_memory", `{"text":"x","replaces":1}`, "no note 1")
	call("ann", "save_memory", `{"text":"Likes mate","replaces":1}`, "Remember in place of note 1: Likes mate|Saved.|🧠 Remembered: Likes mate\nIn place of: Likes tea")
	call("ann", "recall_memory", `{}`, "|2: Likes mate\n|")
}

func TestNotesHaveLimits(t *testing.T) {
	_, call := open(t)
	call("ann", "save_memory", `{"text":" "}`, "1 to 300")
	call("ann", "save_memory", `{"text":"`+strings.Repeat("é", 301)+`"}`, "1 to 300")
	for i := range 50 {
		call("ann", "save_memory", fmt.Sprintf(`{"text":"%d"}`, i), "Saved.")
	}
	call("ann", "save_memory", `{"text":"more"}`, "full at 50")
	call("ann", "save_memory", `{"text":"more","replaces":1}`, "Saved.")
}

func TestHistoryIsSearchedInOneChat(t *testing.T) {
	db, call := open(t)
	step := agent.Step{Conversation: "c", Entries: []journal.Entry{{Seq: 1, Kind: journal.User, Text: "The boiler\nleaks"}}}
	if err := db.Commit(bridge.Change{Key: "ann", Steps: []agent.Step{step}}); err != nil {
		t.Fatal(err)
	}
	call("ann", "search_history", `{"query":"boiler \"OR"}`, "user: The boiler leaks")
	call("bob", "search_history", `{"query":"boiler"}`, "Nothing matches")
	call("ann", "search_history", `{"query":" "}`, "query is empty")
}
