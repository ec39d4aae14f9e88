package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/tools"
	"github.com/sayso/sayso/tools/mcp/mcptest"
)

// A home is what outlives a process: the file, the data folder, the store and the service.
type home struct {
	*mcptest.Service
	t     *testing.T
	dir   string
	store *storage
	env   tools.Env
}

func atHome(t *testing.T, fields string, test func(*testing.T, *home)) {
	synctest.Test(t, func(t *testing.T) {
		h := &home{Service: new(mcptest.Service), t: t, dir: t.TempDir(), store: &storage{store: memory{}}}
		h.write(`{"mail":{"url":"` + mcptest.URL + `"` + fields + `}}`)
		test(t, h)
	})
}

func (h *home) write(servers string) {
	if err := os.WriteFile(filepath.Join(h.dir, "mcp.json"), []byte(servers), 0o600); err != nil {
		h.t.Fatal(err)
	}
}

func (h *home) start(publicURL string) *Servers {
	s, err := Open(Config{Path: filepath.Join(h.dir, "mcp.json"), DataDir: h.dir,
		Getenv: func(string) string { return "" },
		Client: &http.Client{Transport: h.Service}, PublicURL: publicURL})
	h.t.Cleanup(s.Close)
	if err = errors.Join(err, s.Attach(h.store)); err != nil {
		h.t.Fatal(err)
	}
	return s
}

func (h *home) propose(s *Servers, tool, arguments string) (tools.Tool, tools.Proposal, error) {
	registry, _ := tools.NewRegistry(nil, s.Groups, nil)
	found, err := registry.Find(h.t.Context(), "mcp_mail_"+tool)
	if err != nil {
		return found, tools.Proposal{}, err
	}
	env := h.env
	env.Secrets = s.config.Secrets
	p, err := found.Propose(h.t.Context(), env, json.RawMessage(arguments))
	return found, p, err
}

func (h *home) call(s *Servers, tool, arguments string) (string, error) {
	_, p, err := h.propose(s, tool, arguments)
	if err != nil {
		return "", err
	}
	result, err := p.Execute(h.t.Context(), p.Approved())
	return result.Text, err
}

func (h *home) works(s *Servers, tool string) {
	h.t.Helper()
	if got, err := h.call(s, tool, "{}"); err != nil || got != "Done, with the token [secret]" {
		h.t.Errorf("%s gave %q, %v", tool, got, err)
	}
}

func (h *home) fails(s *Servers, tool, want string) {
	h.t.Helper()
	_, err := h.call(s, tool, "{}")
	_, signIn := errors.AsType[*tools.SignInError](err)
	if err == nil || signIn || !strings.Contains(err.Error(), want) {
		h.t.Errorf("%s gave %v; want an error with %q", tool, err, want)
	}
}

func (h *home) link(s *Servers, tool string) string {
	h.t.Helper()
	got, err := h.call(s, tool, "{}")
	signIn, ok := errors.AsType[*tools.SignInError](err)
	if !ok || signIn.Server != "mail" {
		h.t.Fatalf("%s gave %q, %v; want a sign-in", tool, got, err)
	}
	return signIn.URL
}

func (h *home) signIn(s *Servers, link string) {
	h.t.Helper()
	if name, err := s.FinishSignIn(h.t.Context(), "here: "+h.Consent(link)); name != "mail" || err != nil {
		h.t.Fatalf("got %q, %v", name, err)
	}
}

func TestSignInOutlivesTheProcess(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		link := h.link(h.start(""), "read")
		again := h.link(h.start(""), "read")
		if again != link || strings.Count(link, "?") != 1 || !strings.Contains(link, "scope=read") {
			t.Errorf("the link was %s, and then %s", link, again)
		}
		address, crashing := h.Consent(link), h.start("")
		crashing.OnSignIn(func(string) error { return errors.New("killed") })
		_, _ = crashing.FinishSignIn(t.Context(), address)

		var told []string
		for range 2 {
			h.start("").OnSignIn(func(server string) error { told = append(told, server); return nil })
		}
		s := h.start("")
		_, err := s.FinishSignIn(t.Context(), address)
		if err != nil || fmt.Sprint(told) != "[mail]" || h.Count("register") != 1 {
			t.Errorf("a repeat gave %v, after telling %v", err, told)
		}
		h.works(s, "read")
	})
}

