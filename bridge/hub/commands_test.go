package hub_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/providers"
)

func TestEveryCommandAnswersInAFreshChat(t *testing.T) {
	onBoth(t, func(w *world) {
		replies := [][2]string{
			{"/start", "You are an owner"}, {"/new", "New conversation."}, {"/stop", "Nothing is running."}, {"/status", "Idle"},
			{"/model", "Pick a provider"}, {"/model nope", "I cannot use"}, {"/model acme/larg", "Did you mean"},
			{"/reasoning", "Pick a level"}, {"/reasoning LOW", "Reasoning: low"},
			{"/policy", "Policy: low-risk"}, {"/policy yolo", "read-only"}, {"/undo", "no file change to undo"}, {"/redo", "no /undo to reverse"},
			{"/remind", "Give a time"}, {"/remind today 9:00 tea", "has passed"}, {"/remind 1h", "needs a text"}, {"/reminders", "no reminders"},
			{"/tz", "the server's"}, {"/tz Mars", "do not know the zone"}, {"/tz new york", "America/New_York, where it is 07:0"},
			{"/memory", "no notes"}, {"/persona", "no standing instructions"}, {"/persona " + strings.Repeat("x", 1501), "over 1500"},
			{"/cd", "top of the workspace"}, {"/cd nowhere", "/cd failed"}, {"/jobs", "No job"}, {"/agent", "SAYSO_AGENTS_DIR"},
			{"/mcp", "no MCP servers"}, {"/skills", "no skills"}, {"/listen", "is for groups"}, {"/invite", "works once"}, {"/people", "owner"},
			{"/usage", "nothing yet"}, {"/audit", "No action"}, {"/export", "is empty"}, {"/compact", "Summarising"},
		}
		for _, r := range replies {
			w.me.ask(r[0], r[1])
		}
		for line := range strings.Lines(w.me.ask("/help", "List the commands").text) {
			name, _, _ := strings.Cut(line, " ")
			if name[0] == '/' && name != "/help" && !slices.ContainsFunc(replies, func(r [2]string) bool { return r[0] == name }) {
				w.Errorf("%s is not tested", name)
			}
		}
		w.me.rests()
		equal(w, "model calls", len(w.asked()), 0)
		if w.tg != nil {
			w.me.ask("/retry", "I do not know /retry")
		}
	})
}

func TestCommandsTakeEffectInOrderAndLast(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.me.ask("the old topic", "echo:")
		w.stop()
		for _, text := range []string{"/new", "/model acme/blind", "/reasoning high", "/persona Speak French.", "/policy high-risk", "pay up"} {
			w.me.say(text)
		}
		w.script("pay up", pay())
		w.cfg.Volatile, w.cfg.Confinement = true, func() error { return errors.New("no Landlock") }
		w.start()
		w.me.sees("echo: Paid.")
		w.has(w.me.text(), "Window: 32k tokens", "Price: none, as it is local", "does not reason")
		w.has(w.heard(), "Speak French.")
		w.lacks(w.heard(), "the old topic")

		w.crash()
		w.has(w.me.ask("/status", "Idle").text, "acme/blind", "high-risk", "no Landlock", "read-only")
		w.me.tap(w.me.ask("/persona", "Speak French."), "Clear")
		w.me.ask("hello", "echo: hello")
		w.lacks(w.heard(), "Speak French.")
		w.has(w.private(partner).ask("/status", "Idle").text, "acme/large", "low-risk")
	})
}

func TestModelMenuWithLongNames(t *testing.T) {
	onBoth(t, func(w *world) {
		long := "acme/" + strings.Repeat("x", 95)
		w.relist(func(list []providers.Info) []providers.Info {
			for end := range strings.FieldsSeq("a b c d e f g h") {
				list = append(list, providers.Info{Name: long + "-" + end, Window: 8000, Tools: true, Listed: true})
			}
			return append(list, providers.Info{Name: "acme/talker", Window: 8000, Listed: true})
		})
		w.me.tap(w.me.ask("/model", "Pick a provider"), "acme")
		w.me.tap(w.me.sees("Page 1 of 2"), "Older")
		menu := w.me.sees("Page 2 of 2")
		w.lacks(strings.Join(menu.labels, " "), "talker")

		w.relist(func(list []providers.Info) []providers.Info { slices.Reverse(list); return list })
		w.me.tap(menu, "x-h")
		w.me.sees("Model: " + long + "-h")
		w.relist(func(list []providers.Info) []providers.Info { return slices.Delete(list, 2, 3) })
		w.me.tap(menu, "x-g")
		w.me.sees("out of date")
		w.me.ask("/model acme/talker", "cannot use tools")
		if w.dc != nil {
			equal(w, "suggestions", strings.Join(w.me.dc.Suggest("model", "blin"), " "), "acme/blind")
			equal(w, "a stranger's suggestions", len(w.dc.DM("3").Suggest("model", "blin")), 0)
		}
	})
}

