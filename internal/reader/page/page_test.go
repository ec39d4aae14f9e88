package page

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

var sample = `<title>A  page</title><base href="/docs/"><style>p{}</style>
<nav><a href="/">Home</a></nav><div class="sidebar">Ads</div>
<main><h1>Heading</h1><p>Some <b>bold</b>
text, <a href="next (1)?a=1&amp;b=2">a link</a>,
<a href="#x">an anchor</a><a href="/empty"></a> and 2<sup>8</sup>.<br>Next line.
<script>hidden()</script><span style="display: none">hidden</span><p hidden>hidden
<ul><li>one<ul><li><p>inner</ul><li><li><a href="//b.test"><div>card</div><div>text</div></a></ul>
<table><tr><th>k<th>v<tr><td>a<td>1</table>
<pre>if a &lt; b {
	go()
}
</pre><p>` + strings.Repeat("word", 50) + `</main><footer>Legal</footer>`

func read(t *testing.T, source string) (text string, partial bool) {
	t.Helper()
	base, _ := url.Parse("https://a.test/x")
	p, err := Parse(source, base)
	if err != nil {
		t.Fatal(err)
	}
	return p.Read()
}

func repeat(n int, format string) (text string) {
	for i := range n {
		text += fmt.Sprintf(format, i)
	}
	return text
}

var (
	menu  = "<nav>" + repeat(40, `<a href="/m%[1]d">Section %[1]d</a>`) + "</nav>"
	prose = "<p>" + strings.Repeat("The council met again, and talked about the bridge for hours. ", 4) + "</p>"
)

func TestMarkupBecomesMarkdown(t *testing.T) {
	want := "Title: A page\n\n# Heading\n\n" +
		"Some bold text, [a link](https://a.test/docs/next%20%281%29?a=1&b=2), an anchor and 2^8.\nNext line.\n\n" +
		"- one\n\n  - inner\n\n- [card text](https://b.test)\n\nk | v\na | 1\n\n```\nif a < b {\n\tgo()\n}\n```\n\n" +
		strings.Repeat("word", 50)
	if got, _ := read(t, sample); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if got, _ := read(t, `<nav><a href="/a">Only a menu</a></nav>`); got != "[Only a menu](https://a.test/a)" {
		t.Errorf("got %q", got)
	}
}

func TestArticleKeepsItsLinksAndLosesTheRest(t *testing.T) {
	got, partial := read(t, menu+`<div class="story">`+strings.Repeat(prose, 6)+
		`<p>It is all in <a href="/minutes">the minutes</a>, as usual.</p></div>`+
		`<div class="related">`+repeat(10, `<div><a href="/t%d">Teaser</a></div>`)+`</div>`)
	if !partial || !strings.Contains(got, "[the minutes](https://a.test/minutes)") ||
		strings.Contains(got, "Teaser") || strings.Contains(got, "Section") {
		t.Errorf("partial %v: %s", partial, got)
	}
}

func TestPagesThatAreNoArticleKeepTheirEntries(t *testing.T) {
	for name, body := range map[string]string{
		"index": "<ul>" + repeat(30, `<li><a href="/e%[1]d">Entry number %[1]d</a>`) + "</ul>",
		"results": repeat(30, `<div class="result"><div><a href="/e%[1]d">Entry number %[1]d</a></div>`+
			strings.Replace(prose, "</p>", "%[1]d</p>", 1)+`</div>`),
		"table": "<div>" + strings.Repeat(prose, 6) + "</div><div><div><table>" +
			repeat(30, `<tr><td><a href="/e%[1]d">Entry number %[1]d</a><td>%[1]d.50`) + "</table></div></div>",
		"index with an introduction": "<div>" + strings.Repeat(prose, 6) + "</div><div><ul>" +
			repeat(300, `<li><a href="/e%[1]d">Entry number %[1]d</a>`) + "</ul></div>",
	} {
		got, _ := read(t, menu+body)
		for _, i := range []int{0, 17, 29} {
			if link := fmt.Sprintf("[Entry number %[1]d](https://a.test/e%[1]d)", i); !strings.Contains(got, link) {
				t.Errorf("%s lacks %s", name, link)
			}
		}
	}
}

func FuzzPage(f *testing.F) {
	f.Add(sample)
	f.Add(strings.Repeat("<div>", 1000))
	f.Fuzz(func(t *testing.T, source string) {
		if p, err := Parse(strings.ToValidUTF8(source, ""), new(url.URL)); err == nil {
			if text, _ := p.Read(); !utf8.ValidString(text) {
				t.Errorf("%q is not UTF-8", text)
			}
		}
	})
}