func TestCallback(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		s := h.start("https://bot.test")
		address := h.Consent(h.link(s, "read"))
		for _, c := range []struct{ address, want string }{
			{"/mcp/callback", "no sign-in"},
			{strings.Replace(address, "state=", "state=x", 1), "no sign-in"},
			{strings.Replace(address, "login.test", "other.test", 1), "issuer"},
			{address + "&error=access_denied", "access_denied"},
			{address, "is signed in to mail"},
		} {
			w := httptest.NewRecorder()
			s.Callback().ServeHTTP(w, httptest.NewRequest(http.MethodGet, c.address, nil))
			if !strings.Contains(w.Body.String(), c.want) {
				t.Errorf("%s gave %q", c.address, w.Body)
			}
		}
		if h.works(s, "read"); !strings.HasPrefix(address, "https://bot.test"+CallbackPath+"?") {
			t.Errorf("the browser ended at %s", address)
		}
	})
}

func TestLinkExpires(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		s := h.start("")
		link := h.link(s, "read")
		time.Sleep(25 * time.Hour)
		if _, err := s.FinishSignIn(t.Context(), h.Consent(link)); err == nil || h.link(s, "read") == link {
			t.Errorf("an old link gave %v", err)
		}
	})
}

func TestTokensAreRenewedOnce(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		var down atomic.Bool
		h.Before = func(w http.ResponseWriter, r *http.Request) bool {
			if down.Load() && r.URL.Path == "/token" {
				w.WriteHeader(http.StatusServiceUnavailable)
				return true
			}
			return false
		}
		s, beside := h.start(""), h.start("")
		h.signIn(s, h.link(s, "read"))
		time.Sleep(2 * time.Hour)
		var all sync.WaitGroup
		for _, process := range []*Servers{s, beside, s, beside} {
			all.Go(func() { h.works(process, "read") })
		}
		if all.Wait(); h.Count("refresh_token") != 1 {
			t.Errorf("%d refreshes", h.Count("refresh_token"))
		}

		h.Revoke("access")
		down.Store(true)
		h.fails(s, "read", "could not be renewed")
		down.Store(false)
		h.works(s, "read")

		h.Revoke("")
		h.signIn(s, h.link(s, "read"))
		h.works(s, "read")
	})
}

func TestStepUp(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		s := h.start("")
		h.signIn(s, h.link(s, "read"))
		link := h.link(s, "send")
		h.works(s, "read")
		h.signIn(s, strings.Replace(link, "+send", "", 1)) // The user withholds the scope.
		h.fails(s, "send", "not allowed this (send)")

		if err := s.SignOut(t.Context(), "mail"); err != nil {
			t.Fatal(err)
		}
		h.signIn(s, h.link(s, "send"))
		h.signIn(s, h.link(s, "send"))
		h.works(s, "send")
		if h.Count("send") != 1 || h.Count("register") != 2 || !strings.Contains(link, "scope=read+send") {
			t.Errorf("%d sent after %d registrations, with %s", h.Count("send"), h.Count("register"), link)
		}
	})
}

func TestPresetClient(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		h.Preset = "preset-secret"
		h.fails(h.start(""), "read", `"clientId"`)
		h.write(`{"mail":{"url":"` + mcptest.URL + `","oauth":{"clientId":"preset","clientSecret":"preset-secret",` +
			`"scope":"read send","callbackPort":3118}}}`)
		s := h.start("https://bot.test")
		link := h.link(s, "send")
		h.signIn(s, link)
		if h.works(s, "send"); !strings.Contains(link, url.QueryEscape("http://localhost:3118/callback")) {
			t.Errorf("the link was %s", link)
		}
	})
}