func TestUndoAuditAndUsage(t *testing.T) {
	onBoth(t, func(w *world) {
		w.put("a.txt", "old")
		w.script("edit", write("a.txt", "new"), write("b.txt", "new"), answer("Edited."))
		card := w.me.card("edit")
		w.me.tap(card, "Always")
		w.me.sees("Edited.")
		w.has(w.me.ask("/audit", "Recent actions").text, "a.txt", "approved by", "b.txt", "grant file changes")
		w.has(w.me.ask("/usage", "Today").text, "acme/large: 3.3k tokens · $0.013")

		equal(w, "the chart", w.me.receives("usage.png").content[:4], "\x89PNG")

		w.script("more", write("c.txt", "new"), answer("Added."))
		w.me.ask("more", "Added.")
		w.put("b.txt", "edited by hand")
		w.put("c.txt", "edited by hand")
		w.me.tap(w.me.ask("/undo", "I changed nothing"), "Skip")
		w.has(w.me.ask("/undo", "Restored a.txt").text, "those changes stay: b.txt")
		equal(w, "the files", w.file("a.txt")+", "+w.file("b.txt"), "old, edited by hand")
		w.me.ask("/undo", "no file change")
		w.me.ask("hello", "echo: hello")
		w.has(w.heard(), "Restored a.txt")
	})
}

func TestCompactAndExport(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("work", slow(5*time.Second, calls("get_time", "{}")), answer("Worked."))
		w.me.say("work")
		w.me.ask("/compact", "still on the last request")
		w.me.sees("Worked.")
		for _, word := range []string{"one", "two", "three", "four"} {
			w.me.ask(strings.Repeat("filler ", 200)+word, word)
		}
		w.me.say("/compact")
		w.me.rests()
		equal(w, "model calls", len(w.asked()), 2+4+1)
		w.me.ask("hello", "echo: hello")
		equal(w, "the history is shorter", len(w.lastRequest().Messages) < 10, true)

		w.me.say("/export")
		w.has(w.me.receives("conversation-2027-03-12.md").content, "## User\n\n  ```\n  work", "get_time", "## Sayso\n\n  ```\n  Worked.", "echo: hello")
	})
}

func TestMemory(t *testing.T) {
	onBoth(t, func(w *world) {
		w.script("remember", calls("save_memory", `{"text":"Has a cat named Bo."}`), answer("Noted."))
		w.script("search", calls("search_history", `{"query":"lighthouses"}`))
		w.me.ask("I like the lighthouse, remember", "Remembered: Has a cat named Bo.")
		w.me.ask("/new", "New conversation")
		w.crash()
		w.me.ask("search", "I like the lighthouse")
		w.has(w.lastRequest().System, "named Bo")

		if w.tg != nil {
			w.private(partner).ask("search", "Nothing matches")
			w.group(0, owner).ask("/memory", "notes are private")
		} else {
			w.discord(w.dc.DM("2")).ask("search", "Nothing matches")
			w.discord(w.dc.Channel("1")).ask("/memory", "notes are private")
		}
		w.lacks(w.heard(), "named Bo")

		w.me.tap(w.me.ask("/memory", "What I remember"), "Delete 1")
		w.me.sees("no notes")
		w.me.ask("hello", "echo: hello")
		w.lacks(w.heard(), "named Bo")
	})
}

func TestNotesAreShownOnceAndCorrectedByID(t *testing.T) {
	onBoth(t, func(w *world) {
		member := w.admit(relative, "member")
		w.script("remember", calls("save_memory", `{"text":"Lives in Bern."}`), calls("save_memory", `{"text":"Has a cat."}`), answer("Noted."))
		member.ask("remember", "Noted.")
		equal(w, "lines about notes", member.count("🧠"), 1)
		w.has(member.text(), "Lives in Bern. · Has a cat.")

		member.ask("/new", "New conversation")
		w.script("I moved", calls("save_memory", `{"text":"Lives in Graz.","replaces":1}`, "delete_memory", `{"id":2}`), answer("Corrected."))
		member.ask("I moved", "Corrected.")
		w.has(w.lastRequest().System, "#1 Lives in Bern. (2027-03-12)")
		w.lacks(member.ask("/memory", "1 · Lives in Graz.").text, "Bern", "cat")

		w.me.press(w.me.ask("/memory", "no notes"), "/forget 3")
		member.ask("/memory", "Graz")
	})
}

func TestANoteOutlivesACompaction(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.script("remember", calls("save_memory", `{"text":"Has a cat named Bo."}`), answer("Noted."))
		w.me.ask("remember", "Noted.")
		for _, word := range []string{"one", "two", "three", "four"} {
			w.me.ask(strings.Repeat("filler ", 200)+word, word)
		}
		w.lacks(w.lastRequest().System, "named Bo") // it stands in the history, and would spoil the cache
		w.me.say("/compact")
		w.me.rests()
		w.me.ask("hello", "echo: hello")
		w.has(w.lastRequest().System, "named Bo")
	})
}

func TestStatusCountsTheWholeRequest(t *testing.T) {
	onBoth(t, func(w *world) {
		var tokens float64
		var unit string
		_, figure, _ := strings.Cut(w.me.ask("/status", "Idle").text, "Next request: about ")
		_, _ = fmt.Sscanf(figure, "%f%s", &tokens, &unit)
		if unit == "k" {
			tokens *= 1000
		}
		w.me.ask("hi", "echo: hi")
		request := w.lastRequest()
		size := len(request.System)
		for _, tool := range request.Tools {
			size += len(tool.Description) + len(tool.Schema)
		}
		if tokens < float64(size)/6 || tokens > float64(size)/2 {
			w.Errorf("/status says %s for a request of %d bytes", figure, size)
		}
	})
}
