package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/tools"
)

// A session plays the hub: it notes events, and answers only when the Terminal waits for it.
type session struct {
	bridge.Inbox
	*Terminal
	t       *testing.T
	out     strings.Builder
	events  []bridge.Event
	handled int
	answer  func(bridge.Event)
}

func newSession(t *testing.T, input string) *session {
	s := &session{t: t, answer: func(bridge.Event) {}}
	s.Terminal = New(strings.NewReader(input), &s.out, func(context.Context) error {
		for ; s.handled < len(s.events); s.handled++ {
			s.answer(s.events[s.handled])
		}
		return nil
	})
	return s
}

func (s *session) Accept(events ...bridge.Event) error {
	s.events = append(s.events, events...)
	return nil
}

func (s *session) Commands() []bridge.Command { return []bridge.Command{{Name: "model"}} }

// heard runs the Terminal and sums up its events.
func (s *session) heard() (all []string) {
	s.t.Helper()
	if err := s.Run(s.t.Context(), s); err != nil {
		s.t.Fatal(err)
	}
	for _, e := range s.events {
		switch {
		case e.Tap != nil:
			all = append(all, "tap "+e.Tap.Data)
		case e.Command != "":
			all = append(all, "command "+e.Command+":"+e.Text)
		default:
			all = append(all, e.Text)
		}
	}
	return all
}

func (s *session) send(m bridge.Message) string {
	s.t.Helper()
	id, err := s.Send(s.t.Context(), bridge.Address{}, m)
	if err != nil {
		s.t.Fatal(err)
	}
	return id
}

func (s *session) edit(id string, m bridge.Message) {
	s.t.Helper()
	if err := s.Edit(s.t.Context(), bridge.Address{}, id, m); err != nil {
		s.t.Fatal(err)
	}
}

func (s *session) shows(want string) {
	s.t.Helper()
	if got := s.out.String(); got != want {
		s.t.Errorf("shown %q\nwant  %q", got, want)
	}
}

func offer(text string, labels ...string) bridge.Message {
	var row []bridge.Button
	for _, label := range labels {
		row = append(row, bridge.Button{Label: label, Data: label})
	}
	return bridge.Message{Text: text, Buttons: [][]bridge.Button{row}}
}

func progress(text string) bridge.Message {
	m := offer(text, "Halt")
	m.Progress = true
	return m
}

func ask(text string) bridge.Message {
	m := offer(text, "Approve", "Deny")
	m.Ring, m.Buttons[0][0].Style, m.Buttons[0][1].Style = true, bridge.Positive, bridge.Negative
	return m
}

func want(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("heard %q, want %q", got, want)
	}
}

func TestLinesBecomeEvents(t *testing.T) {
	const input = "\uFEFFhi\r\n\n/Model a/b\n/typo\n/etc/hosts is odd\n/tmp is full\n1"
	s, again := newSession(t, input), newSession(t, input)
	want(t, s.heard(), "hi", "command model:a/b", "command typo:", "/etc/hosts is odd", "/tmp is full", "1")
	again.heard()
	ids := map[string]bool{}
	for _, e := range slices.Concat(s.events, again.events) {
		if ids[e.ID] || e.At != (bridge.Address{Platform: "terminal", Chat: "local", Private: true}) ||
			e.From.ID != "local" {
			t.Errorf("a repeated id or a wrong place: %+v", e)
		}
		ids[e.ID] = true
	}
}

func TestScriptAnswersACard(t *testing.T) {
	s := newSession(t, "write it\n1\n1\n")
	card := "Write a.txt\n" + markup.Fence("diff", "-old\n+new")
	s.answer = func(e bridge.Event) {
		if e.Text == "write it" {
			s.send(ask(card))
			s.edit(s.send(progress("Working…")), progress("Still working…"))
		} else if e.Tap != nil {
			s.edit(e.Tap.Message, bridge.Message{Text: card + "\n\nApproved"})
			s.send(bridge.Message{Text: "**Done**"})
		}
	}
	want(t, s.heard(), "write it", "tap Approve", "1")
	s.shows("Write a.txt\n-old\n+new\n  [1] Approve\n  [2] Deny\nApproved\nDone\n")
}

func TestPicking(t *testing.T) {
	for line, heard := range map[string]string{
		"approve": "tap ✅ Approve", "ALWAYS": "tap Always: git init", "2": "tap Always: git init", "1": "tap 1",
		"on": "on", "on friday": "tap On Friday", "9": "9", "approve of nothing": "approve of nothing",
	} {
		s := newSession(t, line)
		s.send(offer("?", "✅ Approve", "Always: git init", "1", "On Monday", "On Friday"))
		want(t, s.heard(), heard)
	}
}

func TestAMessageLeavesMenusBehind(t *testing.T) {
	s := newSession(t, "/model\n1\nhow many?\n1")
	s.send(offer("Policy", "high-risk"))
	want(t, s.heard(), "command model:", "tap high-risk", "how many?", "1")
}

