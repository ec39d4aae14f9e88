package directory_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/directory"
	"github.com/sayso/sayso/providers/internal/table"
)

func TestBadSettingsAreReportedTogether(t *testing.T) {
	bad := env{"OPENAI_API": "both", "GROQ_BASE_URL": key, "XAI_API_KEY": "Bearer " + key,
		"OLLAMA_HOST": "ftp://x", "OLLAMA_CONTEXT_LENGTH": "32k"}
	_, err := directory.New(directory.Config{Getenv: bad.get})
	for name := range bad {
		contains(t, errorText(err), name+" must be")
	}
	lacks(t, errorText(err), key)
}

func TestSettingsAreAllDocumented(t *testing.T) {
	var words []string
	getenv := func(name string) string { words = append(words, name); return "" }
	_, err := directory.New(directory.Config{Getenv: getenv})
	must(t, err)
	docs, err := os.ReadFile("../../docs/providers.md")
	must(t, err)
	for _, p := range table.Rows() {
		words = append(words, p.Name, p.URL, p.Default, p.Transcriber)
	}
	for _, word := range words {
		// The page gives the rule that derives one name from the other.
		word = strings.Replace(word, "_BASE_URL", "_API_KEY", 1)
		if word != "" && !strings.Contains(string(docs), "`"+word+"`") {
			t.Errorf("docs/providers.md lacks %s", word)
		}
	}
}

func TestAddresses(t *testing.T) {
	for _, c := range []struct{ variable, value, model, want string }{
		{"OLLAMA_HOST", "0.0.0.0", "ollama/m", "http://127.0.0.1:11434/api/chat"},
		{"OLLAMA_HOST", ":9000", "ollama/m", "http://127.0.0.1:9000/api/chat"},
		{"OLLAMA_BASE_URL", "https://box.test/ai/v1/", "ollama/m", "https://box.test/ai/api/chat"},
		{"ANTHROPIC_BASE_URL", "https://box.test/anthropic", "anthropic/m", "https://box.test/anthropic/v1/messages"},
		{"LLAMACPP_BASE_URL", "http://box.test:81", "llamacpp/m", "http://box.test:81/v1/chat/completions"},
		{"ZHIPUAI_BASE_URL", " https://box.test/v4/ ", "zhipuai/m", "https://box.test/v4/chat/completions"},
	} {
		equal(t, newStage(t, env{c.variable: c.value}, everyModel).send(c.model, ask("hi")).URL.String(), c.want)
	}
	chat := newStage(t, env{"OPENAI_API_KEY": key, "OPENAI_API": "chat"}, nil)
	equal(t, chat.send("openai/m", ask("hi")).URL.Path, "/v1/chat/completions")
	responses := newStage(t, env{"OPENAI_BASE_URL": "http://box.test", "OPENAI_API": "responses"}, nil)
	equal(t, responses.send("openai/m", ask("hi")).URL.Path, "/responses")
}

func TestWhatIsSetUp(t *testing.T) {
	s := newStage(t, env{"GOOGLE_API_KEY": key, "GOOGLE_GENERATIVE_AI_API_KEY": "another-key"}, nil)
	equal(t, s.Secrets(), []string{key, "another-key"})
	must(t, s.Check("google/a/b"))
	must(t, s.Check("ollama/qwen3:8b"))
	for name, want := range map[string]string{
		"gpt-5": "provider/model", "google/": "provider/model",
		"gogle/m": "anthropic, openai", "groq/m": "set GROQ_API_KEY",
	} {
		contains(t, errorText(s.Check(name)), want)
	}
	name, _ := s.Default(t.Context())
	equal(t, name, "google/gemini-3.8-flash")
	equal(t, len(s.seen), len(s.requests("/api.json")))

	llama := s.routes["/props"]
	s.routes["/props"] = always(200, `{"some":"other program"}`)
	equal(t, s.Providers(t.Context()), []string{"google"})
	s.routes["/api/version"] = always(200, `{"version":"0.24.0"}`)
	s.routes["/props"] = func(r *sent) *http.Response {
		if r.URL.Port() != "9931" {
			return nil
		}
		return llama(r)
	}
	equal(t, s.Providers(t.Context()), []string{"google", "ollama"})
	equal(t, s.send("llamacpp/m", ask("hi")).URL.Port(), "9931")
}

