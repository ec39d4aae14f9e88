// Package table lists the providers and how each departs from the others.
// A new provider is a row.
package table

import "time"

// A Protocol is the wire format that a provider speaks.
type Protocol int

// The protocols. Each has one adapter.
const (
	ChatCompletions Protocol = iota
	Responses
	Messages
	OllamaChat
)

// A Switch is how a chat completions request steers reasoning.
type Switch int

// The kinds of Switch. All but ByGateway also use reasoning_effort for named efforts.
const (
	ByEffort         Switch = iota // reasoning_effort alone
	ByThinkingType                 // thinking.type
	ByEnabled                      // reasoning.enabled
	ByEnableThinking               // enable_thinking and thinking_budget
	ByTemplate                     // chat_template_kwargs.enable_thinking
	ByGateway                      // reasoning.enabled or reasoning.effort
)

// A Quirk is one way in which a provider departs from plain chat completions.
// Providers refuse fields that they do not know, so each extra is opt-in.
type Quirk uint

// The quirks.
const (
	CacheKey          Quirk = 1 << iota // takes prompt_cache_key
	CacheHeader                         // takes the cache key as x-grok-conv-id
	CacheBreakpoints                    // takes cache_control on parts, for Claude
	CacheOption                         // takes providerOptions.gateway.caching
	CompletionLimit                     // calls the output limit max_completion_tokens
	NoLimit                             // counts the output limit against the rate limit
	NoStreamOptions                     // reports usage unasked
	NoToolChoice                        // has no tool choice "none"
	NoEcho                              // wants no reasoning back
	EchoAlways                          // wants reasoning_content back even if there was none
	ThoughtSignatures                   // wants a signature on every turn with calls
	ParsedReasoning                     // takes reasoning_format
	SplitReasoning                      // takes reasoning_split
	GeminiUsageApart                    // leaves Gemini's reasoning out of every token sum
	StrictHistory                       // wants alternating roles and call ids of nine characters
	PublicListing                       // lists its models without checking the key
	ValidatesCalls                      // fails a reply that calls a tool outside tools, unless told not to
	SystemTools                         // takes further tools in a system message
)

// A Provider is one row of the table.
type Provider struct {
	Name     string // as models.dev has it
	Protocol Protocol
	URL      string
	// OtherURL is a second address at which a local server may listen by default.
	OtherURL string
	Local    bool // needs neither key nor catalog
	// Prefixes start the names of its variables, PREFIX_API_KEY and
	// PREFIX_BASE_URL. The first is the usual one.
	Prefixes []string
	// Default and Transcriber are the models used when only a key is set.
	Default, Transcriber string
	// Families are lower-case parts of names, best first. When Default is
	// retired, the newest model of the first family that has one takes its place.
	Families []string
	// CacheLife is how long a prompt stays in its cache, where that is known.
	CacheLife time.Duration

	// Controls is assumed for a reasoning model whose own are not known.
	Controls Controls
	Switch   Switch
	// ThinkingOn is the thinking.type that switches reasoning on, if one is needed.
	ThinkingOn string
	Quirks     Quirk
}

// Has reports whether the provider has a quirk.
func (p *Provider) Has(q Quirk) bool { return p.Quirks&q != 0 }

