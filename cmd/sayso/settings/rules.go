package settings

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/caarlos0/env/v11"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/providers"
)

// A rule says what a variable takes. The value is parsed by caarlos0/env, between the rule's two functions.
type rule struct {
	takes string
	// clean accepts the ways that people write a value, and spells it as caarlos0/env reads it.
	clean func(value string) (cleaned string, ok bool)
	// inRange, if not nil, judges the parsed value.
	inRange func() bool
}

// rules has one entry for each setting. Ranges are checked on the fields of s.
func rules(s *Settings) map[string]rule {
	var (
		key     = rule{takes: "the key alone, with no spaces", clean: token}
		web     = rule{takes: "a URL that starts with https:// or http://", clean: webURL}
		base    = rule{takes: web.takes, clean: baseURL}
		ids     = rule{takes: "numeric ids separated by commas, such as 12345,67890 (not @names)", clean: words(id)}
		model   = rule{takes: "provider/model, such as openai/gpt-5-mini", clean: modelName}
		boolean = rule{takes: "true or false (also on or off, yes or no)", clean: truth}
		text    = rule{takes: "any text", clean: asWritten}
		paths   = rule{takes: "paths separated by commas", clean: list(","+listSeparator, asWritten)}
	)
	return map[string]rule{
		"TELEGRAM_BOT_TOKEN":       {takes: "the token from @BotFather, with no spaces", clean: token},
		"TELEGRAM_API_URL":         base,
		"TELEGRAM_WEBHOOK_URL":     web,
		"TELEGRAM_ALLOWED_USERS":   ids,
		"TELEGRAM_ALLOWED_CHATS":   {takes: "numeric ids separated by commas, such as -1001234567890", clean: words(chatID)},
		"TELEGRAM_DRAFTS":          boolean,
		"DISCORD_BOT_TOKEN":        {takes: "the bot's token, with no spaces", clean: discordToken},
		"DISCORD_API_URL":          base,
		"DISCORD_ALLOWED_USERS":    ids,
		"DISCORD_ALLOWED_CHANNELS": ids,
		"DISCORD_ALLOWED_GUILDS":   ids,

		"SAYSO_MODEL":            model,
		"SAYSO_HELPER_MODEL":     model,
		"SAYSO_TRANSCRIBE_MODEL": model,
		"SAYSO_FALLBACK_MODELS":  {takes: "provider/model names separated by commas", clean: words(modelName)},
		"SAYSO_REASONING":        oneOf(providers.Levels()...),
		"SAYSO_MODELS_DEV_URL":   web,
		"SAYSO_OFFLINE":          boolean,
		"SAYSO_PROVIDERS_CONFIG": text,
		"SAYSO_KEEP_RESULTS":     {"a number of tokens, from 0", asWritten, func() bool { return s.KeepResults >= 0 }},
		"SAYSO_AGENTS_DIR":       text,

		"SAYSO_APPROVAL_POLICY":    oneOf(approval.Tiers()...),
		"SAYSO_AUTO_APPROVE":       {takes: "tool names and command keys separated by commas", clean: list(",", singleSpaced)},
		"SAYSO_APPROVAL_TIMEOUT":   {"a time with its unit, such as 90s, 30m, 24h or 7d", daysAsHours, func() bool { return s.ApprovalTimeout > 0 }},
		"SAYSO_MAX_ITERATIONS":     count(&s.MaxIterations),
		"SAYSO_MAX_RUNS":           count(&s.MaxRuns),
		"SAYSO_DAILY_COST_CAP_USD": money(func() float64 { return *s.DailyCap }),
		"SAYSO_MEMBER_DAILY_USD":   money(func() float64 { return s.MemberDaily }),
		"SAYSO_GUESTS_DAILY_USD":   money(func() float64 { return s.GuestsDaily }),

		"SAYSO_DATA_DIR":          text,
		"SAYSO_WORKSPACE":         text,
		"SAYSO_READ_ONLY_FS":      boolean,
		"SAYSO_SANDBOX":           boolean,
		"SAYSO_SANDBOX_PATHS":     paths,
		"SAYSO_READ_PATHS":        paths,
		"SAYSO_SECRETS":           {takes: "NAME or NAME@host, separated by commas", clean: words(asWritten)},
		"SAYSO_COMMAND_MEMORY_MB": count(&s.CommandMemoryMB),
		"SAYSO_COMMAND_TEMP_MB":   count(&s.CommandTempMB),
		"SAYSO_COMMAND_PROCESSES": count(&s.CommandProcesses),
		"SAYSO_MAX_COMMANDS":      count(&s.MaxCommands),

		"SAYSO_WEB_ALLOWED_HOSTS": {takes: "host names or addresses separated by commas, with no https:// and no path", clean: words(host)},
		"BRAVE_API_KEY":           key,
		"TAVILY_API_KEY":          key,
		"SEARXNG_URL":             base,
		"SAYSO_DISABLED_TOOLS":    {takes: "tool names or globs separated by commas, such as delete_file,mcp_*", clean: words(glob)},
		"SAYSO_SKILLS_DIR":        text,
		"SAYSO_MCP_CONFIG":        text,
		"SAYSO_TOOLS_CONFIG":      text,

		"SAYSO_HTTP_ADDR":  {takes: "an address to listen on, such as :8080 or 127.0.0.1:8080", clean: listenAddress},
		"SAYSO_PUBLIC_URL": base,
		"SAYSO_LOG_LEVEL":  oneOf("debug", "info", "warn", "error"),
	}
}

