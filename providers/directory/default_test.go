package directory_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/sayso/sayso/providers/directory"
)

func TestADefaultThatIsNotOfferedGivesWay(t *testing.T) {
	const others = `"claude-opus-9":{"tool_call":true,"release_date":"2029","cost":{"input":5,"output":25}},
		"claude-haiku-8":{"tool_call":true,"release_date":"2028","cost":{"input":1,"output":5}},
		"claude-sonnet-8-preview":{"tool_call":true,"release_date":"2028"}`
	const next = `,"claude-sonnet-7":{"tool_call":true,"release_date":"2027"}`
	for models, want := range map[string]string{
		next + `,"claude-sonnet-5-5":{"tool_call":true}`:                       "claude-sonnet-5-5",
		next + `,"claude-sonnet-5-5":{"tool_call":true,"status":"deprecated"}`: "claude-sonnet-7",
		next: "claude-sonnet-7",
		"":   "claude-haiku-8",
	} {
		for _, address := range []string{"", "http://proxy.test"} {
			listing := always(200, `{"anthropic":{"models":{`+others+models+`}}}`)
			s := newStage(t, env{"ANTHROPIC_API_KEY": key, "ANTHROPIC_BASE_URL": address}, listing)
			name, _ := s.Default(t.Context())
			equal(t, name, "anthropic/"+want)
		}
	}
}

func TestASlowCatalogLeavesTheUsualDefault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		name, _ := newStage(t, env{"OPENAI_API_KEY": key}, hang).Default(t.Context())
		equal(t, name, "openai/gpt-6-luna")
		equal(t, time.Since(began), 1500*time.Millisecond)
	})
}

// The catalog is from June 2026, and so lacks most of the table's defaults.
func TestAnOldCatalogGivesModelsOfTheSameClass(t *testing.T) {
	catalog := always(200, shared(t, "models-dev.json"))
	for provider, want := range map[string]string{
		"anthropic": "claude-sonnet-4-6", "openai": "gpt-5.4-mini", "google": "gemini-3.5-flash",
		"moonshotai": "kimi-k2.6", "groq": "openai/gpt-oss-120b",
	} {
		name, _ := newStage(t, env{directory.KeyVariable(provider): key}, catalog).Default(t.Context())
		equal(t, name, provider+"/"+want)
	}
}
