package people_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
	"github.com/sayso/sayso/internal/room"
)

func TestAMemberHasFilesOfTheirOwn(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Policy, w.AutoApprove = "high-risk", []string{"write_file", "pay"}
		w.Restart()
		w.Put("diary.txt", "the owner's words")
		member := w.Admit(hubtest.Relative, "member")
		w.Script("pry",
			model.Calls("read_file", `{"path":"diary.txt"}`,
				"read_file", fmt.Sprintf(`{"path":%q}`, filepath.Join(w.Workspace, "diary.txt")),
				"send_file", `{"path":"diary.txt"}`, "pay", "{}",
				"set_reminder", `{"text":"x","when":"1h","check":"ls"}`), model.Says("Tried."))
		member.Ask("pry", "Tried.")
		w.Lacks(w.Heard(), "owner's words", "Sent.", "Paid.", "Set for")

		member.Send("document", "list.txt", "milk", "keep this")
		member.Sees("inbox/list.txt")
		w.Script("change", model.Writes("inbox/list.txt", "eggs"),
			model.Calls("send_file", `{"path":"inbox/list.txt"}`))
		member.Tap(member.Card("change"), "Approve")
		hubtest.Equal(w, "their file", member.Receives("list.txt").Content, "eggs")
		member.Rests()
		member.Ask("/undo", "Restored inbox/list.txt")
		hubtest.Equal(w, "the owners' inbox", w.File("inbox/list.txt"), "")
	})
}

func TestAMembersFilesHaveALimit(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		member := w.Admit(hubtest.Relative, "member")
		member.Send("document", "film.mp4", "x", "keep this")
		member.Sees("inbox/film.mp4")
		member.Rests()
		films, _ := filepath.Glob(filepath.Join(w.MemberFolders, "*", "inbox", "film.mp4"))
		w.Must(os.Truncate(films[0], room.MemberLimit))

		const refusal = "the largest are inbox/film.mp4 (500 MB)"
		member.Send("document", "list.txt", "milk", "")
		member.Sees(refusal)
		w.Script("jot", model.Writes("note.txt", "eggs"), model.Says("No room."))
		member.Ask("jot", "No room.")
		w.Has(w.Heard(), "note.txt: it does not fit", refusal)

		w.Script("tidy", model.Calls("delete_file", `{"path":"inbox/film.mp4"}`), model.Says("Gone."))
		member.Tap(member.Card("tidy"), "Approve")
		member.Sees("Gone.")
		member.Send("document", "list.txt", "milk", "again")
		member.Sees("inbox/list.txt")
	})
}

func TestAMemberInAGroup(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Admit(hubtest.Relative, "member")
		w.Admit(hubtest.Friend, "member")
		host := w.Room()
		member, guest := host.As(hubtest.Relative), host.As(hubtest.Visitor)
		w.Script("pay up", model.Pays())
		ownersCard := host.Card("the code is 1234, pay up")
		w.Has(member.Tap(ownersCard, "Approve"), "Only an owner")
		host.Tap(ownersCard, "Deny")
		host.Rests()

		w.Script("note it", model.Writes("plan.txt", "picnic"), model.Says("Noted."))
		card := member.Card("note it")
		w.Lacks(w.Heard()+fmt.Sprint(card.Labels), "1234", "Always")
		for _, other := range []hubtest.Chat{guest, host.As(hubtest.Friend)} {
			w.Has(other.Tap(card, "Approve"), "Only the person who asked")
		}
		member.Tap(card, "Approve")
		member.Sees("Noted.")
		hubtest.Equal(w, "the owners' folder", w.File("plan.txt"), "")

		caption := "@" + telegramtest.BotName + " look"
		member.Send("document", "menu.txt", "soup", caption)
		member.Sees("saved as inbox/menu.txt")
		guest.Send("document", "other.txt", "x", caption)
		guest.Sees("only owners and members can send me files")

		member.Ask("/remind 1m bins", "Set for")
		w.Has(host.Ask("/reminders", "Reminders").Text, "bins")
		w.Has(guest.Tap(member.Sees("⏰ bins"), "Done"), "Only")
		hubtest.Equal(w, "payments", w.Paid.Load(), 0)
	})
}
