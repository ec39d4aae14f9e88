package markup

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhatFitsIsUntouched(t *testing.T) {
	for _, c := range []struct {
		split func(string) []string
		unit  string
		most  int
	}{{SplitTelegram, "a", 4096}, {SplitTelegram, "🚀", 2048}, {SplitTelegram, "漢", 4096}, {SplitDiscord, "a", 2000}} {
		full := strings.Repeat(c.unit, c.most)
		if !slices.Equal(c.split(full), []string{full}) || !slices.Equal(c.split(full+c.unit), []string{full, c.unit}) {
			t.Errorf("%d × %s is not the limit", c.most, c.unit)
		}
	}
	if parts := SplitTelegram(" \n&#32;\n```\n```"); parts != nil {
		t.Errorf("blank text has the parts %q", parts)
	}
}

func TestFenceIsReopened(t *testing.T) {
	var code []string
	for i := range 300 {
		code = append(code, fmt.Sprintf("\tif a<b && c>d { row%03d() } // ```", i))
	}
	for _, split := range []func(string) []string{SplitTelegram, SplitDiscord} {
		var shown []string
		for _, part := range split(Fence("go", strings.Join(code, "\n"))) {
			if !strings.HasPrefix(part, "````go\n") {
				t.Fatalf("a part starts with %q", part[:10])
			}
			shown = append(shown, strings.Split(Plain(part), "\n")...)
		}
		if !slices.Equal(shown, code) {
			t.Errorf("the lines changed: %q", shown)
		}
	}
}

func TestCutsFallBetweenParagraphs(t *testing.T) {
	paragraph := strings.Repeat("Some words.\n", 50) + "End."
	for _, part := range SplitDiscord(strings.Repeat(paragraph+"\n\n", 10)) {
		if !strings.HasPrefix(part, "Some") || !strings.HasSuffix(part, "End.") {
			t.Errorf("cut inside a paragraph: %q", part)
		}
	}
}

func TestHardShapesFit(t *testing.T) {
	for name, markdown := range map[string]string{
		"entities":      strings.Repeat("**a** ", 500),
		"mentions":      strings.Repeat("@sam ", 500),
		"long links":    strings.Repeat("[a](https://a.test/"+strings.Repeat("&", 900)+") ", 30),
		"endless link":  "[a](https://a.test/" + strings.Repeat("x", 9000) + ")",
		"long language": "```" + strings.Repeat("l", 200) + "\n" + strings.Repeat("x", 4500) + "\n```",
		"escapes":       Escape(strings.Repeat("*&", 5000)),
		"code":          Code(strings.Repeat("a`b ", 2000)),
		"spaces":        "a" + strings.Repeat(" ", 9000) + "b",
		"table":         "|a|b|\n|-|-|\n" + strings.Repeat("|one|"+strings.Repeat("two ", 12)+"|\n", 200),
	} {
		t.Run(name, func(t *testing.T) { checkPlatforms(t, markdown) })
	}
}

func BenchmarkSplit(b *testing.B) {
	const unit = "Some **bold** words, `code` and [a link](https://a.test).\n"
	for _, n := range []int{1, 2000, 20000} {
		markdown := strings.Repeat(unit, n)
		b.Run(fmt.Sprint(len(markdown)), func(b *testing.B) {
			b.SetBytes(int64(len(markdown)))
			for b.Loop() {
				SplitTelegram(markdown)
			}
		})
	}
}

func TestMarksPastTheLimitsAreText(t *testing.T) {
	for markdown, end := range map[string]string{
		strings.Repeat(">", 500) + "a":         ">>>a",
		strings.Repeat("- ", 500) + "a":        "- - a",
		strings.Repeat("*a* ", maxMarks) + "b": "*a* b",
	} {
		if shown := Plain(markdown); !strings.HasSuffix(shown, end) {
			t.Errorf("%.9q… does not end in %q", markdown, end)
		}
	}
	checkPlatforms(t, strings.Repeat(strings.Repeat("*a*b", 1000)+"\n\n", 2))
}
