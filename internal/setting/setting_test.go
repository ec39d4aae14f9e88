package setting

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

// reads checks each spelling in good, and that each in bad is refused without being quoted.
func reads[T any](t *testing.T, kind Kind[T], good map[string]T, bad ...string) {
	t.Helper()
	var got, zero T
	s := Of("NAME", &got, kind)
	for value, want := range good {
		if err := s.Read(value); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %v, %v; want %v", value, got, err, want)
		}
	}
	for _, value := range bad {
		err := s.Read(value)
		if err == nil || err.Error() != "NAME takes "+kind.Takes || !reflect.DeepEqual(got, zero) {
			t.Errorf("%q gave %v, %v", value, got, err)
		}
	}
}

func TestKindsTakeWhatPeopleWrite(t *testing.T) {
	reads(t, Text(), map[string]string{"a ${B}, c": "a ${B}, c"})
	reads(t, Switch(), map[string]bool{"On": true, "YES": true, "1": true, "off": false}, "maybe")
	reads(t, Count(), map[string]int{"7": 7}, "0", "-1", "1000001", "2.5")
	reads(t, Dollars(), map[string]float64{"$2.50": 2.5, "0": 0}, "$", "2,50", "-1", "NaN", "Inf")
	reads(t, Optional(Dollars()), map[string]*float64{"": nil, "0": new(0.0)}, "-1")
	reads(t, Duration(), map[string]time.Duration{"2 D": 48 * time.Hour, "90s": 90 * time.Second}, "5", "0s")
	reads(t, OneOf("read-only", "all"), map[string]string{"READ_ONLY": "read-only"}, "some")
	reads(t, BaseURL(), map[string]string{"http://a.test/b//": "http://a.test/b"}, "a.test", "ftp://a.test")
	reads(t, Key(), map[string]string{"sk-1": "sk-1"}, "sk 1", "“sk”")
	reads(t, Models(), map[string][]string{"a/b; c/d/e": {"a/b", "c/d/e"}}, "a/b,c")
	reads(t, IDs(), map[string][]string{`["1", 02]`: {"1", "2"}, "[]": nil}, "1,@sam")
	reads(t, Hosts(), map[string][]string{"A.test b.test:81": {"a.test", "b.test:81"}}, "https://a.test")
	reads(t, Paths(), map[string][]string{"my files, b": {"my files", "b"}})
}

func TestAnEmptyOrWrongValueGivesTheDefault(t *testing.T) {
	n := 9
	s := Of("NAME", &n, Count()).Or("3")
	for _, value := range []string{"", "many"} {
		if n = 9; (s.Read(value) == nil) != (value == "") || n != 3 {
			t.Errorf("%q gave %d", value, n)
		}
	}
	if err := s.Or("none").Read("5"); err == nil || !strings.Contains(err.Error(), "default of NAME") {
		t.Errorf("a wrong default gave %v", err)
	}
}
