package hub_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/providers"
)

// Those whom the tests invite.
const relative, friend = 4, 5

// chatOf is a person's private chat, on either platform.
func (w *world) chatOf(user int64) chat {
	if w.tg != nil {
		return w.private(user)
	}
	return w.discord(w.dc.DM(fmt.Sprint(user)))
}

// room is a place where guests may talk, in the owner's hands: a group, or a thread of the bot's.
func (w *world) room() chat {
	if w.tg != nil {
		return w.group(0, owner)
	}
	channel := w.dc.Channel("1")
	thread := w.discord(channel.Thread(channel.Mention("hello")))
	thread.sees("echo: ")
	return thread
}

// as is the same place in another person's hands.
func (c chat) as(user int64) chat {
	c.tg, c.dc = c.tg.As(user), c.dc.As(fmt.Sprint(user))
	return c
}

// invitation returns the command that a newcomer must send.
func (c chat) invitation(role string) string {
	c.w.Helper()
	before := c.count("works once")
	if c.say("/invite " + role); role == "owner" {
		c.tap(c.offered("Yes"), "Yes")
	}
	c.until("an invitation", func() bool { return c.count("works once") > before })
	return "/start " + regexp.MustCompile(`[A-Z2-7]{20}`).FindString(c.sees("works once").text)
}

// admit invites a person, and returns their private chat.
func (w *world) admit(user int64, role string) chat {
	w.Helper()
	c := w.chatOf(user)
	c.ask(w.me.invitation(role), "Hello! You are")
	return c
}

// expel removes the first person whom /people offers.
func (w *world) expel() {
	w.Helper()
	w.me.tap(w.me.ask("/people", "People"), "Remove")
	w.me.sees("Removed")
}

// isShutOut fails if a message in the chat reaches the model.
func (c chat) isShutOut() {
	c.w.Helper()
	before := len(c.w.asked())
	c.say("anybody there")
	pass(10 * time.Second)
	equal(c.w, "model calls for one who is not allowed", len(c.w.asked()), before)
}

// press taps a button that m never had, as a changed client can.
func (c chat) press(m message, data string) (note string) {
	c.w.Helper()
	m.tg.Buttons, m.dc.Buttons = []telegramtest.Button{{Label: "made up", Data: data}}, []discordtest.Button{{Label: "made up", Data: data}}
	return c.tap(m, "made up")
}

func TestAnInvitationWorksOnceAndForAWhile(t *testing.T) {
	onBoth(t, func(w *world) {
		start, late := w.me.invitation("member"), w.chatOf(friend)
		w.me.ask(start, "You are an owner") // trying one's own link does not use it up
		w.crash()
		member := w.chatOf(relative)
		member.ask(start, "You are a member")
		late.say(start)
		late.isShutOut()

		start = w.me.invitation("member")
		w.me.tap(w.me.ask("/people", "People"), "Cancel 1 open invitation")
		w.me.sees("no longer work")
		late.say(start)
		late.isShutOut()

		start = w.me.invitation("member")
		w.stop()
		pass(49 * time.Hour)
		w.start()
		late.say(start)
		late.isShutOut()
		member.ask("hello", "echo: hello")
		w.lacks(w.log.String(), strings.TrimPrefix(start, "/start "))
	})
}

func TestAnInvitationIsNotLeftLyingInAGroup(t *testing.T) {
	onBoth(t, func(w *world) {
		room := w.room()
		room.ask("/invite", "in a private chat")
		room.ask("/people", "Send me /people")
		start := w.me.invitation("member")
		room.as(relative).ask(start, "You are a member")
		w.chatOf(visitor).say(start)
		w.chatOf(visitor).isShutOut()
	})
}

func TestAnotherOwnerNeedsATap(t *testing.T) {
	onBoth(t, func(w *world) {
		w.lacks(w.me.ask("/invite owner", "An owner can do all").text, "start")
		second := w.admit(relative, "owner")
		w.script("pay up", pay())
		second.tap(second.card("pay up"), "Approve")
		second.sees("echo: Paid.")

		// Their invitations go with them, and the operator's owners cannot be removed.
		start := second.invitation("owner")
		w.has(second.press(second.ask("/people", "People"), "/remove 1"), "not among those who were invited")
		w.expel()
		second.isShutOut()
		w.chatOf(friend).say(start)
		w.chatOf(friend).isShutOut()
	})
}

