package markup_test

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/markup/markuptest"
)

func TestMarksPastTheLimitsAreText(t *testing.T) {
	for markdown, end := range map[string]string{
		strings.Repeat(">", 500) + "a":                ">>>a",
		strings.Repeat("- ", 500) + "a":               "- - a",
		strings.Repeat("*a* ", markup.MaxMarks) + "b": "*a* b",
	} {
		if shown := markup.Plain(markdown); !strings.HasSuffix(shown, end) {
			t.Errorf("%.9q… does not end in %q", markdown, end)
		}
	}
}

// checkTinyParts cuts in many more places than the platforms' limits would.
func checkTinyParts(t *testing.T, markdown string) {
	t.Helper()
	fits := func(spans []markup.Span) bool { return markup.Units(markup.TextOf(spans)) <= 24 }
	markuptest.CheckParts(t, markdown, markup.Split(markdown, 24, fits),
		func(part string) bool { return fits(markup.Parse(part)) })
	spans := markup.TrimBreaks(markup.Parse(markdown))
	if again := markup.Parse(markup.CommonMark(spans)); markup.Units(discord.Render(again)) > markup.Units(
		discord.Render(spans)) {
		t.Fatalf("%q grew from %q to %q", markdown, discord.Render(spans), discord.Render(again))
	}
}

func TestSplitKeepsTextAndLooks(t *testing.T) {
	for seed := range uint64(2000) {
		checkTinyParts(t, markuptest.Soup(seed, int(seed%60)))
	}
}

func FuzzSplit(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(markuptest.Soup(seed, 30))
	}
	f.Fuzz(checkTinyParts)
}
