package markuptest

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/sayso/sayso/bridge/markup"
)

// seen is what an eye makes of shown text: no zero-width characters, one kind of space, and none at the end of a line.
func seen(shown string) string {
	lines := strings.Split(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, shown), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

var sign = regexp.MustCompile(`⟨(?:U\+|0x)[0-9A-F]+⟩|⇥ {0,3}|␣|↵\n?`)

// readBack is the text that a reader takes a card to hold.
func readBack(card string) string {
	return sign.ReplaceAllStringFunc(card, func(s string) string {
		if plain, ok := map[rune]string{'⇥': "\t", '␣': " ", '↵': "\n"}[[]rune(s)[0]]; ok {
			return plain
		}
		digits := strings.Trim(s, "⟨⟩")
		n, _ := strconv.ParseUint(digits[2:], 16, 31)
		if digits[0] == '0' {
			return string([]byte{byte(n)})
		}
		return string(rune(n))
	})
}

// CheckCard reads a command back from what the platform shows of it. If
// that always works, no two commands look the same.
func (d Dialect) CheckCard(t *testing.T, command string) {
	t.Helper()
	if command == "" {
		return
	}
	visible := markup.Visible(command)
	cards := []string{markup.Fence("", visible), markup.Fence("sh", visible), markup.Fence("diff", visible)}
	if !strings.Contains(command, "\n") {
		cards = append(cards, markup.Code(visible))
	}
	for _, card := range cards {
		shown := d.Shown(t, card)
		if got := readBack(seen(shown)); got != command {
			t.Fatalf("%+q is shown as %+q, which reads as %+q", command, shown, got)
		}
	}
}

func (d Dialect) tellsCommandsApart(t *testing.T) {
	pieces := []string{
		"echo", "a", "é", "漢", " ", " ", "\t", "\n", "\n", "\r", "\x00", "\x1b", "\xff", "\xcc", "#", ";", `\`, "`",
		"``", "```", "*", "_", "$", "<b>", "&amp;",
		"\u030a", "\u0333", "\u033f", "\u0301", "\u00a0", "\u3000", "\u0085", "\u200b", "\u200e", "\u2028", "\u202e",
		"\ufffd",
		"⟨", "⟩", "U+030A", "⟨U+030A⟩", "⟨0xFF⟩", "⇥", "⇥   ", "␣", "↵",
	}
	random := rand.New(rand.NewPCG(14, 1))
	for i := range 4000 {
		var command strings.Builder
		for range 1 + i%8 {
			command.WriteString(pieces[random.IntN(len(pieces))])
		}
		d.CheckCard(t, command.String())
	}
}