// parse fills in the settings, and returns an error for each bad one, which keeps its default.
// Each is first tried alone, since the errors of caarlos0/env quote the value and do not name the variable.
func (s *Settings) parse() (problems []error) {
	var trial Settings
	all, valid := rules(&trial), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		r, known := all[name]
		if !known {
			if meant := s.misspelt(name, all); meant != "" {
				problems = append(problems, fmt.Errorf("%s is not a setting; did you mean %s?", name, meant))
			}
			continue
		}
		value, ok := r.clean(s.variables[name])
		ok = ok && env.ParseWithOptions(&trial, env.Options{Environment: map[string]string{name: value}}) == nil
		if ok && (r.inRange == nil || r.inRange()) {
			valid[name] = value
		} else {
			problems = append(problems, fmt.Errorf("%s takes %s", name, r.takes))
		}
	}
	return append(problems, env.ParseWithOptions(s, env.Options{Environment: valid}))
}

// misspelt finds the unset setting that name nearly spells. A slip in the name
// of a limit would otherwise lift that limit in silence.
func (s Settings) misspelt(name string, all map[string]rule) string {
	name = strings.ToUpper(name)
	if !inOwnFamily(name) {
		return ""
	}
	for _, known := range slices.Sorted(maps.Keys(all)) {
		if s.variables[known] == "" && oneSlipApart(name, known) {
			return known
		}
	}
	return ""
}

// oneSlipApart allows one letter added, dropped or changed, or two swapped.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || len(a) <= 1 && len(b) <= 1
}

func oneOf[T ~string](values ...T) rule {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = string(v)
	}
	return rule{takes: "one of " + strings.Join(names, ", "), clean: keyword}
}

func count(n *int) rule {
	return rule{"a whole number from 1 to 1000000", asWritten, func() bool { return *n >= 1 && *n <= 1e6 }}
}

func money(usd func() float64) rule {
	inRange := func() bool { return usd() >= 0 && !math.IsInf(usd(), 0) }
	return rule{"dollars, with a point for cents, such as 5 or 2.50", dollars, inRange}
}

// list cleans each item of a list, which may be written as a JSON array.
func list(separators string, item func(string) (string, bool)) func(string) (string, bool) {
	return func(value string) (string, bool) {
		if inner, ok := strings.CutPrefix(value, "["); ok && strings.IndexByte(inner, ']') == len(inner)-1 {
			value = strings.TrimSuffix(inner, "]")
		}
		var items []string
		for v := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if v = unwrap(v); v == "" {
				continue
			}
			v, ok := item(v)
			if !ok {
				return "", false
			}
			items = append(items, v)
		}
		return strings.Join(items, ","), true
	}
}

// words is list for items that hold no spaces.
func words(item func(string) (string, bool)) func(string) (string, bool) {
	return list(",; \t\n", item)
}

func asWritten(v string) (string, bool) { return v, true }

func keyword(v string) (string, bool) { return strings.ReplaceAll(strings.ToLower(v), "_", "-"), true }

func singleSpaced(v string) (string, bool) { return clip.OneLine(v), true }

func discordToken(v string) (string, bool) { return token(strings.TrimPrefix(v, "Bot ")) }

func baseURL(v string) (string, bool) { return webURL(strings.TrimRight(v, "/")) }

func token(v string) (string, bool) {
	return v, !strings.ContainsFunc(v, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' })
}

func id(v string) (string, bool) {
	n, err := strconv.ParseUint(v, 10, 64)
	return strconv.FormatUint(n, 10), err == nil
}

func chatID(v string) (string, bool) {
	n, err := strconv.ParseInt(v, 10, 64)
	return strconv.FormatInt(n, 10), err == nil
}

func modelName(v string) (string, bool) {
	provider, model, _ := strings.Cut(v, "/")
	return v, provider != "" && model != "" && !strings.ContainsFunc(v, unicode.IsSpace)
}

func webURL(v string) (string, bool) {
	u, err := url.Parse(v)
	return v, err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}

func host(v string) (string, bool) { return strings.ToLower(v), !strings.ContainsAny(v, "/@") }

func glob(v string) (string, bool) {
	_, err := path.Match(v, "")
	return v, err == nil
}

func truth(v string) (string, bool) {
	v = strings.ToLower(v)
	return cmp.Or(map[string]string{"on": "true", "yes": "true", "off": "false", "no": "false"}[v], v), true
}

func dollars(v string) (string, bool) { return strings.TrimPrefix(v, "$"), v != "$" }

func daysAsHours(v string) (string, bool) {
	v = strings.ToLower(strings.ReplaceAll(v, " ", ""))
	if days, err := strconv.ParseUint(strings.TrimSuffix(v, "d"), 10, 16); err == nil && strings.HasSuffix(v, "d") {
		v = fmt.Sprintf("%dh", 24*days)
	}
	return v, v != ""
}

func listenAddress(v string) (string, bool) {
	_, port, _ := net.SplitHostPort(v)
	_, err := strconv.ParseUint(port, 10, 16)
	return v, err == nil
}
