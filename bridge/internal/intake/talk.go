package intake

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

// MaxTalk is how many overheard messages of one place are kept.
const MaxTalk = 50

const (
	maxRemark   = 500 // characters of one overheard message
	listenScope = "listening"
)

// A TalkStore keeps which places are listened to, and what was said there.
type TalkStore interface {
	record.ValueStore
	Write(record.Writes) error
}

// Talk is the recent talk of the groups that asked for it to be heard. It is safe for concurrent use.
type Talk struct {
	store     TalkStore
	listening sync.Map // of chat keys
	// writing makes sure that nothing is kept once listening has been switched off.
	writing sync.Mutex
}

type remark struct {
	Time time.Time `json:"time"`
	Line string    `json:"line"`
}

// OpenTalk reads which places are listened to.
func OpenTalk(store TalkStore) (*Talk, error) {
	t := &Talk{store: store}
	places, err := store.Values(listenScope)
	for key := range places {
		t.listening.Store(key, true)
	}
	return t, err
}

// Listens reports whether the talk at a place is kept.
func (t *Talk) Listens(at bridge.Address) bool {
	_, on := t.listening.Load(record.ChatKey(at, false))
	return on
}

// Listen switches the keeping of a place's talk on or off. Off deletes what was kept.
func (t *Talk) Listen(at bridge.Address, on bool) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	key := record.ChatKey(at, false)
	if on {
		err := t.store.Write(record.Set(record.Value{Scope: listenScope, Key: key, Value: "on"}))
		if err == nil {
			t.listening.Store(key, true)
		}
		return err
	}
	kept, err := t.store.Values(record.TalkScope + key)
	values := []record.Value{{Scope: listenScope, Key: key}}
	for id := range kept {
		values = append(values, record.Value{Scope: record.TalkScope + key, Key: id})
	}
	if err = cmp.Or(err, t.store.Write(record.Set(values...))); err == nil {
		t.listening.Delete(key)
	}
	return err
}

// Hear keeps an overheard message, in place of any earlier version of it.
func (t *Talk) Hear(e bridge.Event) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	if !t.Listens(e.At) {
		return nil
	}
	scope, id := record.TalkScope+record.ChatKey(e.At, false), cmp.Or(e.Message, e.ID)
	kept, err := record.JSONValues[remark](t.store, scope)
	if err != nil {
		return err
	}
	if _, known := kept[id]; known != e.Edited {
		return nil // it is a repeat, or an edit of a message that was never heard
	}
	text := overheard(e)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	kept[id] = remark{time.Now(), Name(e.From) + ": " + clip.Line(hideTriggers(text), maxRemark)}
	values := []record.Value{record.JSONValue(scope, id, kept[id])}
	newestFirst := slices.SortedFunc(maps.Keys(kept), func(a, b string) int {
		return kept[b].Time.Compare(kept[a].Time)
	})
	for _, old := range newestFirst[min(len(kept), MaxTalk):] {
		values = append(values, record.Value{Scope: scope, Key: old})
	}
	return t.store.Write(record.Set(values...))
}

// overheard words a message for the talk, which only names its files.
func overheard(e bridge.Event) string {
	parts := []string{e.Text}
	for _, file := range e.Files {
		if !file.Quoted {
			parts = append(parts, "["+string(file.Kind)+"]")
		}
	}
	if q := e.Quote; q != nil && q.Forwarded {
		parts = append(parts, "[forwarded]", q.Text)
	}
	return strings.Join(parts, " ")
}

// Since returns what was said at some places after a time, a line for each message, and the time of the last.
func (t *Talk) Since(after time.Time, places ...bridge.Address) (text string, last time.Time, err error) {
	var remarks []remark
	for _, at := range places {
		if !t.Listens(at) {
			continue
		}
		kept, err := record.JSONValues[remark](t.store, record.TalkScope+record.ChatKey(at, false))
		if err != nil {
			return "", after, err
		}
		remarks = slices.AppendSeq(remarks, maps.Values(kept))
	}
	remarks = slices.DeleteFunc(remarks, func(r remark) bool {
		return !r.Time.After(after) || time.Since(r.Time) > bridge.KeepTalk
	})
	slices.SortFunc(remarks, func(a, b remark) int { return a.Time.Compare(b.Time) })
	last = after
	for _, r := range remarks[max(len(remarks)-MaxTalk, 0):] {
		text, last = text+r.Line+"\n", r.Time
	}
	return strings.TrimSuffix(text, "\n"), last, nil
}
