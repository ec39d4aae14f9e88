package web

import (
	"archive/zip"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/tools"
)

// stand returns a client all of whose connections end at one loopback server.
// Names that start with "inner" resolve to loopback, "unknown" to nothing, the rest to a public address.
func stand(t *testing.T, handler http.HandlerFunc) *client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &client{
		downloads: make(chan struct{}, maxDownloads),
		lookup: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			addrs := []netip.Addr{netip.MustParseAddr("11.1.1.1")}
			if strings.HasPrefix(host, "inner") {
				addrs = append(addrs, netip.MustParseAddr("127.0.0.1"))
			} else if strings.HasPrefix(host, "unknown") {
				return nil, errors.New("no such host")
			}
			return addrs, nil
		},
		dial: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("tcp", server.Listener.Addr().String())
		},
	}
}

func call[A any](t *testing.T, tool tools.Tool, args A) (string, error) {
	t.Helper()
	raw, _ := json.Marshal(args)
	p, err := tool.Propose(t.Context(), tools.Env{}, raw)
	if err != nil {
		return "", err
	}
	result, err := p.Execute(t.Context(), p.Approved())
	if err == nil && !result.Outside {
		t.Error("the result is not marked as outside content")
	}
	return result.Text, err
}

func TestTools(t *testing.T) {
	if n := len(Tools(Config{})); n != 2 {
		t.Errorf("%d tools without a search service", n)
	}
	for _, tool := range Tools(Config{BraveKey: "k"}) {
		size := len(tool.Name) + len(tool.Description) + len(tool.Schema) + 80
		eager := tool.Name != "http_request"
		if tool.Deferred == eager || (tool.Audience == tools.Everyone) != eager || eager && size > 380 {
			t.Errorf("%+v, %d bytes", tool.Spec, size)
		}
	}
}

func TestPrivateServerNeedsTheSetting(t *testing.T) {
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "hit ", hits.Add(1))
	}))
	defer server.Close()
	_, err := call(t, Tools(Config{})[0], fetchArgs{URL: server.URL})
	if err == nil || !strings.Contains(err.Error(), "SAYSO_WEB_ALLOWED_HOSTS") {
		t.Errorf("got %v", err)
	}
	allowing := Tools(Config{AllowedHosts: []string{"127.0.0.1"}})[0]
	if got, err := call(t, allowing, fetchArgs{URL: server.URL}); got != "hit 1" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAddressesAreCheckedAtEveryHop(t *testing.T) {
	for _, proxied := range []bool{false, true} {
		c := stand(t, func(w http.ResponseWriter, r *http.Request) {
			switch to := r.FormValue("to"); {
			case to != "":
				http.Redirect(w, r, to, http.StatusFound)
			case r.URL.Path == "/loop":
				http.Redirect(w, r, "/loop", http.StatusFound)
			case r.URL.Path == "/private":
				t.Errorf("reached %s", r.Host)
			default:
				fmt.Fprint(w, "page of ", r.Host, r.Referer())
			}
		})
		c.allowed = place.Hosts{"inner-ok.test"}
		dial, dialled := c.dial, make(chan string, 100)
		c.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			dialled <- address
			return dial(ctx, network, address)
		}
		first, unknown := "11.1.1.1:80", "no such host"
		if proxied {
			c.proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: "127.0.0.1:3128"})
			first, unknown = "127.0.0.1:3128", "page of unknown.test"
		}
		if _, err := call(t, c.fetchTool(), fetchArgs{URL: "http://a.test/"}); err != nil || <-dialled != first {
			t.Errorf("did not dial %s: %v", first, err)
		}
		for target, want := range map[string]string{
			"http://a.test/?to=http://b.test/":                   "Redirected to http://b.test/\npage of b.test<nil>",
			"http://inner-ok.test/":                              "page of inner-ok.test",
			"http://unknown.test/":                               unknown,
			"http://inner.test/private":                          "private address",
			"http://a.test/?to=http://inner.test/private":        "private address",
			"http://a.test/?to=http://127.0.0.1/private":         "private address",
			"http://inner-ok.test/?to=http://inner.test/private": "private address",
			"http://a.test/?to=ftp://b.test/private":             "must start with http",
			"http://a.test/loop":                                 "10 redirects",
		} {
			got, err := call(t, c.fetchTool(), fetchArgs{URL: target})
			if !strings.Contains(got+fmt.Sprint(err), want) {
				t.Errorf("proxied %v, %s: %q, %v", proxied, target, got, err)
			}
		}
	}
}