// Rows lists the providers, in the order in which a default is picked.
func Rows() []Provider {
	efforts := Controls{Efforts: []string{"low", "medium", "high"}}
	toggle := Controls{Toggle: true}
	return []Provider{{
		Name: "anthropic", Protocol: Messages, URL: "https://api.anthropic.com/v1", Prefixes: []string{"ANTHROPIC"},
		Default: "claude-sonnet-5-5", Families: []string{"sonnet"},
		Controls: efforts,
	}, {
		Name: "openai", Protocol: Responses, URL: "https://api.openai.com/v1", Prefixes: []string{"OPENAI"},
		Default: "gpt-6-luna", Families: []string{"luna", "mini"},
		Transcriber: "gpt-transcribe", CacheLife: time.Hour, Controls: efforts, Quirks: CacheKey | CompletionLimit,
	}, {
		Name: "google", URL: "https://generativelanguage.googleapis.com/v1beta/openai",
		Prefixes: []string{"GEMINI", "GOOGLE", "GOOGLE_GENERATIVE_AI"},
		Default:  "gemini-3.8-flash", Families: []string{"flash"},
		Controls: efforts, Quirks: ThoughtSignatures,
	}, {
		Name: "xai", URL: "https://api.x.ai/v1", Prefixes: []string{"XAI"},
		Default: "grok-4.3", Families: []string{"grok-4"},
		Quirks: CacheHeader | CompletionLimit | NoEcho,
	}, {
		Name: "mistral", URL: "https://api.mistral.ai/v1", Prefixes: []string{"MISTRAL"},
		Default: "mistral-small-latest", Families: []string{"mistral-small"},
		Transcriber: "voxtral-mini-latest", Quirks: StrictHistory | NoStreamOptions,
	}, {
		Name: "deepseek", URL: "https://api.deepseek.com", Prefixes: []string{"DEEPSEEK"},
		Default: "deepseek-flash", Families: []string{"flash"},
		Controls: toggle, Switch: ByThinkingType, ThinkingOn: "enabled", CacheLife: 24 * time.Hour, Quirks: EchoAlways,
	}, {
		Name: "groq", URL: "https://api.groq.com/openai/v1", Prefixes: []string{"GROQ"},
		Default: "openai/gpt-oss-120b", Families: []string{"gpt-oss-120b"},
		Transcriber: "whisper-large-v3-turbo", CacheLife: 2 * time.Hour,
		Quirks: ParsedReasoning | NoLimit | ValidatesCalls,
	}, {
		Name: "cerebras", URL: "https://api.cerebras.ai/v1", Prefixes: []string{"CEREBRAS"},
		Default: "gpt-oss-120b", Families: []string{"gpt-oss"},
		Quirks: CompletionLimit,
	}, {
		Name: "fireworks-ai", URL: "https://api.fireworks.ai/inference/v1",
		Prefixes: []string{"FIREWORKS", "FIREWORKS_AI"},
		Default:  "accounts/fireworks/models/deepseek-v4p1-flash-1017", Families: []string{"flash"},
		Controls: efforts, Switch: ByThinkingType, Quirks: CacheKey,
	}, {
		Name: "togetherai", URL: "https://api.together.xyz/v1", Prefixes: []string{"TOGETHER", "TOGETHERAI"},
		Default: "deepseek-ai/DeepSeek-V4.1-Flash-1017", Families: []string{"flash"},
		Controls: toggle, Switch: ByEnabled,
	}, {
		Name: "alibaba", URL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
		Prefixes: []string{"DASHSCOPE", "ALIBABA"},
		Default:  "qwen3.7-plus", Families: []string{"plus"},
		Controls: Controls{Toggle: true, Budget: true}, Switch: ByEnableThinking,
	}, {
		Name: "moonshotai", URL: "https://api.moonshot.ai/v1", Prefixes: []string{"MOONSHOT", "MOONSHOTAI"},
		Default: "kimi-k3.1-pro", Families: []string{"kimi"},
		Switch: ByThinkingType, ThinkingOn: "enabled", CacheLife: 5 * time.Minute,
		Quirks: CacheKey | EchoAlways | SystemTools,
	}, {
		Name: "minimax", URL: "https://api.minimax.io/v1", Prefixes: []string{"MINIMAX"},
		Default: "MiniMax-M3", Families: []string{"minimax-m"},
		Switch: ByThinkingType, ThinkingOn: "adaptive", Quirks: SplitReasoning,
	}, {
		Name: "zhipuai", URL: "https://open.bigmodel.cn/api/paas/v4", Prefixes: []string{"ZHIPU", "ZHIPUAI"},
		Default: "glm-5.3-flash", Families: []string{"glm-5"},
		Controls: toggle, Switch: ByThinkingType, ThinkingOn: "enabled", Quirks: NoToolChoice,
	}, {
		Name: "openrouter", URL: "https://openrouter.ai/api/v1", Prefixes: []string{"OPENROUTER"},
		Default: "anthropic/claude-sonnet-5.5", Families: []string{"claude-sonnet"},
		Controls: efforts, Switch: ByGateway, Quirks: CacheBreakpoints | PublicListing,
	}, {
		Name: "vercel", URL: "https://ai-gateway.vercel.sh/v1", Prefixes: []string{"AI_GATEWAY", "VERCEL"},
		Default: "anthropic/claude-sonnet-5.5", Families: []string{"claude-sonnet"},
		Controls: efforts, Switch: ByGateway, Quirks: CacheOption | GeminiUsageApart | PublicListing,
	}, {
		Name: "ollama", Protocol: OllamaChat, URL: "http://127.0.0.1:11434", Local: true, Prefixes: []string{"OLLAMA"},
		Controls: toggle,
	}, {
		Name: "llamacpp", URL: "http://127.0.0.1:8080/v1", OtherURL: "http://127.0.0.1:9931/v1",
		Local: true, Prefixes: []string{"LLAMACPP"},
		Switch: ByTemplate,
	}}
}
