package settings

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/internal/secret"
)

// withUserFile returns the variable that makes Load find a user's file with these values.
func withUserFile(t *testing.T, values map[string]string) string {
	folder := t.TempDir()
	if err := Write(filepath.Join(folder, "sayso", "sayso.env"), values); err != nil {
		t.Fatal(err)
	}
	return "XDG_CONFIG_HOME=" + folder
}

func TestTheUsersFileComesLast(t *testing.T) {
	user := withUserFile(t, map[string]string{"A": "user", "B": "user", "C": "user", "SAYSO_WORKSPACE": "work"})
	s := must(load(t, "A=local\nB=local", "A=environment", user))
	if got := s.Getenv("A") + " " + s.Getenv("B") + " " + s.Getenv("C"); got != "environment local user" {
		t.Errorf("got %s", got)
	}
	if !slices.Equal(s.Files, []string{s.DotEnv, s.UserFile}) || !slices.Contains(s.OwnPaths(), s.UserFile) {
		t.Errorf("read %q, and owns %q", s.Files, s.OwnPaths())
	}
	if s.Workspace != filepath.Join(filepath.Dir(s.UserFile), "work") {
		t.Errorf("a relative path depends on the current folder: %s", s.Workspace)
	}
	if _, err := load(t, "SEARXNG_URL=https://x.test/${C}", user); err == nil {
		t.Error(".env read a variable of the user's file")
	}
}

func TestNamedSecrets(t *testing.T) {
	s := must(load(t, "A_TOKEN=0123456789\nB=abcdefghij", "SAYSO_SECRETS=A_TOKEN@One.test, B, A_TOKEN@two.test"))
	want := []secret.Named{{Name: "A_TOKEN", Hosts: []string{"one.test", "two.test"}, Value: "0123456789"},
		{Name: "B", Value: "abcdefghij"}}
	if !reflect.DeepEqual(s.NamedSecrets, want) || !slices.Contains(s.Secrets(), "abcdefghij") {
		t.Errorf("got %v", s.NamedSecrets)
	}
	for names, want := range map[string]string{
		"NO_TOKEN": "NO_TOKEN is not set", "ghp_HUSH1234": "entry 1", "SHORT": "too short",
		"COPY@https://x.test/": "NAME@host",
		"TELEGRAM_BOT_TOKEN":   "own token", "COPY": "own token",
	} {
		_, err := load(t, "SHORT=HUSH\nTELEGRAM_BOT_TOKEN=1:HUSH56789\nCOPY=1:HUSH56789", "SAYSO_SECRETS="+names)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "HUSH") {
			t.Errorf("%s: got %v; want %q", names, err, want)
		}
	}
}

func TestReadPathsOpenNothingOfSaysos(t *testing.T) {
	for path, refused := range map[string]bool{"~": true, "~/data": true, "~/data/workspaces/a": true,
		"~/config": true, "/proc": true, "~/logs": false, "/proc/self": true} {
		home := t.TempDir()
		_, err := load(t, "", "HOME="+home, "XDG_CONFIG_HOME="+filepath.Join(home, "config"), "SAYSO_DATA_DIR=~/data",
			"SAYSO_READ_PATHS="+path)
		if refused != (err != nil) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAllProxyAndSocks(t *testing.T) {
	s := must(load(t, "all_proxy=socks5h://me:hunter2@proxy.test\nHTTP_PROXY=http://plain.test\nNO_PROXY=near.test"))
	for address, want := range map[string]string{"https://far.test": "socks5h://me:hunter2@proxy.test",
		"http://far.test": "http://plain.test", "https://near.test": ""} {
		got := must(s.Proxy()(httptest.NewRequest(http.MethodGet, address, nil)))
		if (got == nil) != (want == "") || got != nil && got.String() != want {
			t.Errorf("%s goes through %v", address, got)
		}
	}
	if !slices.Contains(s.Secrets(), "hunter2") {
		t.Error("the proxy's password is not a secret")
	}
}