func TestTokenStaysWithItsServer(t *testing.T) {
	atHome(t, "", func(t *testing.T, h *home) {
		h.Before = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Host != "mail.test" && r.Header.Get("Authorization") != "" {
				t.Errorf("%s got the token", r.URL)
			}
			return false
		}
		s := h.start("")
		h.signIn(s, h.link(s, "read"))
		h.write(`{"mail":{"url":"https://other.test/mcp"}}`)
		h.fails(h.start(""), "read", "failed")
	})
}

func TestMisleadingMetadata(t *testing.T) {
	for metadata, want := range map[string]string{
		`{"resource":"https://other.test","authorization_servers":["https://login.test"]}`:  "another address",
		`{"resource":"https://mail.test/m","authorization_servers":["https://login.test"]}`: "another address",
		`{"resource":"https://mail.test","authorization_servers":["http://login.test"]}`:    "not https",
	} {
		atHome(t, "", func(t *testing.T, h *home) {
			h.Before = func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Scheme != "https" {
					t.Errorf("%s was fetched", r.URL)
				}
				if strings.Contains(r.URL.Path, "protected-resource") {
					w.WriteHeader(http.StatusOK)
					fmt.Fprint(w, metadata)
					return true
				}
				return false
			}
			h.fails(h.start(""), "read", want)
		})
	}
}

func TestIsCallback(t *testing.T) {
	for text, want := range map[string]bool{
		"http://localhost:41763/mcp/callback?code=a&state=b":              true,
		"it said\n<localhost:41763/mcp/callback?state=b&amp;code=a#_=_>.": true,
		"https://bot.test/x?error=access_denied&state=0123456789abcdefgh": true,
		"code=a&state=0123456789abcdefgh":                                 true,
		"read https://shop.test/tax?code=12&state=CA":                     false,
		"why does http://localhost/callback?code=a fail?":                 false,
	} {
		if got := new(Servers).IsCallback(text); got != want {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestSignInBeforeTheServerAsks(t *testing.T) {
	const preset = `,"oauth":{"clientId":"preset","clientSecret":"preset-secret","scopes":["read","send"]}`
	atHome(t, preset, func(t *testing.T, h *home) {
		h.Open, h.Preset = true, "preset-secret"
		s := h.start("")
		link, err := s.SignIn(t.Context(), "mail")
		if err != nil {
			t.Fatal(err)
		}
		h.signIn(s, link)
		h.works(s, "send")
	})
}

func TestSSEServerAsksForASignIn(t *testing.T) {
	atHome(t, `,"type":"sse"`, func(_ *testing.T, h *home) {
		h.Before = func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == "/mcp" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return r.URL.Path == "/mcp"
		}
		h.link(h.start(""), "read")
	})
}

// The agent asks for every unlocked tool at every step, whatever the chat is about.
func TestAnOldListSparesAServerThatIsDownOrSignedOut(t *testing.T) {
	for _, status := range []int{http.StatusBadGateway, http.StatusUnauthorized} {
		atHome(t, "", func(t *testing.T, h *home) {
			var failing atomic.Bool
			var refused atomic.Int32
			h.Open, h.Before = true, func(w http.ResponseWriter, r *http.Request) bool {
				if !failing.Load() || r.Method != http.MethodPost || r.URL.Path != "/mcp" {
					return false
				}
				refused.Add(1)
				w.WriteHeader(status)
				return true
			}
			s := h.start("")
			list := func() int32 {
				if _, _, err := h.propose(s, "read", "{}"); err != nil {
					t.Fatal(err)
				}
				return refused.Load()
			}
			list()
			failing.Store(true)
			time.Sleep(fresh + time.Minute)
			first := list()
			time.Sleep(10 * time.Minute)
			if second := list(); first == 0 || second != first {
				t.Errorf("with HTTP %d, %d requests became %d", status, first, second)
			}
			failing.Store(false)
			if _, err := h.call(s, "read", "{}"); err != nil {
				t.Errorf("a call must not wait for the pause: %v", err)
			}
		})
	}
}
