package hub_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// A call of the scripted model costs $0.0045.

// spent is what has come out of all allowances today.
func (w *world) spent() (usd float64) {
	must(w.T, w.disk.Usage(wait.LastMidnight(), func(u agent.Usage) {
		if u.Payer != "" {
			usd += u.Counted()
		}
	}))
	return usd
}

// loops makes the cue start a run that goes on for as long as it may, at a second for each step.
func (w *world) loops(cue string) {
	var turns []turn
	for i := range 19 {
		turns = append(turns, slow(time.Second, calls(fmt.Sprint("nothing", i), "{}")))
	}
	w.script(cue, turns...)
}

func TestAnAllowanceStopsOneMemberUntilItIsRaisedOrResets(t *testing.T) {
	onBoth(t, func(w *world) {
		w.cfg.Allowances.Member = 0.02
		w.restart()
		member, other := w.admit(relative, "member"), w.admit(friend, "member")
		w.loops("spend")
		member.ask("spend", "Your daily allowance of $0.02 is used up")
		w.has(member.text(), "within 12 hours", "/people")
		other.ask("hello", "echo: hello")
		w.me.ask("/people", "of $0.02")

		w.me.ask("/people 4 $5", "may now spend $5.00")
		w.restart()
		member.ask("again", "echo: again")
		for arg, want := range map[string]string{"4 NaN": "from 0 to", "Nobody 3": "Nobody here", "1 3": "is an owner"} {
			w.me.ask("/people "+arg, want)
		}
		w.me.ask("/people 4 default", "may now spend $0.02")
		member.say("once more")
		member.until("a second refusal", func() bool { return member.count("used up") == 2 })
		pass(12 * time.Hour)
		member.ask("tomorrow", "echo: ")
		member.sees("tomorrow")
	})
}

func TestGuestsShareOneAllowance(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.Allowances.Guests = 0.02
		w.restart()
		w.admit(relative, "member")
		w.loops("spend")
		guest := w.group(0, visitor)
		guest.ask("spend", "daily allowance of $0.02 is used up")
		w.group(7, friend).ask("hello", "SAYSO_GUESTS_DAILY_USD")
		guest.as(relative).ask("four", "4: four")
		w.me.ask("hello", "echo: hello")
	})
}

func TestRunsAtTheSameTimeStayWithinHalfOfTheCap(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.DailyCap = new(0.06)
		w.restart()
		chats := []chat{w.group(0, visitor), w.group(7, visitor)}
		for member := range int64(6) {
			chats = append(chats, w.admit(10+member, "member"))
		}
		w.loops("spend")
		for _, c := range chats {
			c.say("spend")
		}
		pass(5 * time.Minute)
		// The scripted model reports more tokens than it gets, so the last call may pass the estimate.
		if spent := w.spent(); spent < 0.02 || spent > 0.03+0.0045 {
			t.Errorf("members and guests spent $%v", spent)
		}
		for _, c := range chats {
			c.sees("half of today's cost cap")
		}
		w.me.ask("hello", "echo: hello")
	})
}

func TestALongReplyEndsWhereTheAllowanceDoes(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.cfg.Allowances.Member = 0.2
		w.restart()
		w.script("write", func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
			for range 10_000 {
				if emit(providers.Event{Text: strings.Repeat("word ", 10)}); ctx.Err() != nil {
					break
				}
			}
			return providers.Reply{}, ctx.Err()
		})
		w.admit(relative, "member").ask("write", "is used up")
		if spent := w.spent(); spent < 0.19 || spent > 0.201 {
			t.Errorf("spent $%v", spent)
		}
	})
}

func TestAStoppedCallCounts(t *testing.T) {
	onTelegram(t, func(w *world) {
		member := w.admit(relative, "member")
		w.script("think", slow(time.Minute, answer("Late.")))
		member.say("think")
		pass(time.Second)
		member.say("/stop")
		pass(time.Second)
		equal(w, "it counts", w.spent() > 0, true)
	})
}

func TestSearchesAndVoiceNotesCount(t *testing.T) {
	onTelegram(t, func(w *world) {
		spec := tools.Spec{Name: "web_search", Tier: approval.ReadOnly, Audience: tools.Everyone}
		w.tools = append(w.tools, tools.Simple(spec, "Search", nil,
			func(context.Context, tools.Env, struct{ Query string }) (tools.Result, error) {
				w.paid.Add(1)
				return tools.Result{Text: "Found."}, nil
			}))
		w.cfg.Model, w.cfg.TranscribeModel = "acme/blind", "acme/ear" // the chat's own model is free
		w.cfg.Allowances = hub.Allowances{Member: 0.035}
		w.restart()
		var searches []string
		for i := range 8 {
			searches = append(searches, "web_search", fmt.Sprintf(`{"Query":"%d"}`, i))
		}
		w.script("search", calls(searches...), answer("Done."))
		member := w.admit(relative, "member")
		member.ask("search", "Done.")
		equal(w, "searches", w.paid.Load(), 3)

		member.tg.Post(telegramtest.Fields{"voice": w.tg.File("OggSshort")})
		member.sees("short")
		member.tg.Post(telegramtest.Fields{"voice": w.tg.File("OggS" + strings.Repeat("long ", 1<<16))})
		member.sees("allowance of $0.035")
		w.lacks(w.heard(), "long long")
		w.me.ask("/usage", "3 calls")
	})
}

func TestAVoiceNoteFollowsTheModelThatTheChatReallyUses(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.profiles = t.TempDir()
		must(t, os.WriteFile(filepath.Join(w.profiles, "local.md"), []byte("---\nmodel: acme/blind\n---\nHelp."), 0o600))
		w.restart()
		w.me.say("/agent local")
		w.me.tg.Post(telegramtest.Fields{"voice": w.tg.File("OggSprivate")})
		w.me.sees("SAYSO_TRANSCRIBE_MODEL")
		equal(w, "model calls", len(w.asked()), 0)
	})
}
