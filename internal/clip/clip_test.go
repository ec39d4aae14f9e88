package clip

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNoCharacterIsBroken(t *testing.T) {
	const text = "aé€😀z😀"
	for n := -1; n <= len(text)+1; n++ {
		head, tail := Head(text, n), Tail(text, n)
		for _, part := range []string{head, tail} {
			if !utf8.ValidString(part) || len(part) > max(n, 0) || len(part) <= min(n, len(text))-utf8.UTFMax {
				t.Errorf("%d bytes: %q", n, part)
			}
		}
		if !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail) {
			t.Errorf("%d bytes: %q and %q", n, head, tail)
		}
	}
}

func TestALineIsOneShortLine(t *testing.T) {
	for _, c := range [][2]string{
		{Line(" a\n\tb ", 3), "a b"},
		{Line("😀😀😀😀", 3), "😀😀…"},
		{Line(strings.Repeat("\x80", 999), 100), strings.Repeat("\uFFFD", 99) + "…"}, // a server's error may be binary
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
