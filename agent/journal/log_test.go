package journal

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/sayso/sayso/providers"
)

func logOf(entries ...Entry) (log Log) {
	log.Number(entries)
	log.Add(entries...)
	return log
}

func TestOpenCallsFollowTheRecord(t *testing.T) {
	reply := Entry{Kind: Assistant, Reply: &Reply{Calls: []providers.Call{{ID: "a"}, {ID: "b"}, {ID: "c"}}}}
	renewed := &Proposal{Renewed: true}
	log := logOf(reply, Entry{Kind: Finished, Call: "c"}, // an earlier reply used the same ids
		reply, Entry{Kind: Finished, Call: "a"},
		Entry{Kind: Proposed, Call: "b", Proposal: &Proposal{}}, Entry{Kind: Decided, Call: "b"},
		Entry{Kind: Proposed, Call: "b", Proposal: renewed})
	want := []Open{{Call: providers.Call{ID: "b"}, Reply: 3, Index: 1, Proposal: renewed},
		{Call: providers.Call{ID: "c"}, Reply: 3, Index: 2}}
	if got := log.OpenCalls(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestASummaryAnywhereLeavesTheMemoAsItWas(t *testing.T) {
	whole := logOf(
		Entry{Kind: User, Text: "old", Outside: true},
		Entry{Kind: Finished, Text: "skill", Result: &Result{Keep: true, Unlocked: []string{"x"},
			Findings: new("found")}},
		Entry{Kind: Ended},
		Entry{Kind: User, Text: "new"},
		Entry{Kind: Assistant, Reply: &Reply{Iteration: 7}},
		Entry{Kind: Finished, Text: "skill", Result: &Result{Keep: true, Unlocked: []string{"y"},
			Todos: &[]Todo{{Text: "t"}}}},
		Entry{Kind: User, Text: "also"})
	want := Memo{Through: 7, Todos: []Todo{{Text: "t"}}, Findings: "found", Outside: true, Kept: []string{"skill"},
		Request: "new\n\nalso", Iteration: 7, Unlocked: []string{"y"}}
	for through := range whole.Last + 1 {
		log := Log{Entries: slices.Clone(whole.Entries), Last: whole.Last}
		log.Add(Entry{Seq: 8, Kind: Summary, Memo: new(whole.Memo(through))})
		if got := log.Memo(7); !reflect.DeepEqual(got, want) || len(log.Entries) != 7-through {
			t.Errorf("through %d: %d entries, and %+v", through, len(log.Entries), got)
		}
	}
}

// Stored journals must stay readable, so no field may change its name.
func TestTheStoredFormIsKept(t *testing.T) {
	const stored = `{"kind":"user","text":"t","outside":true,"call":"c","images":[{"media_type":"m","blob":"b"}],` +
		`"reply":{"model":"m","iteration":1,"calls":[{"id":"i","name":"n","arguments":"a"}],` +
		`"replay":{"model":"m","data":1},"stale_replay":true},` +
		`"proposal":{"request":{"tool":"t","tier":"high-risk","action":"a"},` +
		`"question":{"text":"t","options":["o"]},"fingerprint":"f","renewed":true},` +
		`"decision":{"approved":true,"by":"b"},` +
		`"result":{"tool":"t","size":1,"failed":true,"saved":true,"mutated":true,"keep":true,` +
		`"unlocked":["u"],"todos":[],"findings":"","compact":true},` +
		`"memo":{"through":1,"todos":[{"text":"t","status":"done"}],"findings":"f","outside":true,"kept":["k"],` +
		`"trimmed":true,"request":"r","iteration":1,"unlocked":["u"]},` +
		`"outcome":"failed"}`
	var e Entry
	if err := json.Unmarshal([]byte(stored), &e); err != nil {
		t.Fatal(err)
	}
	if got, _ := json.Marshal(e); string(got) != stored {
		t.Errorf("got %s", got)
	}
}
