package card

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

// A screen is one platform's way to cut Markdown, and to show it.
type screen struct {
	split func(markdown string) []string
	show  func(markdown string) (string, error)
}

func screens() map[string]screen {
	return map[string]screen{
		"Telegram": {telegram.Split, func(s string) (string, error) {
			return telegramtest.Shown(telegram.Render(markup.Parse(s)))
		}},
		"Discord": {discord.Split, func(s string) (string, error) {
			return discordtest.Shown(discord.Render(markup.Parse(s))), nil
		}},
	}
}

func (s screen) fits(markdown string) bool { return len(s.split(markdown)) == 1 }

func (s screen) layOut(asker string, requests ...approval.Request) Layout {
	r := Request{ID: "id", Asker: asker, Fits: s.fits}
	for _, request := range requests {
		r.Proposals = append(r.Proposals, &journal.Proposal{Request: request})
	}
	return LayOut(r)
}

// seen is what an eye makes of a card and its file: no zero-width characters, one kind of space,
// and none at the end of a line.
func (s screen) seen(t *testing.T, l Layout) string {
	t.Helper()
	text, err := s.show(l.Message.Text)
	if err != nil || !s.fits(l.Message.Text) {
		t.Fatalf("the card %+q cannot be sent as one message: %v", l.Message.Text, err)
	}
	if l.File != nil {
		text += "\n" + string(l.File.Data)
	}
	var seen strings.Builder
	for line := range strings.Lines(text) {
		line = strings.Map(func(r rune) rune {
			switch {
			case unicode.Is(unicode.Cf, r):
				return -1
			case unicode.IsSpace(r):
				return ' '
			}
			return r
		}, line)
		seen.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return strings.TrimSpace(seen.String())
}

func command(text string) approval.Request {
	return approval.Request{Tool: "execute_command", Action: "Run", Detail: text, Syntax: "sh"}
}

// Two random commands would nearly always differ, so each is compared
// with others that are one small step away from it.
func TestTwoCommandsNeverGiveTheSameCard(t *testing.T) {
	pieces := []string{
		"", "echo", "a", "漢", " ", "  ", "\t", "\n", "\r", "\x00", "\x1b", "\xff", "#", ";", `\`, "`", "```",
		"*", "<b>", "&amp;", "…", "\u030a", "\u0333", "\u0301", "\u00a0", "\u3000", "\u200b", "\u200d", "\u2028",
		"\u202e", "\ufffd", "⟨U+030A⟩", "⇥   ", "␣", "↵",
	}
	// These put a command on the first line, in a block, and in a file.
	starts := []string{"", "", "ls ", strings.Repeat("x", maxTarget-2), "cd /\n",
		strings.Repeat("a long line of a script\n", 180)}
	for name, s := range screens() {
		random, commands := rand.New(rand.NewPCG(14, 2)), map[string]string{}
		some := func() (text string) {
			for range random.IntN(3) {
				text += pieces[random.IntN(len(pieces))]
			}
			return text
		}
		for i := range 36 {
			before, after := starts[i%len(starts)]+some(), some()
			for _, piece := range pieces {
				text := before + piece + after
				card := s.seen(t, s.layOut("", command(text)))
				if other, known := commands[card]; known && other != text {
					t.Fatalf("%s shows both %+q and %+q as %+q", name, other, text, card)
				}
				commands[card] = text
			}
		}
	}
}

func TestACardFitsOneMessageAndLeavesNothingOut(t *testing.T) {
	for name, s := range screens() {
		for _, filler := range []string{"x", "*", "\u200b", "😀", "`"} {
			long := strings.Repeat(filler, 400)
			request := command(strings.Repeat(long+"\n", 12) + "the end")
			request.Why, request.Action = long, "Run (with the secrets "+strings.Repeat("A_NAME, ", 40)+"LAST_NAME)"
			l := s.layOut(long, request)
			if card := s.seen(t, l); !strings.Contains(card, "LAST_NAME") || !strings.Contains(card, "the end") {
				t.Errorf("%s, with %+q: the card is %+q", name, filler, card)
			}
			if closed := Closed(&l.Card, Answered(string([]rune(long)[:40]), long)); !s.fits(closed) {
				t.Errorf("%s, with %+q: no room for the last line of %+q", name, filler, closed)
			}
		}
	}
}

func TestADiffKeepsItsIndentation(t *testing.T) {
	for name, s := range screens() {
		card := s.seen(t,
			s.layOut("",
				approval.Request{Action: "Edit", Target: "Makefile", Detail: " all:\n \n-\tcc\n+    cc \n \n",
					Syntax: "diff"}))
		if want := "all:\n\n-⇥   cc\n+    cc␣"; !strings.HasSuffix(card, want) {
			t.Errorf("%s: got %q, want it to end in %q", name, card, want)
		}
	}
}

func TestProseKeepsOnlyTheJoinersThatWordsNeed(t *testing.T) {
	for text, want := range map[string]string{
		"👩\u200d💻 می\u200cروم":   "👩\u200d💻 می\u200cروم",
		"r\u200dm é\u200d\u200d": "r⟨U+200D⟩m é\u200d⟨U+200D⟩",
	} {
		if got := Prose(text); got != want {
			t.Errorf("got %+q, want %+q", got, want)
		}
	}
}

func TestIsAssent(t *testing.T) {
	for text, want := range map[string]bool{
		"yes": true, "OK!": true, "👍🏽": true, "+1": true, "Yes, thank you": true, "go ahead": true,
		"ja bitte": true, "sí": true, "d'accord": true, "": false, "no": false, "👎": false,
		"yes, but in blue": false, "not ok": false, "don't do it": false,
	} {
		if IsAssent(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestACardPointsOutLookAlikeLetters(t *testing.T) {
	for name, s := range screens() {
		for text, want := range map[string]bool{"curl p\u0430ypal.com": true, "git commit -m 'Исправить API'": false} {
			if seen := s.seen(t, s.layOut("", command(text))); strings.Contains(seen, "Look-alike") != want {
				t.Errorf("%s: %s", name, seen)
			}
		}
	}
}
