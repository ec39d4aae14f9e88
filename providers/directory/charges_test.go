package directory_test

import "testing"

func TestOnlyTheUsersOwnModelsAreFree(t *testing.T) {
	endpoint := func(address string) env {
		return withFile(t, `{"providers":{"lab":{"base_url":"`+address+`","api_key":"k"}}}`)
	}
	for _, c := range []struct {
		settings env
		model    string
		local    bool
	}{
		{endpoint("http://127.0.0.1:1234/v1"), "lab/m", true},
		{endpoint("http://[::1]/v1"), "lab/m", true},
		{endpoint("http://192.168.1.5/v1"), "lab/m", true},
		{endpoint("http://100.100.1.1/v1"), "lab/m", true},
		{endpoint("http://gpu-box:8000/v1"), "lab/m", true},
		{endpoint("http://host.docker.internal/v1"), "lab/m", true},
		{endpoint("https://my.azure.test/v1"), "lab/m", false},
		{endpoint("https://192.168.1.5.far.test/v1"), "lab/m", false},
		{endpoint("https://203.0.113.7/v1"), "lab/m", false},
		{env{"OPENAI_BASE_URL": "http://localhost/v1"}, "openai/m", true},
		{env{"OPENAI_BASE_URL": "http://localhost/v1", "OPENAI_API_KEY": key}, "openai/m", false},
		{env{"OPENAI_BASE_URL": "http://localhost/v1", "OPENAI_API_KEY": key}, "openai/vllm", true},
		{env{}, "ollama/m", true},
		{env{}, "ollama/gpt-oss:120b-cloud", false},
		{env{"OLLAMA_HOST": "my.server.test"}, "ollama/m", true},
		{env{"OLLAMA_HOST": "ollama.com", "OLLAMA_API_KEY": key}, "ollama/m", false},
	} {
		s := newStage(t, c.settings, always(200, `{}`))
		s.routes = map[string]handler{
			"/v1/models": always(200, `{"data":[{"id":"m"},{"id":"vllm","max_model_len":40960}]}`),
			"/api/show":  always(200, `{"capabilities":["completion"]}`),
		}
		if _, info := s.open(c.model); info.Local() != c.local {
			t.Errorf("%s with %v: got %+v", c.model, c.settings, info)
		}
	}
	s := newStage(t, env{}, nil)
	s.routes["/api/show"] = always(200, `{"capabilities":["completion"],"remote_host":"https://ollama.com:443"}`)
	_, renamed := s.open("ollama/mine")
	equal(t, renamed.Unpriced, true)
}
