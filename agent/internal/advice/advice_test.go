package advice

import "testing"

func TestEachKindIsKnownAgainInAJournal(t *testing.T) {
	for _, kind := range []Kind{TextCall, LostCall, CutCall, CutReply, EmptyReply, Meltdown, SameFailure} {
		for _, tool := range []string{"", "write_file"} {
			if e := (Advice{kind, tool}).Entry(); e.Text == "" || kindOf(e) != kind {
				t.Errorf("advice of kind %q reads %q, which is taken for kind %q", kind, e.Text, kindOf(e))
			}
		}
	}
}
