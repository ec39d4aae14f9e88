package command_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestEveryCommandAnswersInAFreshChat(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		replies := [][2]string{
			{"/start", "You are an owner"}, {"/new", "New conversation."}, {"/stop", "Nothing is running."},
			{"/status", "Idle"}, {"/model", "Pick a provider"}, {"/model nope", "I cannot use"},
			{"/model acme/larg", "Did you mean"}, {"/reasoning", "Pick a level"},
			{"/reasoning LOW", "Reasoning: low"}, {"/policy", "Policy: low-risk"}, {"/policy yolo", "read-only"},
			{"/undo", "no file change to undo"}, {"/redo", "no /undo to reverse"}, {"/remind", "Give a time"},
			{"/remind today 9:00 tea", "has passed"}, {"/remind 1h", "needs a text"},
			{"/reminders", "no reminders"}, {"/tz", "the server's"}, {"/tz Mars", "do not know the zone"},
			{"/tz new york", "America/New_York, where it is 07:0"}, {"/memory", "no notes"},
			{"/persona", "no standing instructions"}, {"/persona " + strings.Repeat("x", 1501), "over 1500"},
			{"/cd", "top of the workspace"}, {"/cd nowhere", "/cd failed"}, {"/jobs", "No job"},
			{"/agent", "SAYSO_AGENTS_DIR"}, {"/mcp", "No MCP server is connected"}, {"/skills", "built in"},
			{"/listen", "is for groups"}, {"/invite", "works once"}, {"/people", "owner"},
			{"/usage", "nothing yet"}, {"/audit", "No action"}, {"/export", "is empty"},
			{"/compact", "Summarising"},
		}
		for _, r := range replies {
			w.Me.Ask(r[0], r[1])
		}
		for line := range strings.Lines(w.Me.Ask("/help", "List the commands").Text) {
			name, _, _ := strings.Cut(line, " ")
			tested := slices.ContainsFunc(replies, func(r [2]string) bool { return r[0] == name })
			if name[0] == '/' && name != "/help" && !tested {
				w.Errorf("%s is not tested", name)
			}
		}
		w.Me.Rests()
		hubtest.Equal(w, "model calls", len(w.Asked()), 0)
		if w.Telegram != nil {
			w.Me.Ask("/retry", "I do not know /retry")
		}
	})
}

func TestCommandsTakeEffectInOrderAndLast(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Me.Ask("the old topic", "echo:")
		w.Stop()
		for _, text := range []string{
			"/new", "/model acme/blind", "/reasoning high", "/persona Speak French.", "/policy high-risk", "pay up",
		} {
			w.Me.Say(text)
		}
		w.Script("pay up", model.Pays())
		w.Volatile, w.Unconfined = true, errors.New("no Landlock")
		w.Start()
		w.Me.Sees("echo: Paid.")
		w.Has(w.Me.Text(), "Window: 32k tokens", "Price: none, as it is local", "does not reason")
		w.Has(w.Heard(), "Speak French.")
		w.Lacks(w.Heard(), "the old topic")

		w.Crash()
		w.Has(w.Me.Ask("/status", "Idle").Text, "acme/blind", "high-risk", "no Landlock", "read-only")
		w.Me.Tap(w.Me.Ask("/persona", "Speak French."), "Clear")
		w.Me.Ask("hello", "echo: hello")
		w.Lacks(w.Heard(), "Speak French.")
		w.Has(w.Private(hubtest.Partner).Ask("/status", "Idle").Text, "acme/large", "low-risk")
	})
}
