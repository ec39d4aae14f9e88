package advice

import "testing"

func TestEachKindIsKnownAgainInAJournal(t *testing.T) {
	for kind := None + 1; kind <= SameFailure; kind++ {
		for _, tool := range []string{"", "write_file"} {
			if e := (Advice{kind, tool}).Entry(); e.Text == "" || kindOf(e) != kind {
				t.Errorf("advice of kind %d reads %q, which is taken for kind %d", kind, e.Text, kindOf(e))
			}
		}
	}
}
