package secret

import "testing"

func TestHide(t *testing.T) {
	set := NewSet("", "ollama", "sk-12345", "sk-12345678")
	if got := set.Hide("ollama sk-12345678 sk-12345sk-12345"); got != "ollama [secret] [secret][secret]" {
		t.Error(got)
	}
	if got := (Set{}).Hide("sk-12345"); got != "sk-12345" {
		t.Error(got)
	}
}
