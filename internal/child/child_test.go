package child

import (
	"slices"
	"testing"
)

func TestEnviron(t *testing.T) {
	got := Environ([]string{
		"PATH=/bin", "OPENAI_API_KEY=sk-1", "LC_ALL=C", "LC_TOKEN=x", "SystemRoot=C:\\Windows", "LD_PRELOAD=x.so",
		"https_proxy=http://me:pw@proxy.test:3128", "HTTP_PROXY=me:pw@proxy.test", "NO_PROXY=localhost", "odd",
	})
	want := []string{"PATH=/bin", "LC_ALL=C", "SystemRoot=C:\\Windows",
		"https_proxy=http://proxy.test:3128", "NO_PROXY=localhost"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if Environ(nil) == nil {
		t.Error("a nil environment would pass everything on")
	}
}
