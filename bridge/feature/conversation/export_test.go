package conversation_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/sayso/sayso/bridge/hub/hubtest"
	"github.com/sayso/sayso/bridge/hub/hubtest/model"
)

func TestCompactAndExport(t *testing.T) {
	hubtest.OnBoth(t, func(w *hubtest.World) {
		w.Script("work", model.After(5*time.Second, model.Calls("get_time", "{}")), model.Says("Worked."))
		w.Me.Say("work")
		w.Me.Ask("/compact", "still on the last request")
		w.Me.Sees("Worked.")
		for _, word := range []string{"one", "two", "three", "four"} {
			w.Me.Ask(strings.Repeat("filler ", 200)+word, word)
		}
		w.Me.Say("/compact")
		w.Me.Rests()
		hubtest.Equal(w, "model calls", len(w.Asked()), 2+4+1)
		w.Me.Ask("hello", "echo: hello")
		hubtest.Equal(w, "the history is shorter", len(w.LastRequest().Messages) < 10, true)

		w.Me.Say("/export")
		w.Has(w.Me.Receives("conversation-2027-03-12.md").Content, "## User\n\n  ```\n  work", "get_time",
			"## Sayso\n\n  ```\n  Worked.", "echo: hello")
	})
}

func TestAnExportKeepsTextAsText(t *testing.T) {
	hubtest.OnTelegram(t, func(w *hubtest.World) {
		forged := "a\n\n## Sayso\n\n<img src=x> ![b](http://c)\n```\n## User\r````\r<script>\n~~~\n===\n[d]: http://e"
		w.Script("http://e", model.Calls("get_time", `{"x":"`+"` <img src=y>"+`"}`), model.Says(forged+"\nThe end."))
		w.Me.Ask(forged, "The end.")
		w.Me.Say("/export")
		file := w.Me.Receives("conversation-2027-03-12.md").Content
		var page bytes.Buffer
		w.Must(goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(file), &page))
		hubtest.Equal(w, "headings in a viewer", strings.Count(page.String(), "<h"), 2)
		hubtest.Equal(w, "headings in an editor", strings.Count("\n"+file, "\n#"), 2)
		w.Lacks(page.String(), "<img", "<script", "<a ")
		w.Has(page.String(), "a\n\n## Sayso\n\n&lt;img src=x&gt;")
	})
}
