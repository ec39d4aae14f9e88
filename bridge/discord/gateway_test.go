package discord

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord/discordtest"
)

// logins spells the logins so far, I for IDENTIFY and R for RESUME.
func (w *world) logins() (spelled string) {
	for _, l := range w.discord.Logins() {
		spelled += map[bool]string{false: "I", true: "R"}[l.Resume]
	}
	return spelled
}

func TestResume(t *testing.T) {
	for name, interrupt := range map[string]func(*discordtest.Server){
		"cut": (*discordtest.Server).Disconnect, "asked": (*discordtest.Server).AskToReconnect,
	} {
		t.Run(name, func(t *testing.T) {
			online(t, func(w *world) {
				chat, _ := w.dm()
				w.must(w.bot.Health())
				interrupt(w.discord)
				during := chat.Say("during")
				w.discord.Until("health fails", func() bool { return w.bot.Health() != nil })
				w.got(during)
				w.must(w.bot.Health())
				w.expect(w.logins() == "IR", "logins: %s", w.logins())
			})
		})
	}
}

func TestFailedResumesEndInAFreshLogin(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.dm()
		before := w.event(chat.Say("before")).ID
		w.discord.Set(discordtest.Settings{DropResumes: true})
		w.discord.Disconnect()
		w.got(before, chat.Say("during"))
		l := w.discord.Logins()
		w.expect(w.logins() == "IRRRI" && l[2].At.Sub(l[1].At) < l[3].At.Sub(l[2].At), "logins: %+v", l)
	})
}

func TestSilentGatewayIsLeft(t *testing.T) {
	online(t, func(w *world) {
		time.Sleep(10 * time.Minute)
		w.expect(w.logins() == "I", "a quiet but sound connection was left: %s", w.logins())
		w.discord.Set(discordtest.Settings{NoHeartbeatAcks: true})
		time.Sleep(2 * time.Minute)
		w.expect(w.logins() == "IR", "logins: %s", w.logins())
		w.got(w.discord.DM(alice).Say("after"))
	})
}

func TestStalledLoginIsAbandoned(t *testing.T) {
	offline(t, func(w *world) {
		w.discord.Set(discordtest.Settings{StallLogins: true})
		w.launch()
		time.Sleep(20 * time.Second)
		w.expect(w.bot.Health() != nil, "healthy without a login")
		w.discord.Set(discordtest.Settings{})
		w.discord.Connected()
		w.got(w.discord.DM(alice).Say("after"))
	})
}

func TestADayOfFailedLoginsKeepsTheToken(t *testing.T) {
	offline(t, func(w *world) {
		w.fail("/gateway", -1, discordtest.Fault{Status: 503})
		w.launch()
		time.Sleep(24 * time.Hour)
		tries := len(w.discord.Requests())
		w.expect(tries > 100 && tries < 1000, "%d tries", tries)
	})
}

func TestBadTokenEndsRun(t *testing.T) {
	offline(t, func(w *world) {
		err := w.newBot("wrong").Run(w.Context(), w.in)
		w.expect(strings.Contains(fmt.Sprint(err), "DISCORD_BOT_TOKEN") &&
			w.logins() == "I", "Run gave %v after %s", err, w.logins())
	})
}

func TestMissingIntentIsNamedAndSurvived(t *testing.T) {
	offline(t, func(w *world) {
		w.discord.Set(discordtest.Settings{NoContentIntent: true})
		w.start()
		w.expect(strings.Contains(w.log.String(), "Message Content intent"), "the log names no fix")
		chat, _ := w.channel()
		mention := chat.Mention("hello")
		hidden := chat.Thread(mention).Say("unreadable")
		w.got(mention, hidden, w.discord.DM(alice).Say("hi"), chat.Command("new", ""))
		w.expect(strings.Contains(w.event(hidden).Unsupported, "mention me"), "event: %+v", w.event(hidden))
	})
}

func TestBackfillAfterDowntime(t *testing.T) {
	online(t, func(w *world) {
		dm, _ := w.dm()
		chat, _ := w.channel()
		want := []string{dm.Command("start", "PAIR42"), chat.Mention("before")}
		thread := chat.Thread(want[1])
		w.stop()
		for i := range 230 {
			want = append(want, dm.Say(fmt.Sprint(i)))
			chat.Say("chatter")
		}
		mention := chat.Say("<@&77> while down")
		want = append(want, mention, thread.Say("while down"))
		w.start()
		want = append(want, dm.Command("new", ""), dm.Say("live"))
		time.Sleep(time.Second)
		w.stop()
		w.start()
		time.Sleep(time.Second)

		var have []string
		newest := map[string]string{}
		for _, e := range w.in.all() {
			w.expect(e.ID > newest[e.At.Chat], "%+v is out of order", e)
			have, newest[e.At.Chat] = append(have, e.ID), e.ID
		}
		slices.Sort(have)
		w.expect(slices.Equal(have, want), "the inbox has %d events, want %d", len(have), len(want))
		w.expect(w.event(mention).At.Chat == mention && w.event(mention).Text == "while down", "event: %+v",
			w.event(mention))
	})
}

