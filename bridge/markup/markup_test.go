package markup

import (
	"strings"
	"testing"
)

func TestRender(t *testing.T) {
	for _, c := range []struct{ name, markdown, html, plain, discord string }{
		{"angle brackets", "**From: Sam <sam@example.test>** & a<b",
			"<b>From: Sam &lt;sam@example.test&gt;</b> &amp; a&lt;b", "From: Sam <sam@example.test> & a<b", `**From: Sam \<sam@example.test>** & a\<b`},
		{"raw HTML", "<div>\n<!-- x --></div>", "&lt;div&gt;\n&lt;!-- x --&gt;&lt;/div&gt;", "<div>\n<!-- x --></div>", "\\<div>\n\\<!-- x -->\\</div>"},
		{"styles", "*a* __b__ ~~c~~ ~d~ snake_case", "<i>a</i> <b>b</b> <s>c</s> ~d~ snake_case", "a b c ~d~ snake_case", `*a* **b** ~~c~~ \~d\~ snake_case`},
		{"code in a style", "**run `ls` now**", "<b>run </b><code>ls</code><b> now</b>", "run ls now", "**run** **`ls`** **now**"},
		{"marks in styled code", "*`a*b`*", "<code>a*b</code>", "a*b", "`a*b`"},
		{"code in a link", "[`x`](https://a.test/?a=1&b=2)", `<a href="https://a.test/?a=1&amp;b=2">x</a>`, "x (https://a.test/?a=1&b=2)", "[`x`](<https://a.test/?a=1&b=2>)"},
		{"image", "![cat](https://a.test/c.png)", `<a href="https://a.test/c.png">cat</a>`, "cat (https://a.test/c.png)", "[cat](<https://a.test/c.png>)"},
		{"link that would ping", "[Sam](tg://user?id=1)", "Sam (tg://user?id=1)", "Sam (tg://user?id=1)", "Sam (tg://user?id=1)"},
		{"mention", "ask @sam_b", "ask <code>@sam_b</code>", "ask @sam_b", "ask @sam_b"},
		{"bare address", "https://a.test/~x/_y", "https://a.test/~x/_y", "https://a.test/~x/_y", "https://a.test/~x/_y"},
		{"link definition", "[1]: here", "[1]: here", "[1]: here", `\[1\]: here`},
		{"heading", "#### T\ntext\n\nmore", "<b>T</b>\ntext\n\nmore", "T\ntext\n\nmore", "### T\ntext\n\nmore"},
		{"lists", "3. a\n   - b\n4. c", "3. a\n   • b\n4. c", "3. a\n   • b\n4. c", "3\\. a\n   • b\n4\\. c"},
		{"a number alone", "42.", "42.", "42.", `42\.`},
		{"nested quote", "> a\n> > b\n\nc", "<blockquote>a\nb</blockquote>\n\nc", "> a\n> b\n\nc", "> a\n> b\n\nc"},
		{"fence in a fence", "````md\n```\n<\n````", "<pre><code class=\"language-md\">```\n&lt;</code></pre>", "```\n<", "```md\n``\u200B`\n<\n```"},
		{"odd language", "```a\"b\nx\n```", "<pre>x</pre>", "x", "```\nx\n```"},
		{"narrow table", "|名|n|\n|-|-:|\n|abc|1|\n|d|22|", "<pre>名    n\n-------\nabc   1\nd    22</pre>",
			"名    n\n-------\nabc   1\nd    22", "```\n名    n\n-------\nabc   1\nd    22\n```"},
	} {
		t.Run(c.name, func(t *testing.T) {
			same(t, TelegramHTML(c.markdown), c.html)
			same(t, Plain(c.markdown), c.plain)
			same(t, Discord(c.markdown), c.discord)
		})
	}
}

func TestWideTableBecomesRecords(t *testing.T) {
	long := strings.Repeat("x", 40)
	same(t, TelegramHTML("Intro\n| Name | Use |\n|---|---|\n| a | "+long+" |\n| b | `p\\|q` | extra |\n\nEnd"),
		"Intro\n\n<b>Name: a</b>\nUse: "+long+"\n\n<b>Name: b</b>\nUse: <code>p|q</code>\nextra\n\nEnd")
}

func TestVisible(t *testing.T) {
	same(t, Visible("a\tb\n\x1b\r\u202e\u200b\u3164\U000e0041\xff é ❤️ x\ufe0f"),
		"a\tb\n⟨U+001B⟩⟨U+000D⟩⟨U+202E⟩⟨U+200B⟩⟨U+3164⟩⟨U+E0041⟩⟨0xFF⟩ é ❤️ x⟨U+FE0F⟩")
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
