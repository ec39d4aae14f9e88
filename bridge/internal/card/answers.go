package card

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/clip"
)

// A Closing is how a card ended: a word for metrics and the audit trail, and a last line for its message.
type Closing struct{ Outcome, Footer string }

// Closed is a card's text once it has lost its buttons.
func Closed(c *record.Card, how Closing) string {
	lines := []string{c.Text, ""}
	for line := range strings.Lines(how.Footer) {
		lines = append(lines, brief(line, maxFooterLine))
	}
	return strings.Join(lines, "\n")
}

// Approved closes a card on a tap that lets its calls run.
func Approved(c *record.Card, name, choice string) Closing {
	footer := "✅ Approved by " + name
	switch choice {
	case Always:
		footer += "\n" + AlwaysLabel(c.Always)
	case Task:
		footer += ", for this whole task: file changes, and commands without network or secrets. /undo takes it back."
	}
	return Closing{"approved", footer}
}

// Denied closes a card that somebody refused.
func Denied(name string) Closing { return Closing{"denied", "🚫 Denied by " + name} }

// Answered closes a question.
func Answered(name, answer string) Closing {
	return Closing{"answered", "💬 " + name + ": " + clip.Line(answer, 100)}
}

// SignedIn closes a card that waited for a sign-in.
func SignedIn() Closing { return Closing{"answered", "✅ Signed in"} }

// Split closes a card whose calls get a card each.
func Split() Closing { return Closing{Footer: "↓ One by one, below"} }

// Voided closes a card whose run has ended.
func Voided(outcome journal.Outcome) Closing {
	if outcome == journal.Expired {
		return Closing{"expired", "⌛ Expired, as nobody answered in time. Ask again if you still want it."}
	}
	return Closing{"cancelled", "⏹ Cancelled"}
}

// assents are the words with which people agree, in a few languages.
const assents = `y yes yeah yep yup ya ok okay k sure fine good great alright right please pls thanks
go ahead do it proceed continue run
approve approved allow accept confirm confirmed lgtm sounds looks on for thank you thx okey oki cool perfect that this 1
ja jo jawohl klar gerne bitte danke oui ouais merci d accord si sí sì sim vale dale claro
gracias certo va bene tak evet tamam
да так ок ага хорошо давай نعم はい 是 是的 好 好的 行 可以 네`

// IsAssent reports whether a message only agrees. Such a message must not deny a card, and cannot approve one.
func IsAssent(text string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r)
	})
	if len(words) == 0 {
		return strings.ContainsAny(text, "👍👌✅✔☑🆗+")
	}
	return !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(strings.Fields(assents), w) })
}

// Precedes reports whether a message stands above a card in its chat, and so cannot be an answer to it, however late it
// reaches Sayso. Telegram and Discord number their messages in order. For any other kind of id it is false.
func Precedes(message, card string) bool {
	m, err := strconv.ParseUint(message, 10, 64)
	c, err2 := strconv.ParseUint(card, 10, 64)
	return err == nil && err2 == nil && m < c
}
