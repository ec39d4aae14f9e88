package markup

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"echo hi \u030a# ; touch x":              "echo hi ⟨U+030A⟩# ; touch x",
		"echo hi\u00a0# ; touch x":               "echo hi⟨U+00A0⟩# ; touch x",
		"echo hi \u0301# ; touch x":              "echo hi ⟨U+0301⟩# ; touch x",
		"echo ⟨U+030A⟩":                          "echo ⟨U+27E8⟩U+030A⟩",
		"-\told\n+\t\tnew":                       "-⇥   old\n+⇥   ⇥   new",
		"echo \\ \nrm x\n":                       "echo \\␣\nrm x↵",
		"\x1b\r\u202e\u200b\u3164\U000e0041\xff": "⟨U+001B⟩⟨U+000D⟩⟨U+202E⟩⟨U+200B⟩⟨U+3164⟩⟨U+E0041⟩⟨0xFF⟩",
		"é ❤️ हिन्दी ภาษาที่ 漢字 x\ufe0f": "é ❤️ हिन्दी ภาษาที่ 漢字 x⟨U+FE0F⟩",
	} {
		same(t, Visible(text), want)
	}
}

func TestPrintableLeavesLayoutAlone(t *testing.T) {
	same(t, Printable("\ta\u00a0⟨b⟩ \n\x1b\xff\u202e ❤️\n"), "\ta\u00a0⟨b⟩ \n⟨U+001B⟩⟨0xFF⟩⟨U+202E⟩ ❤️\n")
}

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

// checkCard reads a command back from what each platform shows of it. If
// that always works, no two commands look the same.
func checkCard(t *testing.T, command string) {
	t.Helper()
	if command == "" {
		return
	}
	visible := Visible(command)
	cards := []string{Fence("", visible), Fence("sh", visible), Fence("diff", visible)}
	if !strings.Contains(command, "\n") {
		cards = append(cards, Code(visible))
	}
	for _, card := range cards {
		onTelegram, err := telegramtest.Shown(TelegramHTML(card))
		if err != nil {
			t.Fatalf("Telegram refuses %+q: %v", card, err)
		}
		for platform, shown := range map[string]string{"Telegram": onTelegram, "Discord": discordtest.Shown(Discord(card))} {
			if got := readBack(seen(shown)); got != command {
				t.Fatalf("%s shows %+q as %+q, which reads as %+q", platform, command, shown, got)
			}
		}
	}
}

func TestTwoCommandsNeverLookTheSame(t *testing.T) {
	pieces := []string{
		"echo", "a", "é", "漢", " ", " ", "\t", "\n", "\n", "\r", "\x00", "\x1b", "\xff", "\xcc", "#", ";", `\`, "`", "``", "```", "*", "_", "$", "<b>", "&amp;",
		"\u030a", "\u0333", "\u033f", "\u0301", "\u00a0", "\u3000", "\u0085", "\u200b", "\u200e", "\u2028", "\u202e", "\ufffd",
		"⟨", "⟩", "U+030A", "⟨U+030A⟩", "⟨0xFF⟩", "⇥", "⇥   ", "␣", "↵",
	}
	random := rand.New(rand.NewPCG(14, 1))
	for i := range 4000 {
		var command strings.Builder
		for range 1 + i%8 {
			command.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkCard(t, command.String())
	}
}

func FuzzCard(f *testing.F) {
	f.Add("echo hi \u030a# ; touch x\t\n")
	f.Fuzz(checkCard)
}