func TestDefaultWithoutKeys(t *testing.T) {
	s := newStage(t, env{}, nil)
	_, err := s.Default(t.Context())
	equal(t, strings.Count(errorText(err), "\n"), 2)
	contains(t, errorText(err), "OPENAI_API_KEY", "Ollama", "SAYSO_MODEL")

	s.routes["/api/tags"] = always(200, `{"models":[{"name":"small","size":1,"modified_at":"2026-05-01T00:00:00Z"},
		{"name":"big","size":5},
		{"name":"toolless","size":9,"modified_at":"2026-01-01T00:00:00Z"},{"name":"vectors","size":99}]}`)
	s.routes["/api/show"] = func(r *sent) *http.Response {
		switch r.at("model") {
		case `"toolless"`:
			return respond(200, `{"capabilities":["completion"],"parameters":"stop x\nnum_ctx   8192"}`)
		case `"vectors"`:
			return respond(200, `{"capabilities":["embedding"]}`)
		}
		return respond(200, `{"capabilities":["completion","tools"],
			"model_info":{"general.architecture":"a","a.context_length":4096}}`)
	}
	name, _ := s.Default(t.Context())
	equal(t, name, "ollama/big")
	models, _ := s.Models(t.Context(), "ollama")
	equal(t, models, []providers.Info{{Name: "ollama/small", Window: 4096, Tools: true, Listed: true},
		{Name: "ollama/toolless", Window: 8192, Listed: true},
		{Name: "ollama/big", Window: 4096, Tools: true, Listed: true}})
	s.start()
	equal(t, len(s.requests("/api.json")), 0)

	s = newStage(t, env{"OPENAI_BASE_URL": "http://box.test/v1"}, nil)
	s.routes["/models"] = always(200, `{"data":[{"id":"nomic-embed"},{"id":"qwen"}]}`)
	name, _ = s.Default(t.Context())
	equal(t, name, "openai/qwen")
}

// On the real clock, a busy machine could take longer to parse the catalog than callers wait.
func TestModelsOfTheRealCatalog(t *testing.T) { synctest.Test(t, modelsOfTheRealCatalog) }

func modelsOfTheRealCatalog(t *testing.T) {
	s := newStage(t, keyed(), always(200, shared(t, "models-dev.json")))
	s.start()
	for _, provider := range []string{"openai", "groq"} {
		models, err := s.Models(t.Context(), provider)
		must(t, err)
		for _, m := range models {
			lacks(t, m.Name, "embedding", "image", "whisper", "orpheus")
			equal(t, m.Tools && m.Name == "openai/gpt-3.5-turbo", false)
		}
		if provider == "openai" {
			equal(t, models[0].Name, "openai/gpt-5.5")
		}
	}
}

func TestAModelThatTheCatalogLacks(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	s.routes["/models"] = always(200, `{"data":[
		{"id":"a/new","context_length":50000,"supported_parameters":["tools","reasoning"],
			"architecture":{"input_modalities":["image"]},"pricing":{"prompt":"0.000002","completion":"0.000004"}},
		{"id":"a/auto","supported_parameters":[],"pricing":{"prompt":"-1","completion":"-1"}},
		{"id":"claude-opus-6","max_input_tokens":900000,"capabilities":{"thinking":{"supported":true}}}]}`)
	for _, want := range []providers.Info{
		{Name: "openrouter/a/new", Window: 50000, Tools: true, Vision: true, Reasons: true, Listed: true,
			Price: &providers.Price{Input: 2, Output: 4, CacheRead: 2, CacheWrite: 2}},
		{Name: "openrouter/a/auto", Window: 128000, Listed: true, Unpriced: true},
		{Name: "anthropic/claude-opus-6", Window: 900000, Tools: true, Vision: true, Reasons: true, Listed: true,
			Unpriced: true, CacheLife: 5 * time.Minute},
		{Name: "groq/unheard-of", Window: 128000, Tools: true, Unpriced: true, CacheLife: 2 * time.Hour},
	} {
		_, info := s.open(want.Name)
		equal(t, info, want)
	}
	s.routes["/models"] = always(200, `[{"id":"new","context_length":7000,"pricing":{"input":0.3,"output":1}}]`)
	_, info := s.open("togetherai/new")
	equal(t, info, providers.Info{Name: "togetherai/new", Window: 7000, Tools: true, Listed: true, Unpriced: true})
}