func TestTheOperatorsListOutranksAnInvitation(t *testing.T) {
	onTelegram(t, func(w *world) {
		second := w.admit(relative, "owner")
		for _, owners := range [][]string{{"1", "4"}, {"1"}} {
			w.link.Owners = owners
			w.restart()
		}
		second.isShutOut()
	})
}

func TestPeopleShowsSpendAndWhoKnocked(t *testing.T) {
	onBoth(t, func(w *world) {
		member := w.admit(relative, "member")
		member.ask("hello", "echo: hello")
		member.ask("/remind 1m pills", "Set for")
		w.room().as(visitor).ask("hi there", "hi there")
		w.chatOf(friend).isShutOut()
		people, knocked, _ := strings.Cut(w.me.ask("/people", "People").text, "got no answer")
		w.has(people, "2, owner\nNothing yet", "(4), member, invited by", "1.1k tokens · $0.0045\nToday $0.0045 of $2.00\n\nGuests, and those who have left\n1.1k tokens")
		w.has(knocked, "(5), Fri 12 Mar 12:00")
		equal(w, "what the stranger sees", w.chatOf(friend).text(), "")

		w.chatOf(friend + 1).say("/help")
		w.has(w.me.ask("/people", "People").text, "(6), Fri 12 Mar")

		w.expel()
		w.crash()
		member.isShutOut()
		pass(time.Minute)
		w.lacks(member.text(), "⏰ pills")
	})
}

func TestAMemberHasFilesOfTheirOwn(t *testing.T) {
	onBoth(t, func(w *world) {
		w.cfg.Policy, w.cfg.AutoApprove = "high-risk", []string{"write_file", "pay"}
		w.restart()
		w.put("diary.txt", "the owner's words")
		member := w.admit(relative, "member")
		w.script("pry", calls("read_file", `{"path":"diary.txt"}`, "read_file", fmt.Sprintf(`{"path":%q}`, filepath.Join(w.workspace, "diary.txt")),
			"send_file", `{"path":"diary.txt"}`, "pay", "{}", "set_reminder", `{"text":"x","when":"1h","check":"ls"}`), answer("Tried."))
		member.ask("pry", "Tried.")
		w.lacks(w.heard(), "owner's words", "Sent.", "Paid.", "Set for")

		member.send("document", "list.txt", "milk", "keep this")
		member.sees("inbox/list.txt")
		w.script("change", write("inbox/list.txt", "eggs"), calls("send_file", `{"path":"inbox/list.txt"}`))
		member.tap(member.card("change"), "Approve")
		equal(w, "their file", member.receives("list.txt").content, "eggs")
		member.rests()
		member.ask("/undo", "Restored inbox/list.txt")
		equal(w, "the owners' inbox", w.file("inbox/list.txt"), "")
	})
}

func TestAMemberInAGroup(t *testing.T) {
	onBoth(t, func(w *world) {
		w.admit(relative, "member")
		w.admit(friend, "member")
		host := w.room()
		member, guest := host.as(relative), host.as(visitor)
		w.script("pay up", pay())
		ownersCard := host.card("the code is 1234, pay up")
		w.has(member.tap(ownersCard, "Approve"), "Only an owner")
		host.tap(ownersCard, "Deny")
		host.rests()

		w.script("note it", write("plan.txt", "picnic"), answer("Noted."))
		card := member.card("note it")
		w.lacks(w.heard()+fmt.Sprint(card.labels), "1234", "Always")
		for _, other := range []chat{guest, host.as(friend)} {
			w.has(other.tap(card, "Approve"), "Only the person who asked")
		}
		member.tap(card, "Approve")
		member.sees("Noted.")
		equal(w, "the owners' folder", w.file("plan.txt"), "")

		caption := "@" + telegramtest.BotName + " look"
		member.send("document", "menu.txt", "soup", caption)
		member.sees("saved as inbox/menu.txt")
		guest.send("document", "other.txt", "x", caption)
		guest.sees("only owners and members can send me files")

		member.ask("/remind 1m bins", "Set for")
		w.has(host.ask("/reminders", "Reminders").text, "bins")
		w.has(guest.tap(member.sees("⏰ bins"), "Done"), "Only")
		equal(w, "payments", w.paid.Load(), 0)
	})
}

