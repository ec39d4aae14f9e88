package digest

import "testing"

func TestDigestIsPlainSHA256(t *testing.T) {
	if got := Of("abc"); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("got %s", got)
	}
}
