package memory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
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
		var r tools.Result
		if err == nil {
			r, err = p.Execute(t.Context(), approval.Reach{})
		}
		got := fmt.Sprintf("%s|%s|%s|%v", p.Headline(), r.Text, r.Notice+r.Remembered, err)
		if !strings.Contains(got, want) {
			t.Errorf("%s %.60s: want %q in %q", name, arguments, want, got)
		}
	}
}

func TestNotesBelongToOneUserAndEverySaveIsShown(t *testing.T) {
	_, call := open(t)
	call("ann", "save_memory", `{"text":" Likes\ntea "}`, "|Saved as #1.|Likes tea|")
	call("ann", "save_memory", `{"text":"Likes tea"}`, "|Already saved as #1.||")
	call("bob", "recall_memory", `{}`, "no notes")
	call("bob", "save_memory", `{"text":"x","replaces":1}`, "no note 1")
	call("ann", "save_memory", `{"text":"Likes mate","replaces":1}`,
		"Remember in place of note 1: Likes mate|Saved as #2.|Likes mate (in place of: Likes tea)")
	call("ann", "recall_memory", `{}`, "|#2 Likes mate (20")
	call("bob", "delete_memory", `{"id":2}`, "no note 2")
	call("ann", "save_memory", `{"text":"Likes cocoa"}`, "Saved as #3.")
	call("ann", "save_memory", `{"text":"Likes mate","replaces":3}`, "Forgotten: Likes cocoa")
	call("ann", "delete_memory", `{"id":2}`, "Forget Likes mate|Forgotten: #2.")
	call("ann", "recall_memory", `{}`, "no notes")
}

func TestNotesPastThePromptAreSearched(t *testing.T) {
	db, call := open(t)
	call("ann", "save_memory", `{"text":" "}`, "1 to 300")
	call("ann", "save_memory", `{"text":"`+strings.Repeat("é", 301)+`"}`, "1 to 300")
	call("ann", "save_memory", `{"text":"Has a cat named Bo"}`, "Saved as #1.")
	for i := range 999 {
		if err := db.SaveNote("ann", fmt.Sprint("Owns book ", i)); err != nil {
			t.Fatal(err)
		}
	}
	notes, _ := db.Notes("ann")
	prompt := strings.Join(memory.ForPrompt(notes), "\n")
	if strings.Contains(prompt, "named Bo") || len(prompt) > 7000 ||
		!strings.Contains(prompt, "#1000 Owns book 998") ||
		!strings.HasSuffix(prompt, "search them with recall_memory.") {
		t.Errorf("the prompt holds %s", prompt)
	}
	call("ann", "recall_memory", `{"query":"Cats"}`, "|#1 Has a cat named Bo")
	call("ann", "recall_memory", `{"query":"book"}`, "narrow the query")
	call("ann", "recall_memory", `{"query":"zebra"}`, "No note matches")
	call("ann", "save_memory", `{"text":"more"}`, "full at 1000")
	call("ann", "save_memory", `{"text":"more","replaces":1}`, "Saved as #1001.")
}

func TestHistoryIsSearchedInOneChat(t *testing.T) {
	db, call := open(t)
	said := journal.Entry{Seq: 1, Kind: journal.User, Text: "The boiler\nleaks"}
	step := agent.Step{Conversation: "c", Entries: []journal.Entry{said}}
	if err := db.Commit(record.Change{Key: "ann", Steps: []agent.Step{step}}); err != nil {
		t.Fatal(err)
	}
	call("ann", "search_history", `{"query":"boiler \"OR"}`, "user: The boiler leaks")
	call("bob", "search_history", `{"query":"boiler"}`, "Nothing matches")
	call("ann", "search_history", `{"query":" "}`, "query is empty")
}
