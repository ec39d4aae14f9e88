package web

import (
	"strings"
	"testing"
)

// TestScreen only parses: nothing is looked up or dialled.
func TestScreen(t *testing.T) {
	c := &client{allowed: parseHosts([]string{" NAS ", "http://10.0.0.5:8080/ui", "*.lab.internal", "[fd00::1]"})}
	for want, hosts := range map[bool]string{
		true: `example.test 11.1.1.1 172.32.0.1 [2a00::1] [64:ff9b::b01:101] nas nas.:81 10.0.0.5:8080 a.lab.internal [fd00::1]:81`,
		false: `127.0.0.1 127.0.0.1. 0.0.0.0 10.0.0.5 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255
			[::1] [::] [::ffff:127.0.0.1] [::127.0.0.1] [fe80::1%25eth0] [2a00::1%25eth0] [fd00::2] [64:ff9b::a00:1] [2002:7f00:1::] [2001::1]
			localhost LOCALHOST. a.localhost printer.local router 127.1 0x7f.0.0.1 2130706433 0177.0.0.1 １２７。0。0。1 nas@127.0.0.1 xlab.internal`,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if _, err := c.target("http://" + host + "/"); (err == nil) != want {
				t.Errorf("%s: %v", host, err)
			}
		}
	}
	for _, bad := range []string{"", "file:///etc/hosts", "ftp://a.test", "http://", "http://a b.test", "http://a.test/" + strings.Repeat("a", longestURL)} {
		if _, err := c.target(bad); err == nil {
			t.Errorf("accepted %.40q", bad)
		}
	}
}

func TestMentions(t *testing.T) {
	const page = "https://a.test/page"
	for _, c := range []struct {
		text, url string
		want      bool
	}{
		{page, page, true},
		{"Read " + page + ".", page, true},
		{"(see " + page + "), then", page, true},
		{"[it](" + page + ")s", page, true},
		{`{"u":"` + page + `"}`, page, true},
		{"请看" + page + "。好", page, true},
		{page + "2 or " + page, page, true},
		{page + "#top", page, true},
		{"what is on a.test?", "https://a.test/", true},
		{"https://a.test/", "https://a.test", true},
		{page + "s", page, false},
		{page + "/more", page, false},
		{page + ".html", page, false},
		{page + "?q=1", page, false},
		{page, page + "?q=1", false},
		{"https://a.test.other.test", "https://a.test", false},
		{"https://secret.a.test", "https://a.test", false},
		{"https://b.test/?u=" + page, page, false},
		{page, "http://a.test/page", false},
		{"any text", "", false},
	} {
		if Mentions(c.text, c.url) != c.want {
			t.Errorf("Mentions(%q, %q) is %v", c.text, c.url, !c.want)
		}
	}
}
