package human

import (
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Size(1023), "1023 B"}, {Size(16 << 10), "16 KB"}, {Size(1 << 20), "1 MB"}, {Size(3 << 19), "1.5 MB"},
		{Count(999), "999"}, {Count(12_345), "12.3k"}, {Count(999_950), "1M"},
		{Dollars(0), "$0"}, {Dollars(1e-9), "under $0.0001"}, {Dollars(0.0042), "$0.0042"},
		{Dollars(0.041), "$0.041"}, {Dollars(0.5), "$0.50"}, {Dollars(12.344), "$12.34"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAListCountsWhatItLeavesOut(t *testing.T) {
	names := []string{"a", "b", "c", "d", "e"}
	for n, want := range []string{"", "a", "a and b", "a, b and c", "a, b, c and 1 more", "a, b, c and 2 more"} {
		if got := List(names[:n], 3); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := strings.Join(names, ""); got != "abcde" {
		t.Errorf("the names became %q", got)
	}
}
