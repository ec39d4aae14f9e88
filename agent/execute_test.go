package agent_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/providers"
)

func TestReadersRunTenAtOnce(t *testing.T) {
	each(t, map[string][2]int{"ten": {10, 1}, "eleven": {11, 2}, "many": {25, 3}}, func(w *world, c [2]int) {
		var calls, texts []string
		for i := range c[0] {
			calls = append(calls, fmt.Sprintf(`look {"text":"%d","seconds":1}`, i))
			texts = append(texts, fmt.Sprint(i))
		}
		began := time.Now()
		w.ask("go", use(calls...))
		w.equal(time.Since(began), time.Duration(c[1])*time.Second)
		w.equal(w.results(), texts)
	})
}

func TestOthersRunAloneAndInOrder(t *testing.T) {
	test(t, func(w *world) {
		w.settings.Gate.Policy = approval.HighRisk
		began := time.Now()
		w.ask("go", use(`look {"text":"a","seconds":2}`, `note {"text":"b","seconds":2}`,
			`change {"text":"c","seconds":2}`,
			`write_file {"path":"f","content":"NEW"}`, `read_file {"path":"f"}`))
		w.equal(w.acts, "[look a note b change c+]")
		w.equal(time.Since(began), 6*time.Second)
		w.has(w.results()[4], "NEW")
	})
}

func TestMistakesBecomeResults(t *testing.T) {
	each(t, map[string][2]string{
		"unknown tool":   {`teleport {}`, `no tool named "teleport"`},
		"broken JSON":    {`look {"text":`, "not a complete JSON object"},
		"wrong type":     {`look {"size":"big"}`, `"size" must be an integer`},
		"missing":        {`read_file`, `"path" is missing`},
		"tool's error":   {`read_file {"path":"none"}`, "Error: "},
		"reader's panic": {`look {"then":"panic"}`, "look crashed (boom)"},
		"writer's panic": {`note {"then":"panic"}`, "note crashed (boom)"},
	}, func(w *world, c [2]string) {
		w.ask("go", use(c[0], "look"))
		w.has(w.results()[0], c[1])
		w.want(w.last().Messages[2].Failed, "the result is not marked as failed")
		w.equal(w.results()[1], "(no output)")
		w.ended(journal.Answered)
	})
}

func TestOnlyReadersAreRepeatedAfterACrash(t *testing.T) {
	each(t, map[string][3]string{
		"look": {"look", "[look x look x]", "x"},
		"note": {"note", "[note x]", "interrupted"},
	}, func(w *world, c [3]string) {
		w.crash = records(journal.Finished)
		w.equal(w.try("go", use(c[0]+` {"text":"x"}`)), errCrash)
		w.ok(w.resume())
		w.equal(w.acts, c[1])
		w.has(w.results(), c[2])
		w.equal(len(w.requests), 2)
		if c[0] == "note" {
			w.has(w.notices, "outcome is unknown", "note x")
		}
	})
}

func TestNothingActsBeforeItIsOnRecord(t *testing.T) {
	test(t, func(w *world) {
		w.crash = records(journal.Started)
		w.equal(w.try("go", use(`note {"text":"x"}`)), errCrash)
		w.equal(w.acts, "[]")
		w.ok(w.resume())
		w.equal(w.acts, "[note x]")
	})
}

func TestStopGivesEveryCallAResult(t *testing.T) {
	test(t, func(w *world) {
		began := time.Now()
		w.equal(w.try("go", use(look("a", 0), `note {"then":"stop","seconds":60}`, `note {"text":"never"}`)),
			agent.ErrStopped)
		w.equal(time.Since(began), "0s")
		w.end(journal.Stopped, "UNREAD")
		w.ask("hello")
		w.has(w.results()[1], "interrupted")
		w.has(w.results()[2], "Not run")
		w.has(w.last().text(), "UNREAD", "The user stopped")
		w.has(w.acts, "!never")
	})
}

func TestShutdownGivesAWriterFiveSeconds(t *testing.T) {
	each(t, map[string][2]string{"quick": {"4", "FINE"}, "slow": {"6", "interrupted"}}, func(w *world, c [2]string) {
		w.want(w.try("go", use(`note {"text":"FINE","then":"shutdown","seconds":`+c[0]+`}`)) != nil, "the run went on")
		w.ok(w.resume())
		w.has(w.results(), c[1])
		w.equal(len(w.acts), 1)
	})
}

func TestACallWithoutAResultFailsLoudly(t *testing.T) {
	test(t, func(w *world) {
		w.put(agent.Step{Conversation: "c", Entries: []journal.Entry{
			{Seq: 1, Kind: journal.User, Text: "go"},
			{Seq: 2, Kind: journal.Assistant, Reply: &journal.Reply{Calls: parse("note")}},
			{Seq: 3, Kind: journal.Ended, Outcome: journal.Stopped}}})
		w.ask("hello")
		w.ended(journal.Failed, "note has no result", "/new")
		w.equal(len(w.requests)+len(w.acts), 0)
	})
}

func TestAMessageJoinsAfterTheResults(t *testing.T) {
	test(t, func(w *world) {
		picture := providers.Image{MediaType: "image/png", Data: []byte("PNG")}
		w.ask("go", after(func() {
			w.inbox = []agent.Input{{Refs: []int64{2}, Text: "also", Images: []providers.Image{picture}}}
		}, use(look("a", 0))))
		w.equal(w.last().text(), "go\n\na\nalso\n")
		w.equal(w.last().Messages[3].Images, []providers.Image{picture})
	})
}

func TestSecretsAreRemoved(t *testing.T) {
	test(t, func(w *world) {
		w.write("page.txt", "key="+theKey+"\n")
		w.settings.Persona = "Use " + theKey
		w.ask("mine is "+theKey, use(`page {"size":3000}`,
			`write_file {"path":"page.txt","content":"key=[secret]\nmore"}`), say("It is "+theKey))
		w.has(w.waiting().Request.Detail, "key=[secret")
		w.decide(true, "")
		w.has(w.results()[0], "key=[secret]")
		w.ask("again", fail(errors.New("bad "+theKey)))
		w.ended(journal.Failed, "[secret]")
		w.has([]any{w.record(), w.notices, w.audit}, "!"+theKey)
		w.want(!slices.ContainsFunc(w.requests, func(r request) bool {
			return w.cfg.Secrets.Hide(r.System+r.text()) != r.System+r.text()
		}), "a request holds the key")
	})
}
