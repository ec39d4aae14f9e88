package window

import (
	"errors"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go"

	"github.com/sayso/sayso/providers"
)

func saying(text string) providers.Request {
	return providers.Request{Messages: []providers.Message{{Role: providers.User, Text: text}}}
}

func TestRatiosAreSeededByFamily(t *testing.T) {
	req := providers.Request{System: strings.Repeat("x", 7980)}
	for model, ratio := range map[string]float64{
		"anthropic/claude-x": 3.5, "ollama/qwen3:8b": 3.5, "moonshot/Kimi-K2": 3.5, "zhipu/glm-5": 3.5,
		"openrouter/meta/llama-4": 3.6,
		"mistral/devstral":        3.8, "deepseek/deepseek-chat": 3.8, "ollama/gemma": 4, "llamacpp/local": 4,
	} {
		if got, want := NewCounter().Tokens(model, req, 0), int(7980/ratio); got != want {
			t.Errorf("%s: %d tokens, want %d", model, got, want)
		}
	}
}

func TestCalibrationIsSmoothedAndClamped(t *testing.T) {
	model, req := providers.Info{Name: "a/b", Window: 100_000}, providers.Request{System: strings.Repeat("x", 12_000)}
	pictured := providers.Request{System: req.System,
		Messages: []providers.Message{{Images: make([]providers.Image, 1)}}}
	for name, c := range map[string]struct {
		req                           providers.Request
		window, reported, times, want int
	}{
		"one report":      {req, 100_000, 4000, 1, 3243}, // a ratio of 3.7
		"many reports":    {req, 100_000, 4000, 40, 4000},
		"one wild report": {req, 100_000, 1, 1, 2608}, // 4.6
		"at most 6":       {req, 100_000, 1, 40, 2000},
		"at least 2":      {req, 100_000, 99_000, 40, 6000},
		"no report":       {req, 100_000, 0, 1, 3000},
		"a cut prompt":    {req, 2000, 1000, 1, 3000},
		"a picture":       {pictured, 100_000, 9000, 1, 3000},
	} {
		counter := NewCounter()
		model.Window = c.window
		for range c.times {
			counter.Calibrate(model, c.req, c.reported)
		}
		if got := counter.Estimate(model.Name, req); got < c.want-1 || got > c.want+1 {
			t.Errorf("%s: %d tokens, want %d", name, got, c.want)
		}
		if got := counter.Estimate("a/other", req); got != 3000 {
			t.Errorf("%s: another model now has %d tokens", name, got)
		}
	}
}

func TestTheEncoderLoadsOnlyNearAThreshold(t *testing.T) {
	for _, c := range []struct {
		model string
		near  int
		loads string
	}{
		{"openai/gpt-5", 100_000, ""},
		{"openai/gpt-5", 2000, tiktoken.MODEL_O200K_BASE},
		{"openrouter/openai/o3-mini", 2000, tiktoken.MODEL_O200K_BASE},
		{"openai/gpt-4o", 2000, tiktoken.MODEL_O200K_BASE},
		{"openai/gpt-4-turbo", 2000, tiktoken.MODEL_CL100K_BASE},
		{"openai/gemma", 2000, ""},
	} {
		counter, loaded := NewCounter(), ""
		for name := range counter.encoders {
			counter.encoders[name] = func() (*tiktoken.Tiktoken, error) {
				loaded = name
				return nil, errors.ErrUnsupported
			}
		}
		if got := counter.Tokens(c.model, saying(strings.Repeat("x", 4000)), c.near); got != 1004 ||
			loaded != c.loads {
			t.Errorf("%+v: loaded %q, and fell back on %d tokens", c, loaded, got)
		}
	}
}

// This is the one test that loads a real encoder.
func TestOpenAIModelsAreCountedExactly(t *testing.T) {
	c := NewCounter()
	encoder, err := c.encoders[tiktoken.MODEL_O200K_BASE]()
	if err != nil {
		t.Fatal(err)
	}
	prose := strings.Repeat("Größe 12345, naïve café: func main() {} 你好，世界。\n", 100)
	for text, want := range map[string]int{
		"hello world":   2,
		prose:           len(encoder.EncodeOrdinary(prose)), // fed in pieces, it counts the same
		"<|endoftext|>": len(encoder.EncodeOrdinary("<|endoftext|>")),
		// Fed whole, this would be a quadratic job.
		strings.Repeat("a", 64*piece): 64 * len(encoder.EncodeOrdinary(strings.Repeat("a", piece))),
	} {
		if got := c.Tokens("openai/gpt-5", saying(text), 0) - messageTokens; got != want {
			t.Errorf("%.20q: %d tokens, want %d", text, got, want)
		}
		if got := c.encode(nil, tiktoken.MODEL_O200K_BASE, text); got != want { // it would panic if it counted again
			t.Errorf("%.20q: remembered as %d tokens", text, got)
		}
	}
}
