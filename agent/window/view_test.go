package window_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sayso/sayso/agent/journal"
	"github.com/sayso/sayso/agent/window"
)

func TestPartKeepsBothEndsAndWholeCharacters(t *testing.T) {
	text := "START" + strings.Repeat("€", 1000) + "END"
	for limit := 20; limit < 40; limit++ {
		got := window.Part(text, limit, "")
		if !utf8.ValidString(got) || !strings.HasPrefix(got, "START") || !strings.HasSuffix(got, "END") ||
			len(got) > limit+40 {
			t.Errorf("limit %d: %q", limit, got)
		}
	}
	if window.Part(text, len(text), "") != text {
		t.Error("a text that fits was cut")
	}
}

func TestOnlyTheTenNewestPicturesAreShown(t *testing.T) {
	var log journal.Log
	for _, names := range []string{"abc", "defghijk", "l?"} {
		e := journal.Entry{Seq: log.Last + 1, Kind: journal.User}
		for _, name := range names {
			e.Images = append(e.Images, journal.Image{Blob: string(name)})
		}
		log.Add(e)
	}
	history, err := window.View{Blob: func(name string) []byte {
		if name == "?" {
			return nil
		}
		return []byte(name)
	}}.History(log)
	var shown []byte
	gone := 0
	for _, m := range history.Messages() {
		for _, image := range m.Images {
			shown = append(shown, image.Data...)
		}
		gone += strings.Count(m.Text, "no longer shown")
	}
	if err != nil || string(shown) != "defghijkl" || gone != 4 {
		t.Errorf("shown %q, gone %d, error %v", shown, gone, err)
	}
}
