package telegram

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/markup/markuptest"
	"github.com/sayso/sayso/bridge/telegram/telegramtest"
)

func dialect() markuptest.Dialect {
	return markuptest.Dialect{
		Split: Split,
		Fits: func(t *testing.T, markdown string) bool {
			source := rendered(markdown)
			text, entities := readHTML(t, source)
			return markup.Units(text) <= 4096 && entities <= 100 && len(source) <= 32768
		},
		Shown: func(t *testing.T, markdown string) string {
			shown, err := telegramtest.Shown(rendered(markdown))
			if err != nil {
				t.Fatalf("Telegram refuses %+q: %v", markdown, err)
			}
			return shown
		},
	}
}

func rendered(markdown string) string { return Render(markup.Parse(markdown)) }

func TestDialect(t *testing.T) { dialect().Run(t) }

func TestWhatFitsIsUntouched(t *testing.T) {
	for unit, most := range map[string]int{"a": 4096, "🚀": 2048, "漢": 4096} {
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
		{"angle brackets", "**From: Sam <sam@example.test>** & a<b",
			"<b>From: Sam &lt;sam@example.test&gt;</b> &amp; a&lt;b"},
		{"raw HTML", "<div>\n<!-- x --></div>", "&lt;div&gt;\n&lt;!-- x --&gt;&lt;/div&gt;"},
		{"styles", "*a* __b__ ~~c~~ ~d~ snake_case", "<i>a</i> <b>b</b> <s>c</s> ~d~ snake_case"},
		{"code in a style", "**run `ls` now**", "<b>run </b><code>ls</code><b> now</b>"},
		{"marks in styled code", "*`a*b`*", "<code>a*b</code>"},
		{"code in a link", "[`x`](https://a.test/?a=1&b=2)", `<a href="https://a.test/?a=1&amp;b=2">x</a>`},
		{"image", "![cat](https://a.test/c.png)", `<a href="https://a.test/c.png">cat</a>`},
		{"link that would ping", "[Sam](tg://user?id=1)", "Sam (tg://user?id=1)"},
		{"mention", "ask @sam_b", "ask <code>@sam_b</code>"},
		{"bare address", "https://a.test/~x/_y", "https://a.test/~x/_y"},
		{"link definition", "[1]: here", "[1]: here"},
		{"heading", "#### T\ntext\n\nmore", "<b>T</b>\ntext\n\nmore"},
		{"lists", "3. a\n   - b\n4. c", "3. a\n   • b\n4. c"},
		{"a number alone", "42.", "42."},
		{"nested quote", "> a\n> > b\n\nc", "<blockquote>a\nb</blockquote>\n\nc"},
		{"fence in a fence", "````md\n```\n<\n````", "<pre><code class=\"language-md\">```\n&lt;</code></pre>"},
		{"odd language", "```a\"b\nx\n```", "<pre>x</pre>"},
		{"narrow table", "|名|n|\n|-|-:|\n|abc|1|\n|d|22|", "<pre>名    n\n-------\nabc   1\nd    22</pre>"},
	} {
		if got := rendered(c.markdown); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
	}
}

func checkLiteral(t *testing.T, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		text = markup.Visible(text)
	}
	for markdown, want := range map[string]string{
		markup.Escape(text):                                   text,
		markup.Code(text):                                     text,
		"a " + markup.Escape(text) + " b":                     "a " + text + " b",
		"a\n" + markup.Escape(text+"b"):                       "a\n" + text + "b",
		"**a** " + markup.Code(text) + "!":                    "a " + text + "!",
		markup.Fence("diff", text+"\n"):                       text,
		markup.Escape("a"+text) + " " + markup.Code(`\]\)$$`): "a" + text + ` \]\)$$`,
		markup.Fence("", "a"+text+"b") + "\nc":                "a" + text + "b\nc",
	} {
		if shown, _ := readHTML(t, rendered(markdown)); shown != strings.ReplaceAll(want, "\t", "    ") ||
			markup.Plain(markdown) != want {
			t.Fatalf("%q shows %q, want %q", markdown, shown, want)
		}
	}
}

var tag = regexp.MustCompile(`<(/?)(b|i|s|a|code|pre|blockquote)(?: (?:href|class)="[^"<>]*")?>`)

// readHTML returns what Telegram would show, and fails on what it would refuse.
func readHTML(t *testing.T, source string) (text string, entities int) {
	t.Helper()
	var open []string
	for _, m := range tag.FindAllStringSubmatch(source, -1) {
		outer := strings.Join(open, " ")
		switch name := m[2]; {
		case m[1] == "/" && (len(open) == 0 || open[len(open)-1] != name):
			t.Fatalf("unbalanced: %q", source)
		case m[1] == "/":
			open = open[:len(open)-1]
		case slices.Contains(open, name), slices.Contains(open, "code"), name == "code" &&
			!slices.Contains([]string{"", "pre", "blockquote"}, outer):
			t.Fatalf("%s inside %s: %q", name, outer, source)
		case outer == "pre":
			open = append(open, name)
		default:
			open, entities = append(open, name), entities+1
		}
	}
	text = tag.ReplaceAllString(source, "")
	if len(open) > 0 || strings.ContainsAny(text, "<>") || !utf8.ValidString(text) {
		t.Fatalf("not Telegram's HTML: %q", source)
	}
	return html.UnescapeString(text), entities
}

func BenchmarkSplit(b *testing.B) {
	const unit = "Some **bold** words, `code` and [a link](https://a.test).\n"
	for _, n := range []int{1, 2000, 20000} {
		markdown := strings.Repeat(unit, n)
		b.Run(fmt.Sprint(len(markdown)), func(b *testing.B) {
			b.SetBytes(int64(len(markdown)))
			for b.Loop() {
				Split(markdown)
			}
		})
	}
}