func TestAnOlderMenuIsShownAgainBeforeItCounts(t *testing.T) {
	s := newSession(t, "1")
	s.send(offer("Run rm\nmore", "Approve"))
	s.edit(s.send(offer("Models", "gpt")), bridge.Message{Text: "Now gpt"})
	want(t, s.heard(), "tap Approve")
	s.shows("Run rm\nmore\n  [1] Approve\nModels\n  [1] gpt\nNow gpt\nStill open: Run rm\n  [1] Approve\n")
}

func TestOutputCannotSteerTheTerminal(t *testing.T) {
	s := newSession(t, "")
	s.send(offer("a\x1b[2J&#27;", "b\x07"))
	s.send(bridge.Message{File: &tools.File{Name: "c\x1b.diff", Data: []byte("+d\u009b\n")}})
	s.send(bridge.Message{File: &tools.File{Name: "e.bin", Data: []byte{0, 1}}})
	if err := s.Acknowledge(t.Context(), bridge.Event{}, "g\r"); err != nil {
		t.Fatal(err)
	}
	s.shows("a⟨U+001B⟩[2J⟨U+001B⟩\n  [1] b⟨U+0007⟩\nFile: c⟨U+001B⟩.diff (5 B)\n+d⟨U+009B⟩\nFile: " +
		"e.bin (2 B)\ng⟨U+000D⟩\n")
}

func TestAPersonSeesColourAndLittleProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSession(t, "")
		s.watched, s.colour = true, true
		id := s.send(progress("one"))
		for _, text := range []string{"two", "three", "four", "four", "four", "four"} {
			time.Sleep(time.Second)
			s.edit(id, progress(text))
		}
		s.send(bridge.Message{Text: markup.Fence("diff", "+a")})
		s.send(progress("four")) // the next run's
		s.shows("\x1b[2mone\x1b[0m\n\x1b[2mfour\x1b[0m\n\x1b[32m+a\x1b[0m\n\n\x1b[2mfour\x1b[0m\n")
	})
}

func TestRunEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, keyboard := io.Pipe()
		defer func() { _ = keyboard.Close() }()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if err := New(in, io.Discard, nil).Run(ctx, &session{}); err != nil {
			t.Error(err)
		}
	})
}

func TestFailuresAreNamed(t *testing.T) {
	s := newSession(t, strings.Repeat("a", maxLine+1))
	if err := s.Run(t.Context(), s); err == nil || !strings.Contains(err.Error(), "over 1 MB") {
		t.Errorf("an endless line gave %v", err)
	}
	reader, closed := io.Pipe()
	_ = reader.Close()
	if _, err := New(nil, closed, nil).Send(t.Context(), bridge.Address{}, bridge.Message{Text: "a"}); !errors.Is(err,
		bridge.ErrRefused) {
		t.Errorf("a closed pipe gave %v", err)
	}
}

func TestYesAndNoAnswerACard(t *testing.T) {
	for line, heard := range map[string]string{"y": "tap Approve", "Yes": "tap Approve", "n": "tap Deny",
		"yes, but": "yes, but"} {
		s := newSession(t, line)
		s.send(ask("Run rm"))
		want(t, s.heard(), heard)
	}
	s := newSession(t, "y")
	s.send(offer("Models", "a", "b"))
	want(t, s.heard(), "y")
}

func TestASettledCardShowsOnlyItsOutcome(t *testing.T) {
	for _, line := range []string{"2", "not that file"} {
		s := newSession(t, line)
		s.send(offer("Waiting", "Show the card"))
		id := s.send(ask("Run rm"))
		s.heard()
		s.out.Reset()
		s.edit(id, bridge.Message{Text: "Run rm\n\nDenied"})
		s.shows("Denied\n")
	}
}

func TestATextFileIsShownWholeOrRefused(t *testing.T) {
	s, details := newSession(t, ""), strings.Repeat("f", maxFile)
	_, err := s.Send(t.Context(), bridge.Address{},
		bridge.Message{File: &tools.File{Name: "f.txt", Data: []byte(details + "f")}})
	if !errors.Is(err, bridge.ErrRefused) {
		t.Errorf("a file too long to show gave %v", err)
	}
	s.send(bridge.Message{File: &tools.File{Name: "f.txt", Data: []byte(details)}})
	s.shows("File: f.txt (256 KB)\n" + details + "\n")
}

func TestAnAnswerAppearsParagraphByParagraph(t *testing.T) {
	const answer = "**One** is here.\n\n```\na\n\n  b\n```\n\n- c\n\n- d\n\nThe end."
	s := newSession(t, "")
	if err := s.Draft(t.Context(), bridge.Address{}, answer); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a draft for a script gave %v", err)
	}
	s.watched = true
	for n := range len(answer) {
		if err := s.Draft(t.Context(), bridge.Address{}, answer[:n]); err != nil {
			t.Fatal(err)
		}
	}
	const drafted = "One is here.\n\na\n\n  b\n\n• c\n\n• d\n\n"
	s.shows(drafted)
	s.send(bridge.Message{Text: answer})
	s.send(bridge.Message{Text: answer})
	s.shows(drafted + "The end.\n\n" + drafted + "The end.\n\n")
}

