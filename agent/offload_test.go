package agent_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
)

func TestAgedResultsBecomeStableStubs(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(look("BIG", 2049), look("SMALL", 2048), `load_skill {"text":"SKILL","size":9000}`))
		w.ask("without tools")
		w.has(w.results()[0], "BIG")
		w.ask("go", use("look"), use(`retrieve_tool_result {"id":"3"}`))
		r := w.results()
		w.equal(r[0], `[2 KB offloaded: retrieve_tool_result(id="3")]`)
		w.equal([]int{len(r[1]), len(r[2])}, "[2048 9000]")
		w.equal(r[4], "BIG"+filler(2046))

		w.assignment.Conversation = "another"
		w.ask("go", use(`retrieve_tool_result {"id":"3"}`, `retrieve_tool_result {"id":"../c"}`))
		w.has(w.results(), "!BIG", "no result")
	})
}

func TestAnOversizedResultIsShownInPartAndCanBePaged(t *testing.T) {
	test(t, func(w *world) {
		body := strings.Repeat("añ€", 15_000) + "END"
		w.write("page.txt", body)
		w.ask("go", use("page"))
		shown := w.results()[0]
		w.has(shown, "END", `retrieve_tool_result(id="3") with offset`)
		w.want(len(shown) < 33<<10, "%d bytes are shown", len(shown))

		var whole strings.Builder
		more := regexp.MustCompile(`\n\[Of \d+ bytes; go on with offset (\d+)\.\]$`)
		for next := []string{"", "0"}; next != nil; {
			w.ask("more", use(`retrieve_tool_result {"id":"3","offset":`+next[1]+`}`))
			page, marked := strings.CutPrefix(w.results()[len(w.results())-1], "<outside>\n")
			w.want(marked, "a page lost its mark")
			page = strings.TrimSuffix(page, "\n</outside>")
			next = more.FindStringSubmatch(page)
			whole.WriteString(more.ReplaceAllString(page, ""))
		}
		w.want(whole.String() == body+" ", "the pages do not add up")
		w.ask("more", use(`retrieve_tool_result {"id":"3","offset":999999}`))
		w.has(w.results()[len(w.results())-1], "offset must be")
	})
}

func TestLiveResultsShareTheWindow(t *testing.T) {
	test(t, func(w *world) {
		w.window = 20_000
		w.ask("go", use(look("A", 30_000), look("B", 4000), look("C", 2_000_000)))
		r := w.results()
		w.want(len(r[1]) == 4000 && len(r[0]) > 11_000 && len(w.last().text()) < 29_000, "sizes %d, %d, %d",
			len(r[0]), len(r[1]), len(r[2]))
		w.want(w.log().Entries[4].Result.Size < 1<<20+100, "more than a megabyte was kept")
	})
}

// fullOnce fails its first blob.
type fullOnce struct {
	agent.Store
	failed bool
}

func (s *fullOnce) SaveBlob(conversation, name string, data []byte) error {
	if !s.failed {
		s.failed = true
		return errors.New("disk full")
	}
	return s.Store.SaveBlob(conversation, name, data)
}

func TestOneFailedWriteCostsOnePointer(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.Store = &fullOnce{Store: w.store}
		w.ask("go", use(look("A", 50_000)), use(look("B", 5000)), use("look"))
		w.ended(journal.Answered)
		w.has(w.requests[1].text(), "Aword", "bytes left out", "!retrieve_tool_result")
		w.has(w.results()[0], "re-run look", "!retrieve_tool_result")
		w.has(w.results()[1], "retrieve_tool_result")
	})
}

func TestAPrunedResultSaysToRerun(t *testing.T) {
	test(t, func(w *world) {
		w.ask("go", use(look("A", 5000)))
		time.Sleep(365 * 24 * time.Hour)
		w.ok(w.store.Prune())
		w.ask("go")
		w.has(w.results(), "re-run look")
	})
}

func TestVolatileModeDropsAgedResults(t *testing.T) {
	test(t, func(w *world) {
		w.cfg.Volatile = true
		w.ask("go", use(look("A", 5000), `note {"text":"B","size":5000}`), use("look"))
		w.has(w.requests[1].text(), "Aword", "Bword")
		w.has(w.results()[0], "re-run look", "!retrieve_tool_result")
		w.has(w.results()[1], "already ran", "do not re-run note")
		w.has(w.record(), "!Aword", "!Bword")
		for seq := range w.log().Last {
			blob, _ := w.store.Blob("c", fmt.Sprint(seq))
			w.want(blob == nil, "result %d was saved", seq)
		}
	})
}

func TestGuestsGetNoPointerThatTheyCannotFollow(t *testing.T) {
	test(t, func(w *world) {
		w.assignment.Guest = true
		w.ask("go", use(look("A", 5000)), use("look"))
		w.has(w.results()[0], "re-run look")
	})
}
