package directory_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/directory"
)

func withFile(t *testing.T, text string) env {
	t.Helper()
	path := filepath.Join(t.TempDir(), "providers.json")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return env{"SAYSO_PROVIDERS_CONFIG": path, "LAB_KEY": key, "AZURE_OPENAI_API_KEY": key}
}

func readFile(settings env) (*directory.Directory, error) {
	return directory.New(directory.Config{Getenv: settings.get, ProvidersFile: settings["SAYSO_PROVIDERS_CONFIG"]})
}

func TestANamedEndpoint(t *testing.T) {
	s := newStage(t, withFile(t, "\ufeff"+`{"providers": {
		// The one in the basement.
		"lab": {"base_url": "https://lab.test/v1/", "api_key": "${LAB_KEY}",
			"headers": {"x-team": "Token team-0123456789", "X-Title": "Family assistant"},
			"query": {"api-version": "2026-10-01", "sig": "signature-012345"},
			"models": {
				"big/m": {"context": 64000, "output": 4000, "vision": true, "reasoning": true,
					"cost": {"input": 1, "output": 3}},
				"small": {"context": 8000, "tools": false},
			}}}}`), nil)
	equal(t, s.Providers(t.Context()), []string{"lab"})
	models, err := s.Models(t.Context(), "lab")
	must(t, err)
	equal(t, models, []providers.Info{
		{Name: "lab/big/m", Window: 64000, Tools: true, Vision: true, Reasons: true, Listed: true,
			Price: &providers.Price{Input: 1, Output: 3, CacheRead: 1, CacheWrite: 1}},
		{Name: "lab/small", Window: 8000, Listed: true, Unpriced: true},
	})
	name, _ := s.Default(t.Context())
	r := s.send(name, ask("hi"))
	equal(t, r.URL.String(), "https://lab.test/v1/chat/completions?api-version=2026-10-01&sig=signature-012345")
	equal(t, r.Header.Get("Authorization")+", "+r.Header.Get("X-Team"), "Bearer "+key+", Token team-0123456789")
	equal(t, r.at("model")+r.at("reasoning_effort")+r.at("max_tokens"), `"big/m""medium"4000`)
	equal(t, len(s.requests("/models"))+len(s.requests("/api.json")), 0)
	equal(t, s.Secrets(), []string{key, "Token team-0123456789", "team-0123456789", "signature-012345"})
	contains(t, errorText(s.Check("lob/m")), "lab")

	s.chat = always(401, "team-0123456789 is unknown")
	_, _, err = s.try(name, ask("hi"))
	equal[error](t, err, &providers.Error{Kind: providers.Auth, Message: "[secret] is unknown", Setting: "LAB_KEY"})
}

func TestANamedEndpointSpeaksAnyProtocol(t *testing.T) {
	for api, path := range map[string]string{
		"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages", "ollama": "/api/chat",
	} {
		s := newStage(t, withFile(t, `{"providers":{"lab":{"base_url":"http://lab.test/v1","api":"`+api+`",
			"headers":{"api-key":"${LAB_KEY}"},"query":{"v":"1"}}}}`), nil)
		r := s.send("lab/m", history(cycle("a")...))
		equal(t, r.URL.String()+r.Header.Get("Api-Key")+r.Header.Get("Authorization"),
			"http://lab.test"+path+"?v=1"+key)
	}
}

func TestAServerIsAskedForItsWindow(t *testing.T) {
	const bare = `{"data":[{"id":"m"}]}`
	const loaded = `{"data":[{"id":"m","max_context_length":32768,"loaded_context_length":16384}]}`
	for want, routes := range map[int]map[string]string{
		40960:  {"/v1/models": `{"data":[{"id":"m","max_model_len":40960}]}`},
		16384:  {"/v1/models": bare, "/api/v0/models": loaded},
		8192:   {"/v1/models": bare, "/props": `{"default_generation_settings":{"n_ctx":8192}}`},
		128000: {"/v1/models": bare},
	} {
		settings := withFile(t,
			`{"providers":{"lab":{"base_url":"http://lab.lan/v1","models":{"m":{"reasoning":true}}}}}`)
		settings["OPENAI_BASE_URL"] = "http://lab.lan/v1"
		s := newStage(t, settings, everyModel)
		s.routes = map[string]handler{}
		for path, body := range routes {
			s.routes[path] = always(200, body)
		}
		for _, name := range []string{"lab/m", "openai/m"} {
			if _, info := s.open(name); info.Window != want || info.Reasons != (name == "lab/m") || info.Unpriced {
				t.Errorf("%v: got %+v", routes, info)
			}
		}
	}
}

func TestFaultsInTheProvidersFileAreNamed(t *testing.T) {
	const url = `"base_url":"http://lab.test/v1"`
	for entry, want := range map[string]string{
		`"lab":{}`:                   `"lab": "base_url" must be`,
		`"lab":{"baseUrl":"x"}`:      `line 1: unknown key "baseUrl"`,
		`"lab":{"base_url":"${NO}"}`: "set NO in the environment",
		`"lab":{"base_url":"http://lab.test/v1/chat/completions"}`: "without the path",
		`"openai":{` + url + `}`:                                   "built-in",
		`"a/b":{` + url + `}`:                                      "letters",
		`"lab":{` + url + `,"api":"soap"}`:                         "chat, responses",
		`"lab":{` + url + `,"api_key":"Bearer ` + key + `"}`:       "the key alone",
		`"lab":{` + url + `,"headers":{"a: b":"c"}}`:               `"headers" must be`,
		`"lab":{` + url + `,"models":["m"]}`:                       "line 1",
		`"lab":{` + url + `,"models":{"m":{"context":64}}}`:        `"m": "context" must be`,
		`"lab":{` + url + `,"models":{"m":{"efforts":["huge"]}}}`:  "low, medium",
		`"lab":{` + url + `,"models":{"m":{"cost":{"input":1}}}}`:  `"output"`,
		`"lab":{` + url + `,"models":{"m":{"cost":{"cached":1}}}}`: `unknown key "cached"`,
	} {
		_, err := readFile(withFile(t, `{"providers":{`+entry+`}}`))
		contains(t, errorText(err), "SAYSO_PROVIDERS_CONFIG", "providers.json", want)
		lacks(t, errorText(err), key)
	}
	d, err := readFile(withFile(t, `{"providers":{"bad":{},"good":{`+url+`}}}`))
	contains(t, errorText(err), `"bad"`)
	must(t, d.Check("good/m"))
	_, err = readFile(withFile(t, `{"$schema":"x","providers":{}}`))
	must(t, err)
	_, err = readFile(env{"SAYSO_PROVIDERS_CONFIG": filepath.Join(t.TempDir(), "absent.json")})
	must(t, err)
}

func TestTheDocumentedFilesAreSound(t *testing.T) {
	docs, err := os.ReadFile("../../docs/providers.md")
	must(t, err)
	page := strings.ReplaceAll(string(docs), "\r", "")
	examples := regexp.MustCompile("(?s)```jsonc\n(.*?)```").FindAllStringSubmatch(page, -1)
	if len(examples) == 0 {
		t.Error("docs/providers.md has no example")
	}
	for _, example := range examples {
		_, err := readFile(withFile(t, example[1]))
		must(t, err)
	}
}
