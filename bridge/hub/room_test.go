package hub_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sayso/sayso/internal/room"
)

func TestAMembersFilesHaveALimit(t *testing.T) {
	onBoth(t, func(w *world) {
		member := w.admit(relative, "member")
		member.send("document", "film.mp4", "x", "keep this")
		member.sees("inbox/film.mp4")
		member.rests()
		films, _ := filepath.Glob(filepath.Join(w.cfg.MemberWorkspace("*"), "inbox", "film.mp4"))
		must(w.T, os.Truncate(films[0], room.MemberLimit))

		const refusal = "the largest are inbox/film.mp4 (500 MB)"
		member.send("document", "list.txt", "milk", "")
		member.sees(refusal)
		w.script("jot", write("note.txt", "eggs"), answer("No room."))
		member.ask("jot", "No room.")
		w.has(w.heard(), "note.txt: it does not fit", refusal)

		w.script("tidy", calls("delete_file", `{"path":"inbox/film.mp4"}`), answer("Gone."))
		member.tap(member.card("tidy"), "Approve")
		member.sees("Gone.")
		member.send("document", "list.txt", "milk", "again")
		member.sees("inbox/list.txt")
	})
}