// atKeyboard runs a session for a person who types keys and then presses Ctrl-C.
func atKeyboard(s *session, keys ...string) {
	in, keyboard := io.Pipe()
	s.in, s.typed, s.watched = in, true, true
	ctx, interrupt := context.WithCancel(s.t.Context())
	defer func() { _ = keyboard.Close() }()
	go func() {
		defer interrupt()
		for _, text := range keys {
			_, _ = io.WriteString(keyboard, text)
			time.Sleep(time.Second)
		}
	}()
	if err := s.Run(ctx, s); err != nil {
		s.t.Error(err)
	}
}

func TestLeavingNamesWhatIsUnfinished(t *testing.T) {
	for last, prepare := range map[string]func(*session){
		"/status shows it again.\n": func(s *session) { s.send(ask("Run rm")) },
		"/stop ends it.\n":          func(s *session) { s.send(progress("Working")) },
		"Ctrl-D leaves.\n\n\n": func(s *session) {
			s.edit(s.send(ask("Run rm")), bridge.Message{Text: "Denied"})
			s.edit(s.send(progress("Working")), bridge.Message{Text: "1 tool call"})
		},
	} {
		s := newSession(t, "")
		prepare(s)
		if atKeyboard(s); !strings.HasSuffix(s.out.String(), last) {
			t.Errorf("shown %q, want it to end with %q", s.out.String(), last)
		}
	}
}

func TestAPasteIsOneMessage(t *testing.T) {
	pasted := func(text string) string { return pasteStart + text + pasteEnd }
	long, warned := strings.Repeat("x", 6003), ""
	for typed, want := range map[string]string{
		pasted(long) + "\r":                      long + "\r",
		pasted("one\rand two"):                   "one\nand two",
		pasted("1\n\n  /model\n") + "?":          "1\n\n  /model\n?",
		pasted(strings.Repeat("x", maxLine+1)):   "",
		pasteStart + "never ended" + ctrlC + "a": "a",
		escape + "a\xff" + escape + "[A":         "a?" + escape + "[A",
	} {
		// A terminal may hand over its marks in pieces of any size.
		k := newKeyboard(iotest.OneByteReader(strings.NewReader(typed)), func(text string) { warned += text })
		keys, _ := io.ReadAll(k)
		if got := k.expand(string(keys)); got != want || len(keys) > 100 {
			t.Errorf("%.20q became %.60q", typed, keys)
		}
	}
	if !strings.Contains(warned, "over 1 MB") {
		t.Errorf("warned %q", warned)
	}
}

func TestSeveralCardsWaitAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSession(t, "")
		first, second := s.send(ask("Run a")), s.send(ask("Run b"))
		atKeyboard(s, "1\n", "2\n") // the first of these came too soon after the second card
		s.edit(second, bridge.Message{Text: "Run b\n\nDenied"})
		atKeyboard(s, "ok\n", "y\n")
		if len(s.events) != 3 || *s.events[0].Tap != (bridge.Tap{Data: "Deny", Message: second}) ||
			*s.events[2].Tap != (bridge.Tap{Data: "Approve", Message: first}) {
			t.Errorf("heard %+v", s.events)
		}
		if !strings.Contains(s.out.String(), "Still open: Run a") {
			t.Errorf("shown %q", s.out.String())
		}
	})
}

func TestAJobsStopButtonCanBePressed(t *testing.T) {
	s, jobs := newSession(t, "1\nexit\nunheard"), offer("make watch", "Stop")
	jobs.Answers = "the command"
	s.send(jobs)
	want(t, s.heard(), "tap Stop")
}

func TestAFileThatCannotBePrintedIsSaved(t *testing.T) {
	s, source := newSession(t, ""), filepath.Join(t.TempDir(), "queued")
	s.Downloads = filepath.Join(t.TempDir(), "downloads")
	content := strings.Repeat("\x00png", maxFile)
	if err := os.WriteFile(source, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	s.send(bridge.Message{File: &tools.File{Name: "../chart.png", Path: source}})
	_, path, _ := strings.Cut(strings.TrimSpace(s.out.String()), "Saved as ")
	if saved, _ := os.ReadFile(path); string(saved) != content || filepath.Dir(path) != s.Downloads ||
		filepath.Ext(path) != ".png" {
		t.Errorf("shown %q", s.out.String())
	}
}

func TestEveryKindOfCardCountsAsWaiting(t *testing.T) {
	withOptions, signIn := offer("Which colour?", "red", "blue"), offer("Sign in to mail", "Not now")
	withOptions.Question, signIn.Buttons[0][0].Style = true, bridge.Negative
	for _, card := range []bridge.Message{ask("Run rm"), withOptions, {Text: "Which colour?", Question: true}, signIn} {
		s := newSession(t, "")
		card.Ring = true
		id := s.send(card)
		if !s.busy(t.Context()) {
			t.Errorf("at %q, Ctrl-C finds nothing to stop", card.Text)
		}
		s.edit(id, bridge.Message{Text: card.Text + "\n\nSettled"})
		if s.busy(t.Context()) {
			t.Errorf("%q still waits once it is settled", card.Text)
		}
	}
}
