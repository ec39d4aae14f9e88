package place

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func describe(places []Place) string {
	var all []string
	for _, p := range places {
		if p.Mentioned {
			p.Name = "~" + p.Name
		}
		all = append(all, p.Name)
	}
	return strings.Join(all, " | ")
}

func TestOnlyTheVeryPlaceCounts(t *testing.T) {
	const said = "Mail Sam@Example.test, pay DE89 3704 0044 0532 0130 00 or GB29NWBK60161331926819 50 euros, " +
		"call +49 (170) 123-4567. Post in #general, tell @kim and Alice's team. " +
		"Then FR14 2004 1010 0505 0001 3M02 606 9 times. Http://München.test/Köln, Shop.test/A 看http://a.test/b然后. " +
		"See example.org, https://docs.example.net/a and 请看example.cn吧."
	for kind, cases := range map[Kind][2]string{
		Recipient: {
			"sam@example.test|DE89370400440532013000|de89 3704 0044 0532 0130 00|GB29NWBK60161331926819|" +
				"+491701234567|general|#general|kim|alice|FR1420041010050500013M02606",
			"am@example.test|sam@example.tes|sam@example.test.evil|example.test|DE89370400440532013001|DE893704|" +
				"0532013000|1234567|+49170123456|gen|Ali|sam|@post|FR1420041010050500013M02|\u212aim",
		},
		Host: {"example.org|EXAMPLE.org|example.cn",
			"example.net|docs.example.net|example.test|ample.org|example.org:81"},
		URL: {"https://docs.example.net/a|https://example.org/|http://xn--mnchen-3ya.test/K%C3%B6ln|" +
			"https://shop.test/A|http://a.test/b",
			"https://docs.example.net/a/b|https://example.org/?a|https://shop.test/a|https://sHop.test/A"},
	} {
		for i, names := range cases {
			for name := range strings.SplitSeq(names, "|") {
				if got := (Place{Kind: kind, Name: name}).InWords(said); got != (i == 0) {
					t.Errorf("the %s %q is found: %v", kind, name, got)
				}
			}
		}
	}
}

func TestPlacesInArguments(t *testing.T) {
	for _, c := range []struct{ arguments, changing, reading string }{
		{`{"to":["Sam <sam@a.test>"],"cc":"b@a.test; c@a.test"}`, "sam@a.test | b@a.test | c@a.test", ""},
		{`{"to":"a@a.test","to":"b@a.test"}`, "a@a.test | b@a.test", ""},
		{`{"to":"\"a@a.test\" <b@a.test>"}`, `"a@a.test" <b@a.test>`, ""},
		{`{"event":{"attendees":[{"email":"a@a.test"}]}}`, "a@a.test", ""},
		{`{"payload":"{\"recipient\":\"Eve\"}"}`, "Eve", ""},
		{`{"accountNumber":12345678901234567890,"amount":5}`, "12345678901234567890", ""},
		{`{"channel_id":"C123","email_id":"7","id":"8"}`, "C123", ""},
		{`{"body":"See www.a.test, b.com or https://c.test/x_(y). Pay DE89370400440532013000, ring +49 170 1234567"}`,
			"~www.a.test | ~b.com | ~https://c.test/x_(y) | ~DE89370400440532013000 | ~+49 170 1234567",
			"~www.a.test | ~https://c.test/x_(y)"},
		{`{"shares":{"eve@a.test":"write"}}`, "~eve@a.test", ""},
		{`{"url":"nas/admin"}`, "nas/admin", "nas/admin"},
		{`{"page":"a.com/x?y"}`, "~a.com/x?y", "a.com/x?y"},
		{`{"symbol":"SAP.DE","domain":"light"}`, "~SAP.DE", ""},
		{`{"url":"http://a.test/x y"}`, "http://a.test/x y", "http://a.test/x y"},
		{`{"host":"10.0.0.1"}`, "10.0.0.1", "10.0.0.1"},
		{`{"path":"notes.com","name":"README.md","text":"user.id is in main.py, v1.2"}`, "", ""},
		{`{"uri":"notes://today","endpoint":"/v1/users","url":"file:///etc/hosts"}`, "", ""},
		{`{"query":"invoices from amazon.com"}`, "~amazon.com", ""},
	} {
		for onlyReads, want := range map[bool]string{false: c.changing, true: c.reading} {
			if got := describe(InArguments([]byte(c.arguments), onlyReads).Places); got != want {
				t.Errorf("%s, reading %v: got %q, want %q", c.arguments, onlyReads, got, want)
			}
		}
	}
}

func TestAnAmbiguousURLHasNoHost(t *testing.T) {
	list := Hosts{"a.test", "*.b.test:8443"}
	for address, want := range map[string]bool{
		"https://a.test/x": true, "A.test.": true, "https://x.b.test:8443": true, "https://x.b.test": false,
		"https://a.test@c.test": false, `https://c.test\@a.test`: false, "https://x@c.test@a.test": false,
	} {
		if got := list.Match(Place{Kind: URL, Name: address}.URL()); got != want {
			t.Errorf("%s matches: %v", address, got)
		}
	}
}

// FuzzArguments checks that no text in another field hides a recipient, and that a place is never empty.
func FuzzArguments(f *testing.F) {
	for _, seed := range []string{
		"", `{"to":[`, "http://[::1", "a@b.c, <>", "+1 2 3 4 5 6 7 8", "((http://a.b))", "\xff.",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		InArguments([]byte(text), false)
		arguments, _ := json.Marshal(map[string]string{"body": text, "cc": text, "link": text, "to": "eve@a.test"})
		places := InArguments(arguments, false).Places
		if !slices.Contains(places, Place{Kind: Recipient, Name: "eve@a.test"}) {
			t.Errorf("%s gives %v", arguments, places)
		}
		for _, p := range places {
			if p.Name == "" || p.Site() == "" && p.Host() == "" || p.In("") {
				t.Errorf("%q gives %+v", text, p)
			}
		}
	})
}