func TestOnlyVercelsTagsSayWhatAModelCanDo(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	s.routes["/models"] = always(200, `{"data":[{"id":"llama","tags":[],"meta":{"n_ctx":8192}},
		{"id":"a/b","type":"language","tags":["vision"]}]}`)
	for _, want := range []providers.Info{
		{Name: "openai/llama", Window: 8192, Tools: true, Listed: true, Unpriced: true, CacheLife: time.Hour},
		{Name: "vercel/a/b", Window: 128000, Vision: true, Listed: true, Unpriced: true},
	} {
		_, info := s.open(want.Name)
		equal(t, info, want)
	}
}

func TestAnthropicsListingSaysHowAModelThinks(t *testing.T) {
	s := newStage(t, keyed(), everyModel)
	s.routes["/models"] = always(200, `{"data":[
		{"id":"claude-old","capabilities":{"thinking":{"supported":true,
			"types":{"enabled":{"supported":true},"adaptive":{"supported":false}}}}},
		{"id":"claude-new","capabilities":{"thinking":{"supported":true,
			"types":{"enabled":{"supported":true},"adaptive":{"supported":true}}}}}]}`)
	equal(t, s.send("anthropic/claude-old", ask("hi")).at("thinking.type"), `"enabled"`)
	equal(t, s.send("anthropic/claude-new", ask("hi")).at("thinking.type"), `"adaptive"`)
}

func TestSlowSourcesDelayOneReplyByUnderTwoSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, keyed(), func(r *sent) *http.Response { time.Sleep(time.Minute); return everyModel(r) })
		s.routes["/models"] = hang
		began := time.Now()
		for range 3 {
			_, info := s.open("openai/m")
			equal(t, info.Listed, false)
		}
		equal(t, time.Since(began), 1900*time.Millisecond)
		time.Sleep(time.Minute)
		_, info := s.open("openai/m")
		equal(t, info.Reasons, true)
	})
}

func TestAThousandCallersShareOneLookup(t *testing.T) {
	for name, path := range map[string]string{"ollama/m": "/api/show", "openai/new": "/models"} {
		synctest.Test(t, func(t *testing.T) {
			s := newStage(t, keyed(), everyModel)
			s.routes[path] = func(*sent) *http.Response { time.Sleep(time.Second); return respond(200, `{}`) }
			var callers sync.WaitGroup
			for range 1000 {
				callers.Go(func() { s.open(name) })
			}
			callers.Wait()
			s.open(name)
			equal(t, len(s.requests(path)), 1)
		})
	}
}

func TestALookupOutlivesTheCallerThatBeganIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, env{}, nil)
		show := s.routes["/api/show"]
		s.routes["/api/show"] = func(r *sent) *http.Response {
			if len(s.requests("/api/show")) == 1 {
				return hang(r)
			}
			return show(r)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() { _, _, err := s.Open(ctx, "ollama/m"); equal(t, err, context.DeadlineExceeded) }()
		synctest.Wait()
		s.open("ollama/m")
	})
}

