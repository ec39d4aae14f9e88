package shell

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sayso/sayso/internal/secret"
)

const token = "tok-0123456789"

func show(raw string, pieceSize int) string {
	var out strings.Builder
	text := newTranscript(&out, secret.NewSet(token), screenHeight)
	for ; raw != ""; raw = raw[min(pieceSize, len(raw)):] {
		_, _ = text.Write([]byte(raw[:min(pieceSize, len(raw))]))
	}
	_ = text.close()
	return out.String()
}

func TestOutputIsWhatAScreenShows(t *testing.T) {
	long := strings.Repeat("é", 3*longestRow)
	for raw, want := range map[string]string{
		"\x1b[1;32mok\x1b[0m\tdone\n":                     "ok\tdone\n",
		"10%\r50%\r100%\nready":                           "100%\nready",
		"a long line\r\x1b[Kshort\n":                      "short\n",
		"a\r\nb\r\n":                                      "a\nb\n",
		"|\b/\b-\bok":                                     "ok",
		"a: 1\nb: 1\n\x1b[2Aa: 2\n\x1b[2Kb: 2\n":          "a: 2\nb: 2\n",
		"old\nold\n\x1b[2J\x1b[Hnew":                      "new",
		"one\ntwo\nthree\x1b[1F\x1b[Jend":                 "one\nend",
		"\x1b]8;;https://example.test\x1b\\link\x1b[?25l": "link",
		"\x1b]never ends\nnext":                           "\nnext",
		"caf\xe9 \x9d 日本\x00":                             "caf? ? 日本?",
		"first\n" + long + "\nlast":                       "first\n" + long + "\nlast",
		token[:6] + "\x1b[31m" + token[6:]:                secret.Mark,
		token + "\rab":                                    "ab" + secret.Mark[2:],
	} {
		for _, size := range []int{1, 1 << 20} {
			if got := show(raw, size); got != want {
				t.Errorf("%.60q in pieces of %d: got %.60q, want %.60q", raw, size, got, want)
			}
		}
	}
}

func TestSecretIsHiddenBeforeTheCut(t *testing.T) {
	for shift := range len(token) {
		var out output
		text := newTranscript(&out, secret.NewSet(token), screenHeight)
		edge := strings.Repeat("x", kept-shift)
		fmt.Fprint(text, edge, token, strings.Repeat("x", kept), token, edge)
		fmt.Fprint(text, "\n", strings.Repeat("x", longestProgress-shift), token)
		line := text.latest()
		if _ = text.close(); strings.Contains(out.String()+line, "tok") || strings.Contains(out.String(), "789") {
			t.Errorf("part of the secret shows at a shift of %d", shift)
		}
	}
}

func TestReaderOfAJobSeesUnfinishedLines(t *testing.T) {
	var out strings.Builder
	text := newTranscript(&out, secret.Set{}, 1)
	for _, piece := range []string{"start\nwait", "ing\n", "1%\r2%", "", "\r3%\r4%", "\r5%\n"} {
		fmt.Fprint(text, piece)
		text.peek()
	}
	if want := "start\nwaiting\n2%\n4%\n5%\n"; out.String() != want || text.latest() != "5%" {
		t.Errorf("got %q, and the latest line is %q", &out, text.latest())
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("a\x1b[99999999999999999999B\x1b[5;5Hb\x1b[1J\x1b[1K\r\n\xff")
	f.Fuzz(func(t *testing.T, raw string) {
		got := show(raw, len(raw))
		if got != show(raw, 1) || !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\r\x00") {
			t.Errorf("%q became %q", raw, got)
		}
	})
}
