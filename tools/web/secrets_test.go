package web

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/approval/place"
	"github.com/sayso/sayso/internal/secret"
	"github.com/sayso/sayso/tools"
)

func TestNamedSecrets(t *testing.T) {
	const value = `made/up"Token+1`
	arrived := make(chan string, 2*maxRedirects)
	c := stand(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		arrived <- fmt.Sprint(r.URL.Path, " ", r.URL.Query().Get("k"), r.Header.Get("X-Key"), password, string(body))
		w.Header().Set("Location", "http://b.test/")
		w.WriteHeader(http.StatusFound)
		fmt.Fprint(w, r.RequestURI, r.Header.Get("X-Key"), r.Header.Get("Authorization"), string(body))
	})
	c.allowed = place.Hosts{"nas.lan"}
	c.secrets = []secret.Named{{Name: "TOKEN", Value: value, Hosts: []string{"nas.lan", "api.test"}},
		{Name: "LOCAL", Value: "onlyForCommands"}}
	propose := func(env tools.Env, args requestArgs) (tools.Proposal, error) {
		raw, _ := json.Marshal(args)
		return c.requestTool().Propose(t.Context(), env, raw)
	}

	for _, test := range []struct {
		args requestArgs
		want string
	}{
		{requestArgs{URL: "http://nas.lan/", Headers: []string{"X-Key: ${TOKEN}"}}, "/ " + value},
		{requestArgs{URL: "http://nas.lan/bot${TOKEN}?k=${TOKEN}"}, "/bot" + value + " " + value},
		{requestArgs{URL: "http://me:${TOKEN}@nas.lan/"}, "/ " + value},
		{requestArgs{URL: "http://nas.lan/", Method: "POST", Headers: []string{"Content-Type: application/json"},
			Body: `["${TOKEN}","${HOME}"]`}, `/ ["made/up\"Token+1","${HOME}"]`},
	} {
		p, err := propose(tools.Env{Secrets: secret.NewSet(value)}, test.args)
		if err != nil || p.Tier != approval.HighRisk || (approval.Gate{}).Always(p.Request) != nil ||
			fmt.Sprint(p.Reach.Secrets) != "[TOKEN]" || !strings.HasPrefix(p.Detail, "# Uses the secret TOKEN\n") ||
			!strings.Contains(p.Detail, test.args.URL) {
			t.Fatalf("%+v: card %+v, %v", test.args, p.Request, err)
		}
		result, err := p.Execute(t.Context(), p.Approved())
		if err != nil {
			t.Fatal(err)
		}
		if got := <-arrived; got != test.want || len(arrived) > 0 {
			t.Errorf("%+v: the server got %q, and %d requests more", test.args, got, len(arrived))
		}
		if strings.Contains(p.Detail+result.Text, "made") || !strings.Contains(result.Text, secret.Mark) {
			t.Errorf("%+v: the model got %q", test.args, result.Text)
		}
	}

	for _, test := range []struct {
		env       tools.Env
		url, want string
	}{
		{tools.Env{}, "https://api.test.b.test/${TOKEN}", "only to nas.lan and api.test"},
		{tools.Env{}, "https://api.test@b.test/${TOKEN}", "only to"},
		{tools.Env{}, "http://api.test/${TOKEN}", "use https://"},
		{tools.Env{}, "https://api.test/${LOCAL}", "LOCAL@api.test"},
		{tools.Env{Guest: true}, "https://api.test/${TOKEN}", "only an owner"},
	} {
		_, err := propose(test.env, requestArgs{URL: test.url})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v", test.url, err)
		}
	}

	_, _ = call(t, c.fetchTool(), fetchArgs{URL: "http://nas.lan/?k=${TOKEN}"})
	if got := <-arrived; got != "/ ${TOKEN}" {
		t.Errorf("web_fetch sent %q", got)
	}
}
