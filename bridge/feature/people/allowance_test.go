package people_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/agent"
	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/wait"
	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/tools"
)

// loops makes the cue start a run that goes on for as long as it may, at a second for each step.
func loops(w *hubtest.World, cue string) {
	var turns []model.Turn
	for i := range 19 {
		turns = append(turns, model.After(time.Second, model.Calls(fmt.Sprint("nothing", i), "{}")))
	}
	w.Script(cue, turns...)
}

func TestAnAllowanceStopsOneMemberUntilItIsRaisedOrResets(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Env["SAYSO_MEMBER_DAILY_USD"] = "0.02"
		w.Restart()
		member, other := w.Admit(hubtest.Relative, "member"), w.Admit(hubtest.Friend, "member")
		loops(w, "spend")
		member.Ask("spend", "Your daily allowance of $0.02 is used up")
		w.Has(member.Text(), "within 12 hours", "/people")
		other.Ask("hello", "echo: hello")
		w.Me.Ask("/people", "of $0.02")

		w.Me.Ask("/people 4 $5", "may now spend $5.00")
		w.Restart()
		member.Ask("again", "echo: again")
		for arg, want := range map[string]string{
			"4 NaN": "from 0 to", "Nobody 3": "Nobody here", "1 3": "is an owner",
		} {
			w.Me.Ask("/people "+arg, want)
		}
		w.Me.Ask("/people 4 default", "may now spend $0.02")
		member.Say("once more")
		member.Until("a second refusal", func() bool { return member.Count("used up") == 2 })
		w.Pass(12 * time.Hour)
		member.Ask("tomorrow", "echo: ")
		member.Sees("tomorrow")
	})
}

func TestGuestsShareOneAllowance(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Env["SAYSO_GUESTS_DAILY_USD"] = "0.02"
		w.Restart()
		w.Admit(hubtest.Relative, "member")
		loops(w, "spend")
		guest := w.Group(0, hubtest.Visitor)
		guest.Ask("spend", "daily allowance of $0.02 is used up")
		w.Group(7, hubtest.Friend).Ask("hello", "SAYSO_GUESTS_DAILY_USD")
		guest.As(hubtest.Relative).Ask("four", "4: four")
		w.Me.Ask("hello", "echo: hello")
	})
}

// spent is what has come out of all allowances today.
func spent(w *hubtest.World) (usd float64) {
	w.Must(w.Disk.Usage(wait.LastMidnight(), func(u agent.Usage) {
		if u.Payer != "" {
			usd += u.Counted()
		}
	}))
	return usd
}

func TestRunsAtTheSameTimeStayWithinHalfOfTheCap(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.DailyCap = new(0.06)
		w.Restart()
		chats := []hubtest.Chat{w.Group(0, hubtest.Visitor), w.Group(7, hubtest.Visitor)}
		for member := range int64(6) {
			chats = append(chats, w.Admit(10+member, "member"))
		}
		loops(w, "spend")
		for _, c := range chats {
			c.Say("spend")
		}
		w.Pass(5 * time.Minute)
		// The scripted model reports more tokens than it gets, so the last call may pass the estimate.
		if spent := spent(w); spent < 0.02 || spent > 0.03+0.0045 {
			t.Errorf("members and guests spent $%v", spent)
		}
		for _, c := range chats {
			c.Sees("half of today's cost cap")
		}
		w.Me.Ask("hello", "echo: hello")
	})
}

func TestALongReplyEndsWhereTheAllowanceDoes(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		w.Env["SAYSO_MEMBER_DAILY_USD"] = "0.2"
		w.Restart()
		w.Script("write", func(ctx context.Context, emit func(providers.Event)) (providers.Reply, error) {
			for range 10_000 {
				if emit(providers.Event{Text: strings.Repeat("word ", 10)}); ctx.Err() != nil {
					break
				}
			}
			return providers.Reply{}, ctx.Err()
		})
		w.Admit(hubtest.Relative, "member").Ask("write", "is used up")
		if spent := spent(w); spent < 0.19 || spent > 0.201 {
			t.Errorf("spent $%v", spent)
		}
	})
}

func TestAStoppedCallCounts(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		member := w.Admit(hubtest.Relative, "member")
		w.Script("think", model.After(time.Minute, model.Says("Late.")))
		member.Say("think")
		w.Pass(time.Second)
		member.Say("/stop")
		w.Pass(time.Second)
		hubtest.Equal(w, "it counts", spent(w) > 0, true)
	})
}

func TestSearchesAndVoiceNotesCount(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		spec := tools.Spec{Name: "web_search", Tier: approval.ReadOnly, Audience: tools.Everyone}
		w.Tools = append(w.Tools, tools.Simple(spec, "Search", nil,
			func(context.Context, tools.Env, struct{ Query string }) (tools.Result, error) {
				w.Paid.Add(1)
				return tools.Result{Text: "Found."}, nil
			}))
		w.Model, w.TranscribeModel = "acme/blind", "acme/ear" // the chat's own model is free
		w.Env["SAYSO_MEMBER_DAILY_USD"], w.Env["SAYSO_GUESTS_DAILY_USD"] = "0.035", "0"
		w.Restart()
		var searches []string
		for i := range 8 {
			searches = append(searches, "web_search", fmt.Sprintf(`{"Query":"%d"}`, i))
		}
		w.Script("search", model.Calls(searches...), model.Says("Done."))
		member := w.Admit(hubtest.Relative, "member")
		member.Ask("search", "Done.")
		hubtest.Equal(w, "searches", w.Paid.Load(), 3)

		member.Telegram.Post(telegramtest.Fields{"voice": w.Telegram.File("OggSshort")})
		member.Sees("short")
		member.Telegram.Post(telegramtest.Fields{"voice": w.Telegram.File("OggS" + strings.Repeat("long ", 1<<16))})
		member.Sees("allowance of $0.035")
		w.Lacks(w.Heard(), "long long")
		w.Me.Ask("/usage", "3 calls")
	})
}