func TestTiers(t *testing.T) {
	c := &client{allowed: place.Hosts{"ok.test"}}
	const free, grantable, card = "free", "card [host a.test]", "card []"
	for _, test := range []struct {
		tool      tools.Tool
		exposed   bool
		arguments string
		want      string
	}{
		{c.fetchTool(), false, `{"url":"https://a.test/?q=1"}`, free},
		{c.fetchTool(), true, `{"url":"https://a.test/page"}`, free},
		{c.fetchTool(), true, `{"url":"https://A.test:444/page?q=1"}`, grantable},
		{c.fetchTool(), true, `{"url":"https://ok.test@a.test/"}`, grantable},
		{c.fetchTool(), true, `{"url":"https://ok.test/?q=1"}`, free},
		{c.requestTool(), true, `{"url":"https://a.test/page","method":"head"}`, free},
		{c.requestTool(), true, `{"url":"https://a.test/other"}`, grantable},
		{c.requestTool(), false, `{"url":"https://a.test/page","headers":["A: b"]}`, free},
		{c.requestTool(), true, `{"url":"https://a.test/page","headers":["A: b"]}`, grantable},
		{c.requestTool(), false, `{"url":"https://a.test/page","body":"x"}`, card},
		{c.requestTool(), false, `{"url":"https://a.test/page","headers":["X-HTTP-Method-Override: DELETE"]}`, card},
		{c.requestTool(), false, `{"url":"https://ok.test/","method":"POST"}`, card},
	} {
		p, err := test.tool.Propose(t.Context(), tools.Env{Exposed: test.exposed}, []byte(test.arguments))
		if err != nil {
			t.Fatal(err)
		}
		// The agent fills these in before it turns to the gate.
		p.Tier = cmp.Or(p.Tier, test.tool.Tier)
		if at := &p.Reach.Places[0]; c.allowed.Match(at.URL()) {
			at.Origin = place.SetUp
		} else if at.In("see https://a.test/page.") {
			at.Origin = place.Named
		}
		got, gate := free, approval.Gate{Policy: approval.ReadOnly, Exposed: test.exposed}
		if gate.Judge(p.Request).Rule == approval.NoRule {
			var offered []string
			for _, grant := range gate.Always(p.Request) {
				offered = append(offered, string(grant.Scope), grant.Name)
			}
			got = fmt.Sprint("card ", offered)
		}
		if got != test.want {
			t.Errorf("%s %s: got %s, want %s", test.tool.Name, test.arguments, got, test.want)
		}
	}
}

