package window

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
)

const (
	messageTokens = 4    // This is a message's framing.
	imageTokens   = 1200 // Most providers count about this for a picture.
	// replayBytes is bytes for each token of replay data, which is mostly signatures.
	replayBytes = 8
	// densest is the fewest bytes for each token that real text comes to.
	densest = 1.5
	// piece bounds what the encoder is fed: it is quadratic on a long run of one letter.
	piece = 1 << 10
	// maxCounted bounds the memory of counted texts.
	maxCounted = 1 << 14
)

// A Counter counts tokens: exactly for OpenAI's models, and by a calibrated
// ratio for the rest. It is safe for concurrent use.
type Counter struct {
	seed     maphash.Seed
	encoders map[string]func() (*tiktoken.Tiktoken, error)

	mu      sync.Mutex
	ratios  map[string]float64
	counted map[uint64]int
}

// NewCounter returns a Counter that has loaded nothing yet.
func NewCounter() *Counter {
	c := &Counter{seed: maphash.MakeSeed(), ratios: map[string]float64{}, counted: map[uint64]int{},
		encoders: map[string]func() (*tiktoken.Tiktoken, error){}}
	offline := sync.OnceFunc(func() { tiktoken.SetBpeLoader(loader.NewOfflineLoader()) })
	for _, name := range []string{tiktoken.MODEL_O200K_BASE, tiktoken.MODEL_CL100K_BASE} {
		c.encoders[name] = sync.OnceValues(func() (*tiktoken.Tiktoken, error) {
			offline()
			return tiktoken.GetEncoding(name)
		})
	}
	return c
}

// Tokens is the size of req. The encoder costs some 40 MiB, so the count is
// exact only where req's length shows that it could reach near.
func (c *Counter) Tokens(model string, req providers.Request, near int) int {
	bytes, fixed := measure(req)
	if name := encoding(model); name != "" && float64(bytes)/densest+float64(fixed) >= float64(near) {
		if encoder, err := c.encoders[name](); err == nil {
			for _, text := range texts(req) {
				fixed += c.encode(encoder, name, text)
			}
			return fixed
		}
	}
	return c.Estimate(model, req)
}

// Estimate is the size of req by the model's ratio.
func (c *Counter) Estimate(model string, req providers.Request) int {
	bytes, fixed := measure(req)
	c.mu.Lock()
	defer c.mu.Unlock()
	return fixed + int(float64(bytes)/c.ratio(model))
}

// Sizer estimates messages for one model.
func (c *Counter) Sizer(model string) Sizer {
	return func(messages []providers.Message) int {
		return c.Estimate(model, providers.Request{Messages: messages})
	}
}

// Calibrate moves the model's ratio towards what its provider reported for req.
func (c *Counter) Calibrate(model providers.Info, req providers.Request, reported int) {
	bytes, fixed := measure(req)
	pictured := slices.ContainsFunc(req.Messages, func(m providers.Message) bool { return len(m.Images) > 0 })
	// A server that cut an oversized prompt reports only what was left of it.
	if reported <= fixed || pictured || c.Estimate(model.Name, req) > model.Window {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// The ratio is clamped first, or one wild report would undo the smoothing.
	seen := min(max(float64(bytes)/float64(reported-fixed), 2), 6)
	c.ratios[model.Name] = 0.7*c.ratio(model.Name) + 0.3*seen
}

func (c *Counter) ratio(model string) float64 {
	if ratio, ok := c.ratios[model]; ok {
		return ratio
	}
	name := strings.ToLower(model[strings.LastIndexByte(model, '/')+1:])
	family := func(names ...string) bool {
		return slices.ContainsFunc(names, func(f string) bool { return strings.Contains(name, f) })
	}
	switch {
	case family("claude", "qwen", "kimi", "glm"):
		return 3.5
	case family("llama"):
		return 3.6
	case family("stral", "deepseek"): // Mistral, Codestral, Devstral and their kin
		return 3.8
	}
	return 4
}

func (c *Counter) encode(encoder *tiktoken.Tiktoken, name, text string) int {
	key := maphash.Comparable(c.seed, [2]string{name, text})
	c.mu.Lock()
	n, known := c.counted[key]
	c.mu.Unlock()
	if known {
		return n
	}
	for text != "" {
		end := max(len(clip.Head(text, piece)), 1)
		// A token starts at a space, so a cut before one changes no count.
		if space := strings.LastIndexByte(text[:end], ' '); space > piece/2 && end < len(text) {
			end = space
		}
		n += len(encoder.EncodeOrdinary(text[:end]))
		text = text[end:]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.counted) >= maxCounted {
		clear(c.counted)
	}
	c.counted[key] = n
	return n
}

// encoding names the tokenizer of an OpenAI model, whoever serves it.
func encoding(model string) string {
	name := strings.ToLower(path.Base(model))
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
	}
	switch {
	case name == "gpt-4" || starts("gpt-4-", "gpt-3.5"):
		return tiktoken.MODEL_CL100K_BASE
	case starts("gpt-", "chatgpt-", "codex-", "o1", "o3", "o4"):
		return tiktoken.MODEL_O200K_BASE
	}
	return ""
}

// measure returns the bytes of req's text, and the tokens of all that is not text.
func measure(req providers.Request) (bytes, fixed int) {
	for _, text := range texts(req) {
		bytes += len(text)
	}
	for _, m := range req.Messages {
		fixed += messageTokens*(1+len(m.Calls)) + imageTokens*len(m.Images)
		if m.Replay != nil {
			fixed += len(m.Replay.Data) / replayBytes
		}
	}
	return bytes, fixed
}

func texts(req providers.Request) []string {
	all := []string{req.System, req.Notice}
	for _, t := range req.Tools {
		all = append(all, t.Name, t.Description, string(t.Schema))
	}
	for _, m := range req.Messages {
		all = append(all, m.Text)
		for _, call := range m.Calls {
			all = append(all, call.Name, call.Arguments)
		}
	}
	return all
}
