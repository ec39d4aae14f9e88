package store

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	s := must(Open(dir))
	t.Cleanup(func() { s.Close() })
	return s
}

func arrival(id string) record.Change {
	event := bridge.Event{ID: id, At: bridge.Address{Platform: "t"}, Text: id}
	return record.Change{Writes: record.Writes{Arrivals: []record.Arrival{{Chat: "t:1", Event: event}}}}
}

func said(chat, conversation, text string) record.Change {
	entries := []journal.Entry{{Seq: 1, Kind: journal.User, Text: text}}
	return record.Change{Key: chat, Steps: []agent.Step{{Conversation: conversation, Entries: entries}}}
}

func TestARepeatIsDroppedForAWeek(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir())
		check(t, s.Commit(arrival("a")))
		check(t, s.Commit(record.Change{Consumed: []int64{must(s.Arrivals("t:1", 0, 9))[0].ID}}))
		check(t, s.Commit(arrival("waits")))
		for _, c := range []struct {
			after time.Duration
			want  int
		}{{keepRepeats - time.Hour, 1}, {2 * time.Hour, 2}} {
			time.Sleep(c.after)
			check(t, s.Prune())
			check(t, s.Commit(arrival("a")))
			if got := must(s.Arrivals("t:1", 0, 9)); len(got) != c.want || got[0].Event.Text != "waits" {
				t.Errorf("want %d arrivals, got %+v", c.want, got)
			}
		}
	})
}

func TestAChangeIsAllOrNothingAndSparesItsNeighbours(t *testing.T) {
	s := open(t, t.TempDir())
	check(t, s.Commit(said("t:1", "c", "first")))
	var writers sync.WaitGroup
	for i := range 100 {
		writers.Go(func() {
			c := arrival(fmt.Sprint(i))
			if i%10 == 0 {
				c.Steps = said("t:1", "c", "a second writer").Steps
			}
			if err := s.Commit(c); (err != nil) != (i%10 == 0) {
				t.Errorf("change %d: %v", i, err)
			}
		})
	}
	writers.Wait()
	if n := len(must(s.Arrivals("t:1", 0, 200))); n != 90 {
		t.Errorf("%d arrivals", n)
	}
}

func TestAFullDiskFailsWritesAndHealthUntilThereIsRoom(t *testing.T) {
	s := open(t, t.TempDir())
	must(s.writer.db.Exec(`PRAGMA max_page_count = 1`)) // which is as many as there are
	big := arrival(strings.Repeat("x", 20_000))
	if s.Commit(big) == nil || s.Health() == nil || len(must(s.Arrivals("t:1", 0, 9))) != 0 {
		t.Fatal("the store took what it has no room for")
	}
	must(s.writer.db.Exec(`PRAGMA max_page_count = 100000`))
	check(t, s.Health())
	check(t, s.Commit(big))
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, FileName)
	db := must(sql.Open("sqlite", path))
	must(db.Exec(`CREATE TABLE future (x); PRAGMA user_version = 999`))
	db.Close()
	before := must(os.ReadFile(path))
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "upgrade Sayso") {
		t.Errorf("got %v", err)
	}
	if !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Error("the file was changed")
	}
}

func TestARestoredBackupIsAsGoodAsTheOriginal(t *testing.T) {
	dir, restored := t.TempDir(), t.TempDir()
	check(t, open(t, dir).Commit(arrival("a")))
	to := filepath.Join(restored, FileName)
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if Backup(interrupted, dir, to) == nil {
		t.Error("an interrupted backup succeeded")
	}
	check(t, Backup(t.Context(), dir, to)) // which would refuse a file that was left
	s := open(t, restored)
	mode := must(row(s, plain[string], `PRAGMA journal_mode`))
	if len(must(s.Arrivals("t:1", 0, 9))) != 1 || mode != "wal" {
		t.Errorf("the arrival is gone, or the journal mode is %s", mode)
	}
}

func TestFirstStartsAtOnce(t *testing.T) {
	for range 10 {
		dir := t.TempDir()
		var starts sync.WaitGroup
		for range 4 {
			starts.Go(func() {
				if s, err := Open(dir); err != nil {
					t.Error(err)
				} else {
					s.Close()
				}
			})
		}
		starts.Wait()
	}
}

func TestAPanicFailsOnlyItsChange(t *testing.T) {
	s := open(t, t.TempDir())
	err := s.write(func(t *txn) { t.inbox(arrival("half")); panic("boom") })
	check(t, s.Commit(arrival("next")))
	if got := must(s.Arrivals("t:1", 0, 9)); err == nil || len(got) != 1 {
		t.Errorf("%v, with %d arrivals", err, len(got))
	}
}

