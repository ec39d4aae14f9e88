package web

import (
	"net/url"
	"strings"
	"testing"
)

var article = `<title>A  page</title><base href="/docs/"><style>p{}</style>
<nav><a href="/">Home</a></nav><div class="sidebar">Ads</div>
<main><h1>Heading</h1><p>Some <b>bold</b>
text, <a href="next (1)?a=1&amp;b=2">a link</a>, <a href="#x">an anchor</a><a href="/empty"></a> and 2<sup>8</sup>.<br>Next line.
<script>hidden()</script><span style="display: none">hidden</span><p hidden>hidden
<ul><li>one<ul><li><p>inner</ul><li><li><a href="//b.test"><div>card</div><div>text</div></a></ul>
<table><tr><th>k<th>v<tr><td>a<td>1</table>
<pre>if a &lt; b {
	go()
}
</pre><p>` + strings.Repeat("word", 20) + `</main><footer>Legal</footer>`

func TestReadable(t *testing.T) {
	base, _ := url.Parse("https://a.test/x")
	want := "Title: A page\n\n# Heading\n\nSome bold text, [a link](https://a.test/docs/next%20%281%29?a=1&b=2), an anchor and 2^8.\nNext line.\n\n" +
		"- one\n\n  - inner\n\n- [card text](https://b.test)\n\nk | v\na | 1\n\n```\nif a < b {\n\tgo()\n}\n```\n\n" + strings.Repeat("word", 20)
	if got := readable(article, base); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if got := readable(`<nav><a href="/a">Only a menu</a></nav>`, base); got != "[Only a menu](https://a.test/a)" {
		t.Errorf("got %q", got)
	}
}

// FuzzReadable checks that any markup ends, and that a link which is shown counts as mentioned.
func FuzzReadable(f *testing.F) {
	f.Add(article, "/a b(c)?d=e f#g")
	f.Add(strings.Repeat("<div>", 1000), "?")
	base, _ := url.Parse("https://a.test/x")
	f.Fuzz(func(t *testing.T, page, href string) {
		readable(page, base)
		text := readable(`<a href="`+strings.ReplaceAll(href, `"`, "&quot;")+`">x</a>y`, base)
		if link, ok := strings.CutPrefix(text, "[x]("); ok && !Mentions(text, strings.TrimSuffix(link, ")y")) {
			t.Errorf("%q does not mention its link", text)
		}
	})
}