func TestRequest(t *testing.T) {
	tool := stand(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", "http://b.test/")
		w.WriteHeader(http.StatusTemporaryRedirect)
		fmt.Fprintf(w, "%s %s %s %s", r.Method, r.Host, r.Header.Get("X-Key"), body)
	}).requestTool()
	args := requestArgs{URL: "http://a.test/x", Method: "post", Headers: []string{"x-key: k"}, Body: "<b>"}
	raw, _ := json.Marshal(args)
	p, _ := tool.Propose(t.Context(), tools.Env{}, raw)
	if p.Tier != approval.HighRisk || p.Detail != "POST http://a.test/x\nX-Key: k\n\n<b>" {
		t.Errorf("card: %+v", p.Request)
	}
	got, err := call(t, tool, args)
	if !strings.HasPrefix(got, "HTTP 307") || !strings.Contains(got, "Location: http://b.test/\n") ||
		!strings.HasSuffix(got, "\n\nPOST a.test k <b>") {
		t.Errorf("got %q, %v", got, err)
	}
	for _, bad := range []requestArgs{
		{Method: "CONNECT"},
		{Headers: []string{"Host: b.test"}},
		{Headers: []string{"A: b\r\nC: d"}},
		{Headers: []string{"plain"}},
	} {
		bad.URL = args.URL
		if _, err := call(t, tool, bad); err == nil {
			t.Errorf("accepted %+v", bad)
		}
	}
}

func TestContent(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html; charset=Shift_JIS", "<p>\x93\xfa\x96\x7b", "日本"},
		{"text/html", "<meta charset=windows-1251><p>\xc4\xe0", "Да"},
		{"text/html", padding + "<meta charset='koi8-r'><p>\xe4\xc1", "Да"},
		{"text/html", padding + "<p>café", "café"},
		{"text/plain", "caf\xe9",
			"caf\uFFFD\n[No encoding was declared, and none could be told, so \uFFFD stands for what is not UTF-8.]"},
		{"text/plain", "de la tarte et un caf\xe9 <b>",
			"de la tarte et un café <b>\n[No encoding was declared, so Windows-1252 was assumed.]"},
		{"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		{"application/json", "{\n  \"a\": \"é  e\"\n}", `{"a":"é  e"}`},
		{"application/rss+xml", "<?xml version='1.0' encoding='koi8-r'?>\xe4\xc1",
			"<?xml version='1.0' encoding='koi8-r'?>Да"},
		{"text/plain; charset=nonsense", "café", "café"},
		{"application/gzip", "\x1f\x8b\x08\x00",
			"[The content was not read: it is binary, not text (application/x-gzip, 4 B); " +
				"unpack it with a command, or ask for a zip.]"},
		{"text/html", `<body style="visibility:hidden"><p>text`, "text"},
		{"text/html", "<script>app()</script>", "(no text)"},
	} {
		tool := stand(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			fmt.Fprint(w, c.body)
		}).fetchTool()
		if got, err := call(t, tool, fetchArgs{URL: "http://a.test"}); got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.contentType, got, err, c.want)
		}
	}
}

func TestURLsAsPeopleWriteThem(t *testing.T) {
	tool := stand(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			w.Header().Set("Location", "/?q=a b")
			w.WriteHeader(http.StatusFound)
		}
		fmt.Fprint(w, r.Host, r.RequestURI)
	}).fetchTool()
	for target, want := range map[string]string{
		`http://a.test/a b?q="é b"&r=%20`: "a.test/a%20b?q=%22%C3%A9%20b%22&r=%20",
		"http://Bücher.test:81/":          "xn--bcher-kva.test:81/",
		"http://a.test/moved":             "Redirected to http://a.test/?q=a%20b\na.test/?q=a%20b",
	} {
		if got, err := call(t, tool, fetchArgs{URL: target}); got != want {
			t.Errorf("%s: %q, %v", target, got, err)
		}
	}
}

func TestEndlessBodyIsCut(t *testing.T) {
	tool := stand(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", "gzip")
		zipped, _ := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(zipped, strings.Repeat("日", 1000))
		}
	}).fetchTool()
	got, err := call(t, tool, fetchArgs{URL: "http://a.test"})
	if len(got) > 257<<10 || !strings.HasSuffix(got, "日\n[This is cut at the limit of 256 KB.]") {
		t.Errorf("%d bytes, %v", len(got), err)
	}
}

func TestSilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &client{allowed: place.Hosts{"a.test"}, dial: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go io.Copy(io.Discard, far) //nolint:errcheck // ends when the client hangs up
			return near, nil
		}}
		_, err := call(t, c.fetchTool(), fetchArgs{URL: "http://a.test"})
		if err == nil || !strings.Contains(err.Error(), "within 30s") {
			t.Errorf("got %v", err)
		}
	})
}

func TestSearch(t *testing.T) {
	const found = `[{"title":"A &amp; B","url":"https://a.test/x_(y)","%s":"the <strong>best</strong>\n one"}]`
	for _, c := range []struct {
		config          Config
		request, answer string
	}{
		{Config{BraveKey: "key"}, "GET /res/v1/web/search?count=8&q=a+%26+b key",
			`{"web":{"results":` + fmt.Sprintf(found, "description") + `}}`},
		{Config{TavilyKey: "key"}, `POST /search Bearer key{"max_results":8,"query":"a \u0026 b"}`,
			`{"results":` + fmt.Sprintf(found, "content") + `}`},
		{Config{SearxngURL: "http://inner:8080"}, "GET /search?format=json&q=a+%26+b ",
			`{"results":` + fmt.Sprintf(found, "content") + `}`},
		{Config{SearxngURL: "http://inner/sub/search/"}, "GET /sub/search?format=json&q=a+%26+b ",
			`{"results":` + fmt.Sprintf(found, "content") + `}`},
	} {
		s, _ := chooseService(c.config)
		s.endpoint = strings.Replace(s.endpoint, "https:", "http:", 1)
		tool := stand(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			credentials := r.Header.Get("X-Subscription-Token") + r.Header.Get("Authorization")
			if fmt.Sprintf("%s %s %s%s", r.Method, r.URL, credentials, body) != c.request {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprint(w, c.answer)
		}).searchTool(s)
		if got, err := call(t, tool, searchArgs{"a & b"}); got != "A & B\nhttps://a.test/x_%28y%29\nthe best one" {
			t.Errorf("%s: %q, %v", s.name, got, err)
		}
		if _, err := call(t, tool, searchArgs{"refused"}); err == nil || !strings.Contains(err.Error(), s.check) {
			t.Errorf("%s: %v", s.name, err)
		}
	}
}

func TestLargeLinkedDocumentIsReadWhole(t *testing.T) {
	c := stand(t, func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		padding, _ := archive.CreateHeader(&zip.FileHeader{Name: "padding"})
		_, _ = padding.Write(make([]byte, largestBody))
		notes, _ := archive.Create("my notes.txt")
		fmt.Fprint(notes, "one\ntwo")
		_ = archive.Close()
	})
	for args, want := range map[fetchArgs]string{
		{URL: "http://a.test/a.zip"}: "my notes.txt (7 B)\n" +
			"[To open a file named above, read http://a.test/a.zip#NAME]",
		{URL: "http://a.test/a.zip#my notes.txt", Offset: 2}: "two\n[Lines 2-2 of 2.]",
	} {
		if got, err := call(t, c.fetchTool(), args); !strings.HasSuffix(got, want) || len(c.downloads) > 0 {
			t.Errorf("%+v: %q, %v", args, got, err)
		}
	}
}

func TestArticleLeadsToTheWholePage(t *testing.T) {
	tool := stand(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><nav>", strings.Repeat("Menu ", 99), `</nav><p><a href="/a (1)">link</a>`,
			strings.Repeat(" Some words, and more.", 50))
	}).fetchTool()
	got, _ := call(t, tool, fetchArgs{URL: "http://a.test/#intro"})
	link := place.Place{Kind: place.URL, Name: "http://a.test/a%20%281%29"}
	if strings.Contains(got, "Menu") || !strings.Contains(got, "#whole-page") || !link.In(got) {
		t.Errorf("got %q", got)
	}
	if got, _ = call(t, tool, fetchArgs{URL: "http://a.test/#whole-page"}); !strings.HasPrefix(got, "Menu") {
		t.Errorf("got %q", got)
	}
}