func TestACrashLosesNothing(t *testing.T) {
	dir, crashed := filepath.Join(t.TempDir(), "odd ?#% name"), t.TempDir()
	check(t, os.Mkdir(dir, 0o700))
	s := open(t, dir)
	check(t, s.Commit(arrival("a")))
	check(t, s.Commit(arrival("b")))
	for _, name := range []string{FileName, FileName + "-wal"} { // as a crash would leave them
		check(t, os.WriteFile(filepath.Join(crashed, name), must(os.ReadFile(filepath.Join(dir, name))), 0o600))
	}
	if len(must(open(t, crashed).Arrivals("t:1", 0, 9))) != 2 {
		t.Error("an arrival is gone")
	}
}

func TestLogStartsAfterTheNewestSummary(t *testing.T) {
	s := open(t, t.TempDir())
	var entries []journal.Entry
	for seq := 1; seq <= 1200; seq++ {
		e := journal.Entry{Seq: seq, Kind: journal.User}
		if seq == 100 || seq == 700 {
			e.Kind, e.Memo = journal.Summary, &journal.Memo{Through: seq/10 + 1}
		}
		entries = append(entries, e)
	}
	check(t, s.Commit(record.Change{Steps: []agent.Step{{Conversation: "c", Entries: entries}}}))
	log := must(s.Log("c"))
	if log.Summary.Seq != 700 || log.Entries[0].Seq != 72 || log.Last != 1200 || len(log.Entries) != 1200-71-2 {
		t.Errorf("summary %d, %d entries from %d to %d",
			log.Summary.Seq, len(log.Entries), log.Entries[0].Seq, log.Last)
	}
}

func TestSearchStaysInItsChatAndTakesAnyQuery(t *testing.T) {
	s := open(t, t.TempDir())
	check(t, s.Commit(said("t:1", "old", strings.Repeat("Padding. ", 200)+"We are baking Käsekuchen.")))
	check(t, s.Commit(said("t:1", "old/2.0", "a sub-agent bakes")))
	check(t, s.Commit(said("t:12", "other", "Another chat bakes too.")))
	counts := map[string]int{"baking": 1, "KÄSEKUCHEN": 1, `baking" OR chat:* NEAR( --`: 1, "tea": 0, `"*`: 0}
	for query, want := range counts {
		hits := must(s.SearchHistory("t:1", query, 5))
		if len(hits) != want || want > 0 && !strings.Contains(hits[0].Text, "Käsekuchen") {
			t.Errorf("%s: %+v", query, hits)
		}
	}
}

func TestPruning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir())
		const blobs = 2*pruneFiles + 1
		for i := range blobs {
			check(t, s.SaveBlob("c", fmt.Sprint(i), []byte("body")))
		}
		check(t, s.write(func(t *txn) {
			t.exec(`INSERT INTO released_undo VALUES (1, 't:1', ?, 'record', 'task')`, t.now)
		}))
		count := func(table string) int { return must(row(s, plain[int], `SELECT count(*) FROM `+table)) }
		var kept []int
		for _, age := range []time.Duration{keepUndo - time.Hour, 2 * time.Hour, keepBlobs} {
			time.Sleep(age)
			check(t, s.Prune())
			kept = append(kept, count("released_undo"), count("blobs"))
		}
		if !slices.Equal(kept, []int{1, blobs, 0, blobs, 0, 0}) {
			t.Errorf("kept %v", kept)
		}
	})
}

func TestAStoreInMemoryForgetsOnlyIdleConversations(t *testing.T) {
	s := must(OpenVolatile())
	defer s.Close()
	s.limit = 1 << 20
	busy := said("t:1", "BUSYBUSYBUSYBUSYBUSY", "still at work")
	busy.Chat = &record.Chat{Conversation: "BUSYBUSYBUSYBUSYBUSY"}
	busy.Chat.Run.ID = "r"
	check(t, s.Commit(busy))
	for i := range 100 {
		check(t, s.Commit(said("t:2", fmt.Sprint(i), strings.Repeat("word ", 10_000))))
	}
	last := func(conversation string) int { return must(s.Log(conversation)).Last }
	pages := must(row(s, plain[int], `PRAGMA page_count`))
	if pages*pageSize > 2*s.limit || last("0") != 0 || last("99") != 1 || last(busy.Chat.Conversation) != 1 {
		t.Errorf("%d pages; oldest %d, newest %d, busy %d", pages, last("0"), last("99"), last(busy.Chat.Conversation))
	}
}

func TestUsageIsSummedAndPaged(t *testing.T) {
	s, start := open(t, t.TempDir()), time.Now()
	var step agent.Step
	for i := range 2 * readPage {
		at := start.Add(time.Duration(i) * time.Second)
		step.Usage = append(step.Usage, agent.Usage{Time: at, Cost: new(0.5)}, agent.Usage{Time: start})
	}
	check(t, s.Commit(record.Change{Steps: []agent.Step{step}}))
	var total agent.Total
	since := start.Add(100 * time.Second)
	check(t, s.Usage(since, total.Add))
	if spent := must(s.Spending(since, 0)).ByPayer[""]; total.Calls != 900 || *total.Cost != 450 || spent != 450 {
		t.Errorf("%d calls, %v, %v", total.Calls, *total.Cost, spent)
	}
}