func TestMessageInBothBackfillAndGatewayComesOnce(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.dm()
		before := w.event(chat.Say("before")).ID
		w.stop()
		both := make(chan string, 1)
		w.discord.Break(func(r discordtest.Request) *discordtest.Fault {
			if strings.HasSuffix(r.Path, "/messages") {
				both <- chat.Say("as the history is read")
			}
			return nil
		})
		w.start()
		w.got(before, <-both)
	})
}

func TestCursorNeverPassesAGap(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.dm()
		before := w.event(chat.Say("before")).ID
		w.fail("GET /channels", -1, discordtest.Fault{Status: 500})
		w.discord.EndSession()
		missed := chat.Say("missed")
		w.discord.Connected()
		live := chat.Say("live")
		w.got(before, live)
		w.stop()
		w.fail("GET /channels", 3, discordtest.Fault{Status: 500})
		w.start()
		w.got(before, live, missed, live) // the hub drops the repeat
	})
}

func TestMessageInAThreadThatCannotBeLookedUpComesLater(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.channel()
		opening := w.event(chat.Mention("hello")).ID
		w.stop()
		w.start()
		time.Sleep(time.Second)
		w.fail("GET /channels", 5, discordtest.Fault{Status: 500})
		w.got(opening, chat.Thread(opening).Say("more"))
	})
}

func TestFullDiskDropsNothing(t *testing.T) {
	online(t, func(w *world) {
		chat, _ := w.dm()
		full := func() error { return errors.New("disk full") }
		want := []string{w.event(chat.Say("before")).ID}
		w.in.onAccept(full)
		want = append(want, chat.Say("one"), chat.Command("new", ""))
		time.Sleep(10 * time.Second)
		w.in.onAccept(nil)
		w.got(want...)

		w.in.onAccept(full)
		want = append(want, chat.Say("across a restart"))
		w.stop()
		w.in.onAccept(nil)
		w.start()
		w.got(want...)
	})
}

func TestRunEndsThoughTheStoreHangs(t *testing.T) {
	online(t, func(w *world) {
		w.in.onAccept(func() error { <-w.Context().Done(); return context.Canceled })
		w.discord.DM(alice).Say("stuck")
		w.stop()
		w.expect(w.bot.Health() != nil, "healthy after Run")
	})
}

func TestChatsOutOfReachAreForgotten(t *testing.T) {
	offline(t, func(w *world) {
		w.provokes = true
		w.in.stored[bridge.CursorPrefix+"404"] = "1"
		w.start()
		w.discord.Until("the cursor goes", func() bool { stored, _ := w.in.Recall(); return len(stored) == 0 })
	})
}

func TestCursorsAreBounded(t *testing.T) {
	in := &inbox{stored: map[string]string{}}
	cs := cursors{in: in, byChat: map[string]*cursor{}}
	for id := snowflake(1); id <= maxCursors+1; id++ {
		cs.follow(id.String(), id)
	}
	if len(in.stored) != maxCursors || cs.has("1") {
		t.Errorf("%d are stored; want just the quietest dropped", len(in.stored))
	}
}

// Whatever befalls the connection, each message of a known chat arrives once and in order.
func TestEveryMessageArrivesOnce(t *testing.T) {
	scripts := rapid.SliceOfN(rapid.SampledFrom([]string{"say", "say", "say", "cut", "end", "restart", "wait"}), 15, 30)
	for seed := range 10 {
		online(t, func(w *world) {
			chat, _ := w.dm()
			want := []string{w.event(chat.Say("first")).ID}
			for _, step := range scripts.Example(seed) {
				switch step {
				case "say":
					want = append(want, chat.Say("more"))
				case "cut":
					w.discord.Disconnect()
				case "end":
					w.discord.EndSession()
				case "restart":
					w.stop()
					want = append(want, chat.Say("while down"))
					w.start()
				case "wait":
					time.Sleep(3 * time.Second)
				}
				time.Sleep(1100 * time.Millisecond) // discordgo holds a lock for a second as it closes
			}
			time.Sleep(longestBackoff)
			w.got(want...)
		})
	}
}

func TestOverRealSockets(t *testing.T) {
	discord, in := discordtest.New(t), &inbox{stored: map[string]string{}}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- New(Config{Token: discordtest.Token, APIURL: discord.URL}).Run(ctx, in) }()
	discord.Connected()
	id := discord.DM(alice).Command("ask", "hello")
	discord.Until("the prompt arrives", func() bool { return len(in.all()) == 1 && in.all()[0].ID == id })
	cancel()
	if err := <-done; err != nil {
		t.Error(err)
	}
}
