package secret

import (
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestHide(t *testing.T) {
	set := NewSet("", "ollama", "sk-12345", "sk-12345678", "5678-abcd")
	for text, want := range map[string]string{
		"ollama sk-12345678 sk-12345sk-12345": "ollama [secret] [secret][secret]",
		"(sk-12345678-abcd)":                  "([secret])",
	} {
		if got := set.Hide(text); got != want || len(set.Find(text)) != strings.Count(want, Mark) {
			t.Errorf("%q became %q, with the parts %v", text, got, set.Find(text))
		}
	}
	if got := (Set{}).Hide("sk-12345"); got != "sk-12345" {
		t.Error(got)
	}
}

func TestCopiesSeeWhatIsAdded(t *testing.T) {
	set := NewSet()
	copied := set
	set.Add("late-token")
	if got := copied.Hide("a late-token"); got != "a [secret]" {
		t.Error(got)
	}
}

func TestAStreamIsHiddenWhereverItPauses(t *testing.T) {
	if got := NewSet("sk-12345678").HideSoFar("the key is sk-1234"); got != "the key is " {
		t.Errorf("got %q", got)
	}
	set := NewSet("abababab", "ababababc", "babccccc")
	piece := rapid.SampledFrom([]string{"a", "b", "ab", "abab", "ababab", "c", "cccc", " "})
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(piece).Draw(t, "pieces")
		want := set.Hide(strings.Join(pieces, ""))
		var sent, got strings.Builder
		w := set.Writer(&got)
		for _, p := range pieces {
			sent.WriteString(p)
			_, err := w.Write([]byte(p))
			if err != nil || got.String() != set.HideSoFar(sent.String()) || !strings.HasPrefix(want, got.String()) {
				t.Fatalf("%q shows as %q, which does not start %q; %v", &sent, &got, want, err)
			}
		}
		if err := w.Flush(); err != nil || got.String() != want {
			t.Fatalf("got %q, want %q; %v", &got, want, err)
		}
	})
}

func TestScanFindsEveryEncodingAcrossReads(t *testing.T) {
	const key = "sk-12345678"
	set := NewSet(key)
	for _, pattern := range []string{"?", "?\x00", "\x00?", "?\x00\x00\x00", "\x00\x00\x00?"} {
		var form strings.Builder
		for _, r := range key {
			form.WriteString(strings.Replace(pattern, "?", string(r), 1))
		}
		if found, err := set.Scan(iotest.OneByteReader(strings.NewReader("x" + form.String()))); !found || err != nil {
			t.Errorf("%q: %v, %v", pattern, found, err)
		}
	}
	if found, err := set.Scan(strings.NewReader(strings.Repeat(key[1:], scanChunk))); found || err != nil {
		t.Errorf("found what is not there: %v, %v", found, err)
	}
	broken := errors.New("broken")
	if _, err := set.Scan(iotest.ErrReader(broken)); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
