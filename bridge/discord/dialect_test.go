package discord

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sayso/sayso/bridge/discord/discordtest"
	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/markup/markuptest"
)

func dialect() markuptest.Dialect {
	return markuptest.Dialect{
		Split: Split,
		Fits:  func(_ *testing.T, markdown string) bool { return markup.Units(rendered(markdown)) <= 2000 },
		Shown: func(_ *testing.T, markdown string) string { return discordtest.Shown(rendered(markdown)) },
	}
}

func rendered(markdown string) string { return Render(markup.Parse(markdown)) }

func TestDialect(t *testing.T) { dialect().Run(t) }

func TestWhatFitsIsUntouched(t *testing.T) {
	for unit, most := range map[string]int{"a": 2000} {
		full := strings.Repeat(unit, most)
		if !slices.Equal(Split(full), []string{full}) || !slices.Equal(Split(full+unit), []string{full, unit}) {
			t.Errorf("%d × %s is not the limit", most, unit)
		}
	}
	if parts := Split(" \n&#32;\n```\n```"); parts != nil {
		t.Errorf("blank text has the parts %q", parts)
	}
}

func TestLiteralsSurvive(t *testing.T) {
	for seed := range uint64(1500) {
		checkLiteral(t, markuptest.Soup(seed, int(seed%12)))
	}
}

func FuzzDialect(f *testing.F) {
	f.Add("1. `a` **b**\n\n# c")
	f.Add("echo hi \u030a# ; touch x\t\n")
	for seed := range uint64(20) {
		f.Add(markuptest.Soup(seed, 30))
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkLiteral(t, text)
		dialect().CheckSplit(t, text)
		dialect().CheckCard(t, text)
	})
}

func TestRender(t *testing.T) {
	for _, c := range []struct{ name, markdown, want string }{
		{"angle brackets", "**From: Sam <sam@example.test>** & a<b", `**From: Sam \<sam@example.test>** & a\<b`},
		{"raw HTML", "<div>\n<!-- x --></div>", "\\<div>\n\\<!-- x -->\\</div>"},
		{"styles", "*a* __b__ ~~c~~ ~d~ snake_case", `*a* **b** ~~c~~ \~d\~ snake_case`},
		{"code in a style", "**run `ls` now**", "**run** **`ls`** **now**"},
		{"marks in styled code", "*`a*b`*", "`a*b`"},
		{"code in a link", "[`x`](https://a.test/?a=1&b=2)", "[`x`](<https://a.test/?a=1&b=2>)"},
		{"image", "![cat](https://a.test/c.png)", "[cat](<https://a.test/c.png>)"},
		{"link that would ping", "[Sam](tg://user?id=1)", "Sam (tg://user?id=1)"},
		{"mention", "ask @sam_b", "ask @sam_b"},
		{"bare address", "https://a.test/~x/_y", "https://a.test/~x/_y"},
		{"link definition", "[1]: here", `\[1\]: here`},
		{"heading", "#### T\ntext\n\nmore", "### T\ntext\n\nmore"},
		{"lists", "3. a\n   - b\n4. c", "3\\. a\n   • b\n4\\. c"},
		{"a number alone", "42.", `42\.`},
		{"nested quote", "> a\n> > b\n\nc", "> a\n> b\n\nc"},
		{"fence in a fence", "````md\n```\n<\n````", "```md\n``\u200B`\n<\n```"},
		{"odd language", "```a\"b\nx\n```", "```\nx\n```"},
		{"narrow table", "|名|n|\n|-|-:|\n|abc|1|\n|d|22|", "```\n名    n\n-------\nabc   1\nd    22\n```"},
	} {
		if got := rendered(c.markdown); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestCutsFallBetweenParagraphs(t *testing.T) {
	paragraph := strings.Repeat("Some words.\n", 50) + "End."
	for _, part := range Split(strings.Repeat(paragraph+"\n\n", 10)) {
		if !strings.HasPrefix(part, "Some") || !strings.HasSuffix(part, "End.") {
			t.Errorf("cut inside a paragraph: %q", part)
		}
	}
}

var escapes = regexp.MustCompile(`\\([[:punct:]])`)

func checkLiteral(t *testing.T, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		text = markup.Visible(text)
	}
	if out := rendered(markup.Fence("", "a"+text+"b")); strings.Count(out, "```") != 2 ||
		strings.ReplaceAll(out, zeroWidth, "") != strings.ReplaceAll("```\na"+text+"b\n```", zeroWidth, "") {
		t.Fatalf("Discord's fence for %q is %q", text, out)
	}
	if out := escapes.ReplaceAllString(rendered(markup.Escape(text)), "$1"); out != text {
		t.Fatalf("Discord shows %q for %q", out, text)
	}
}
