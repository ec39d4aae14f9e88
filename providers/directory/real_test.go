package directory_test

import (
	"strings"
	"testing"

	"github.com/sayso/sayso/providers"
	"github.com/sayso/sayso/providers/directory"
	"github.com/sayso/sayso/providers/directory/localtest"
)

func TestRealOllama(t *testing.T) {
	d := realDirectory(t, env{"OLLAMA_HOST": localtest.Ollama(t), "OLLAMA_CONTEXT_LENGTH": "4096"})
	if name, err := d.Default(t.Context()); name != localtest.Plain && name != localtest.Thinker {
		t.Errorf("the default is %q, %v", name, err)
	}
	if models, err := d.Models(t.Context(), "ollama"); len(models) != 3 {
		t.Errorf("models: %+v, %v", models, err)
	}
	history := cycle("call_1")
	for _, want := range []providers.Info{
		{Name: localtest.Thinker, Tools: true, Reasons: true}, {Name: localtest.Plain, Tools: true},
		{Name: localtest.Toolless},
	} {
		want.Window, want.Listed = 4096, true
		history = converse(t, d, want, history)
	}
	contains(t, errorText(d.Probe(t.Context(), "ollama/absent")), "ollama pull absent")
}

func TestRealLlamaCpp(t *testing.T) {
	address := localtest.LlamaCpp(t)
	d := realDirectory(t, env{"LLAMACPP_BASE_URL": address, "OPENAI_BASE_URL": address})
	want := providers.Info{Name: localtest.Llama, Window: localtest.LlamaWindow,
		Tools: true, Reasons: true, Listed: true}
	if models, err := d.Models(t.Context(), "llamacpp"); len(models) != 1 || models[0] != want {
		t.Errorf("models: %+v, %v", models, err)
	}
	converse(t, d, want, cycle("call_1"))
	tiny := providers.Info{Name: "openai/tiny", Window: localtest.LlamaWindow, Tools: true, Listed: true}
	converse(t, d, tiny, cycle("call_1"))
}

func realDirectory(t *testing.T, settings env) *directory.Directory {
	d, err := directory.New(directory.Config{Getenv: settings.get, Offline: true})
	must(t, err)
	return d
}

// converse goes on with a history at every level of reasoning, and then overfills the window.
func converse(
	t *testing.T, d *directory.Directory, want providers.Info, history []providers.Message,
) []providers.Message {
	t.Helper()
	must(t, d.Probe(t.Context(), want.Name))
	model, info, err := d.Open(t.Context(), want.Name)
	must(t, err)
	equal(t, info, want)
	for _, level := range providers.Levels() {
		req := providers.Request{System: "Be brief.", Messages: history, Tools: weather(), Reasoning: level,
			Notice: "Sum up.", MustAnswer: level == providers.High}
		reply, err := model.Stream(t.Context(), req, func(providers.Event) {})
		must(t, err)
		t.Logf("%s, %s: %q %+v", want.Name, level, reply.Text, reply.Usage)
		if reply.Text == "" || reply.Usage.Input == 0 || reply.Usage.Output == 0 {
			t.Errorf("no text or no usage: %+v", reply)
		}
		history = append(history, answer(reply), user("go on"))
	}
	_, err = model.Stream(t.Context(), ask(strings.Repeat("x", 2*want.Window)), func(providers.Event) {})
	if providers.KindOf(err) != providers.Overflow {
		t.Errorf("%s with twice its window: %v", want.Name, err)
	}
	return history
}
