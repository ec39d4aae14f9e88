package markup_test

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/markup"
	"github.com/sayso/sayso/bridge/telegram"
)

func TestWideTableBecomesRecords(t *testing.T) {
	long := strings.Repeat("x", 40)
	same(t, asHTML("Intro\n| Name | Use |\n|---|---|\n| a | "+long+" |\n| b | `p\\|q` | extra |\n\nEnd"),
		"Intro\n\n<b>Name: a</b>\nUse: "+long+"\n\n<b>Name: b</b>\nUse: <code>p|q</code>\nextra\n\nEnd")
}

func TestWhatModelsWriteKeepsItsMeaning(t *testing.T) {
	for markdown, html := range map[string]string{
		"**注意：**明天下雨。":                               "<b>注意：</b>明天下雨。",
		"请看**「这里」**吧":                                "请看<b>「这里」</b>吧",
		"**Note:**this, **B**old":                    "<b>Note:</b>this, <b>B</b>old",
		"a*b, c*d; x**2 + y**2; (a+b)*(c+d)*e":       "a*b, c*d; x**2 + y**2; (a+b)*(c+d)*e",
		"src/**/*.go, lib/**/*.c in **src/**.":       "src/**/*.go, lib/**/*.c in <b>src/</b>.",
		`$\left. 1{,}000 e^{x}y \sin\theta \right|$`: "1,000 e^x y sin θ |",
		"__init__ and __str__()":                     "__init__ and __str__()",

		`So \(n!\) grows: \[ S = \{ a*b, c*d \} \]`:                   "So n! grows: S = { a*b, c*d }",
		`$x_1 = \frac{-b \pm \sqrt{b^2-4ac}}{2a}$.`:                   "x₁ = (-b ± √(b²-4ac))/(2a).",
		`$\frac{1}{2}x + 2\frac{1}{3} + e^{i\pi}$`:                    "(1/2)x + 2(1/3) + e^(iπ)",
		`$$\vec{v} \in \mathbb{R}^{10}$$`:                             `\vec{v} ∈ \mathbb{R}¹⁰`,
		"So\n$$\na_k\n=\nb\n- c\n$$\nholds":                           "So\na_k = b - c\nholds",
		"\\[\\begin{aligned}\na &= 1 \\\\\nb &= 2\n\\end{aligned}\\]": "a = 1\nb = 2",
		`**$5** to $10, $5-$7 or 6$; \[1\]`:                           "<b>$5</b> to $10, $5-$7 or 6$; [1]",
		"$HOME/$USER ${A}/${B} $PATH:$(pwd)":                          "$HOME/$USER ${A}/${B} $PATH:$(pwd)",
		"$$\nnever closed":                                            "$$\nnever closed",

		"a<br>b<BR />\nc":                                        "a\nb\nc",
		"<strong>a <i>b</i></strong> <kbd>c</kbd>":               "<b>a </b><b><i>b</i></b> <code>c</code>",
		"H<sub>2</sub>O, 5 m<sup>2</sup>":                        "H₂O, 5 m²",
		"<ul><li>a</li><li>b</li></ul>":                          "• a\n• b",
		"<details><summary>More</summary>\n\ntext\n\n</details>": "<b>More</b>\n\ntext",
		`<a href="https://a.test">x</a> <a href="tg://user?id=1">y</a>`: "" +
			`<a href="https://a.test">x</a> y (tg://user?id=1)`,
		"the <b> tag, and `<br>`":               "the &lt;b&gt; tag, and <code>&lt;br&gt;</code>",
		"|Day|Plan|\n|-|-|\n|Mon|swim<br>read|": "<b>Day: Mon</b>\nPlan: swim\nread",

		"[the server](http://localhost:3000)": "the server (http://localhost:3000)",
		"[http://nas/a](http://nas/a)":        "http://nas/a",
		"See main.py, ./src/lib.rs:12 and README.md.": "" +
			"See <code>main.py</code>, <code>./src/lib.rs:12</code> and <code>README.md</code>.",
		"example.com https://a.test/x.py a.test/x.py me@x.pl": "example.com https://a.test/x.py a.test/x.py me@x.pl",
		"```\n\tindented\n```":                                "<pre>    indented</pre>",
	} {
		same(t, asHTML(markdown), html)
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestPlain(t *testing.T) {
	for _, c := range []struct{ name, markdown, want string }{
		{"angle brackets", "**From: Sam <sam@example.test>** & a<b", "From: Sam <sam@example.test> & a<b"},
		{"raw HTML", "<div>\n<!-- x --></div>", "<div>\n<!-- x --></div>"},
		{"styles", "*a* __b__ ~~c~~ ~d~ snake_case", "a b c ~d~ snake_case"},
		{"code in a style", "**run `ls` now**", "run ls now"},
		{"marks in styled code", "*`a*b`*", "a*b"},
		{"code in a link", "[`x`](https://a.test/?a=1&b=2)", "x (https://a.test/?a=1&b=2)"},
		{"image", "![cat](https://a.test/c.png)", "cat (https://a.test/c.png)"},
		{"link that would ping", "[Sam](tg://user?id=1)", "Sam (tg://user?id=1)"},
		{"mention", "ask @sam_b", "ask @sam_b"},
		{"bare address", "https://a.test/~x/_y", "https://a.test/~x/_y"},
		{"link definition", "[1]: here", "[1]: here"},
		{"heading", "#### T\ntext\n\nmore", "T\ntext\n\nmore"},
		{"lists", "3. a\n   - b\n4. c", "3. a\n   • b\n4. c"},
		{"a number alone", "42.", "42."},
		{"nested quote", "> a\n> > b\n\nc", "> a\n> b\n\nc"},
		{"fence in a fence", "````md\n```\n<\n````", "```\n<"},
		{"odd language", "```a\"b\nx\n```", "x"},
		{"narrow table", "|名|n|\n|-|-:|\n|abc|1|\n|d|22|", "名    n\n-------\nabc   1\nd    22"},
	} {
		if got := markup.Plain(c.markdown); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
	}
}

// asHTML shows the looks of the spans in a form that is easy to read.
func asHTML(markdown string) string { return telegram.Render(markup.Parse(markdown)) }
