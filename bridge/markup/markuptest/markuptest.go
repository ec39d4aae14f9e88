// Package markuptest holds the checks that every platform's dialect must pass.
package markuptest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/markup"
)

// A Dialect is a platform's way to cut Markdown and to show it.
type Dialect struct {
	Split func(markdown string) []string
	// Fits reports whether the service would take a part in one message.
	Fits func(t *testing.T, markdown string) bool
	// Shown is what a reader sees of Markdown that fits one message.
	Shown func(t *testing.T, markdown string) string
}

// Run makes all the checks.
func (d Dialect) Run(t *testing.T) {
	t.Run("parts keep text and looks", func(t *testing.T) {
		for seed := range uint64(10) {
			d.CheckSplit(t, Soup(seed, 4000))
		}
	})
	t.Run("hard shapes fit", d.splitsHardShapes)
	t.Run("a fence is reopened", d.reopensFences)
	t.Run("two commands never look the same", d.tellsCommandsApart)
}

// CheckSplit is CheckParts for the parts that the dialect makes.
func (d Dialect) CheckSplit(t *testing.T, markdown string) {
	t.Helper()
	CheckParts(t, markdown, d.Split(markdown), func(part string) bool { return d.Fits(t, part) })
}

// CheckParts fails unless each part fits, and together they show what markdown does.
func CheckParts(t *testing.T, markdown string, parts []string, fits func(part string) bool) {
	t.Helper()
	var got []string
	for _, part := range parts {
		ink := inked(part)
		if len(ink) == 0 || !fits(part) {
			t.Fatalf("a part of %q is empty or too long: %q", markdown, part)
		}
		got = append(got, ink...)
	}
	if !slices.Equal(got, inked(markdown)) {
		t.Fatalf("the parts of %q show something else: %q", markdown, parts)
	}
}

// inked lists each character that is not a space, with its look.
func inked(markdown string) (all []string) {
	for b, spans := range markup.Blocks(markup.Parse(markdown)) {
		for _, s := range spans {
			as := fmt.Sprint(s.Bold, s.Italic, s.Struck, s.Code, s.Link, b)
			for _, r := range strings.Join(strings.Fields(s.Text), "") {
				all = append(all, string(r)+as)
			}
		}
	}
	return all
}

// Soup is seeded text made of the pieces that parsers trip over.
func Soup(seed uint64, n int) string {
	pieces := []string{"*", "**", "_", "__", "~~", "~", "`", "``", "```", "```go\n", "\n", "\n", "\n\n", " ", " ",
		"    ", "\t", "\r", "\v", "\u00a0",
		"# ", "#", "> ", "- ", "1. ", "2)", "---", "===", "|", "|a|b|\n|-|-|\n", "[", "]", "(", ")",
		"](https://a.test/x_y?a&amp;b)", "!",
		"<", ">", "<b>", "&", "&amp;", "&#10;", "\\", "@sam", "word", "word", "a", "7", ".", ":", "é", "🚀", "漢",
		"https://a.test/_p_",
		"$", "$$", `\(`, `\)`, `\[`, `\]`, `\frac`, "{", "}", "^", "</b>", "<br>", "<code>", "</code>", "<li>",
		"</li>", "：", "a.py"}
	random := rand.New(rand.NewPCG(seed, 1))
	var out strings.Builder
	for range n {
		out.WriteString(pieces[random.IntN(len(pieces))])
	}
	return out.String()
}

func (d Dialect) splitsHardShapes(t *testing.T) {
	for name, markdown := range map[string]string{
		"entities":      strings.Repeat("**a** ", 500),
		"mentions":      strings.Repeat("@sam ", 500),
		"long links":    strings.Repeat("[a](https://a.test/"+strings.Repeat("&", 900)+") ", 30),
		"endless link":  "[a](https://a.test/" + strings.Repeat("x", 9000) + ")",
		"long language": "```" + strings.Repeat("l", 200) + "\n" + strings.Repeat("x", 4500) + "\n```",
		"escapes":       markup.Escape(strings.Repeat("*&", 5000)),
		"code":          markup.Code(strings.Repeat("a`b ", 2000)),
		"marks":         strings.Repeat(strings.Repeat("*a*b", 1000)+"\n\n", 2),
		"spaces":        "a" + strings.Repeat(" ", 9000) + "b",
		"table":         "|a|b|\n|-|-|\n" + strings.Repeat("|one|"+strings.Repeat("two ", 12)+"|\n", 200),
	} {
		t.Run(name, func(t *testing.T) { d.CheckSplit(t, markdown) })
	}
}

func (d Dialect) reopensFences(t *testing.T) {
	var code []string
	for i := range 300 {
		code = append(code, fmt.Sprintf("\tif a<b && c>d { row%03d() } // ```", i))
	}
	var shown []string
	for _, part := range d.Split(markup.Fence("go", strings.Join(code, "\n"))) {
		if !strings.HasPrefix(part, "````go\n") {
			t.Fatalf("a part starts with %q", part[:10])
		}
		shown = append(shown, strings.Split(markup.Plain(part), "\n")...)
	}
	if !slices.Equal(shown, code) {
		t.Errorf("the lines changed: %q", shown)
	}
}