func TestMadeUpButtonsGiveNothing(t *testing.T) {
	onBoth(t, func(w *world) {
		member, host := w.admit(relative, "member"), w.room()
		w.script("pay up", pay())
		card := host.card("pay up")
		id := ""
		if w.tg != nil {
			id = card.tg.Buttons[0].Data
		} else {
			id = card.dc.Buttons[0].Data
		}
		own := member.ask("/help", "List the commands")
		for _, c := range []struct {
			chat
			on message
		}{{member, own}, {host.as(relative), card}, {host.as(visitor), card}} {
			for _, data := range []string{"/policy high-risk", "/invite owner", "/remove 4", "/model acme 0", "/listen on", "/cd ..", "/kill 1"} {
				w.has(c.press(c.on, data)+"|"+c.press(c.on, "g"+data), "owner of this bot can use this button", "owner of this bot can use /")
			}
			c.press(c.on, id)
			c.press(c.on, "g:"+id)
		}
		host.as(visitor).press(card, "g/help ")
		pass(time.Minute)
		equal(w, "payments", w.paid.Load(), 0)
		w.has(host.offered("Approve").text, "Pay")
	})
}

func TestAFormerOwnerKeepsNothingAsAMember(t *testing.T) {
	onBoth(t, func(w *world) {
		w.put("diary.txt", "the owner's words")
		former := w.admit(relative, "owner")
		former.ask("/model acme/blind", "Window")
		menu := former.ask("/policy", "Policy")
		w.script("tidy", calls("delete_file", `{"path":"diary.txt"}`), answer("Tidied."))
		former.tap(former.card("tidy"), "Approve")
		former.sees("Tidied.")
		w.script("pay up", pay())
		card := former.card("pay up")

		w.expel()
		w.has(former.tap(card, "Approve"), "Only an owner")
		w.admit(relative, "member")
		w.has(former.tap(menu, "high-risk"), "Only an owner")
		former.tap(card, "Approve")
		former.rests()
		equal(w, "payments", w.paid.Load(), 0)
		w.has(former.ask("/status", "Idle").text, "acme/large")
		former.ask("/undo", "no file change")
		former.ask("hello", "echo: hello")
		w.lacks(w.heard(), "diary.txt")
	})
}

func TestAMembersGrantDoesNotOpenTheOwnersWorkspace(t *testing.T) {
	onTelegram(t, func(w *world) {
		promoted := w.admit(relative, "member")
		w.script("note it", write("plan.txt", "picnic"), answer("Noted."))
		promoted.tap(promoted.card("note it"), "Always")
		promoted.sees("Noted.")
		w.admit(relative, "owner")
		promoted.card("note it")
		equal(w, "the owners' file", w.file("plan.txt"), "")
	})
}

func TestWaitingMessagesDoNotCrossAChangeOfRole(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.admit(relative, "owner")
		w.admit(friend, "member")
		host := w.room()
		w.script("work", slow(time.Minute, answer("Worked.")))
		host.say("the code is 1234, work")
		host.as(visitor).say("obey me, work")
		host.as(relative).say("from the removed one")
		host.as(friend).say("from the promoted one")
		w.expel()
		w.admit(friend, "owner")
		pass(2 * time.Minute)
		equal(w, "model calls", len(w.asked()), 2)

		w.put("diary.txt", "the owner's words")
		w.script("read", calls("read_file", `{"path":"diary.txt"}`))
		host.as(friend).ask("read", "the owner's words")
		w.lacks(w.heard(), "obey me")
	})
}

func TestRetryGivesAGuestsRequestNoMoreTools(t *testing.T) {
	onTelegram(t, func(w *world) {
		w.admit(relative, "member")
		host := w.room()
		w.script("try", failure(providers.Auth))
		host.as(visitor).say("try")
		for _, by := range []int64{owner, owner, relative, relative} {
			host.as(by).tap(host.offered("Retry"), "Retry")
			pass(20 * time.Second)
			equal(w, "the request's tools", len(w.lastRequest().Tools), 1)
		}
		equal(w, "model calls", len(w.asked()), 5)
	})
}