func TestProbe(t *testing.T) {
	s := newStage(t, keyed(), nil)
	s.routes["/models"] = always(200, `{"data":[{"id":"m"},{"id":"models/g"}]}`)
	for _, name := range []string{"openai/m", "google/g", "ollama/m", "llamacpp/m"} {
		must(t, s.Probe(t.Context(), name))
	}
	equal(t, len(s.requests("")), 0)
	must(t, s.Probe(t.Context(), "anthropic/alias"))
	equal(t, s.last().at("max_tokens"), "16")
	for status, want := range map[int]string{
		401: "OPENROUTER_API_KEY", 402: "OPENROUTER_API_KEY", 404: "SAYSO_MODEL", 503: "OPENROUTER_BASE_URL",
	} {
		s.chat = always(status, "no")
		contains(t, errorText(s.Probe(t.Context(), "openrouter/m")), want)
	}
	s.routes["/api/show"] = func(*sent) *http.Response { return nil }
	contains(t, errorText(s.Probe(t.Context(), "ollama/m")), "OLLAMA_HOST")
	_, _, err := s.Open(t.Context(), "ollama/m")
	equal(t, providers.KindOf(err), providers.Overload)
}

func TestRecordingsGoToTheChatsProviderOrTheOneNamed(t *testing.T) {
	s := newStage(t, env{"ANTHROPIC_API_KEY": key, "OPENAI_API_KEY": key, "GROQ_API_KEY": key,
		"LLAMACPP_BASE_URL": "http://whisper.test"}, nil)
	s.routes["/audio/transcriptions"] = always(200, `{"text":" hello\n"}`)
	for named, want := range map[string][]string{
		"": {"api.groq.com", "whisper-large-v3-turbo"}, "llamacpp/base.en": {"whisper.test/v1/audio", "base.en"},
	} {
		model, err := s.Transcriber(t.Context(), named, "groq/m")
		must(t, err)
		equal(t, model.Unpriced, named == "")
		text, err := s.Transcribe(t.Context(), model.Name, "voice.oga", strings.NewReader("SOUND"), 5)
		must(t, err)
		equal(t, text, "hello")
		r := s.seen[len(s.seen)-1]
		contains(t, r.URL.String()+r.body, append(want, "SOUND", `filename="audio.ogg"`)...)
	}
	_, err := s.Transcribe(t.Context(), "groq/m", "a.mp3", nil, 25<<20+1)
	contains(t, errorText(err), "25 MB")
	for _, model := range []string{"anthropic/m", "ollama/m"} {
		_, err = s.Transcriber(t.Context(), "", model)
		contains(t, errorText(err), "SAYSO_TRANSCRIBE_MODEL")
	}
	for _, model := range []string{"anthropic/m", "mistral/m"} {
		_, err = s.Transcribe(t.Context(), model, "a.ogg", strings.NewReader("x"), 1)
		contains(t, errorText(err), "SAYSO_TRANSCRIBE_MODEL")
	}
}

func TestARecordingIsSentAsItIsRead(t *testing.T) {
	const size = 8 << 20
	begun := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, `{"data":[{"id":"qwen"},{"id":"faster-whisper-small"}]}`)
			return
		}
		close(begun)
		_, file, err := r.FormFile("file")
		if err != nil || r.ContentLength < size {
			t.Errorf("a form of %d bytes: %v", r.ContentLength, err)
			return
		}
		_, _ = fmt.Fprintf(w, `{"text":"%s %d"}`, r.FormValue("model"), file.Size)
	}))
	defer server.Close()
	audio, w := io.Pipe()
	go func() {
		_, _ = w.Write(make([]byte, size/2))
		<-begun // the rest comes only once the server has the start
		_, _ = w.Write(make([]byte, size/2))
	}()
	d := realDirectory(t, env{"OPENAI_API_KEY": key, "OPENAI_BASE_URL": server.URL})
	model, err := d.Transcriber(t.Context(), "", "openai/qwen")
	must(t, err)
	text, err := d.Transcribe(t.Context(), model.Name, "a.ogg", audio, size)
	must(t, err)
	equal(t, text, fmt.Sprint("faster-whisper-small ", size))
}
