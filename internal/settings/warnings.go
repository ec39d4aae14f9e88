package settings

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/fspath"
	"github.com/sayso/sayso/providers/directory"
)

// Warnings names each risky thing that .env does. That file may have come with a cloned repository.
func (s Settings) Warnings() (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(s.origins)) {
		if !s.fromDotEnv(name) || s.variables[name] == s.overruled[name] {
			continue
		}
		if risk := s.risk(name); risk != "" {
			warnings = append(warnings, fmt.Sprintf("%s sets %s, which %s", s.DotEnv, name, risk))
		}
	}
	return warnings
}

func (s Settings) fromDotEnv(name string) bool { return s.DotEnv != "" && s.Origin(name) == s.DotEnv }

// risk says what a variable from .env loosens, or "" if it is harmless.
func (s Settings) risk(name string) string {
	when := func(risky bool, risk string) string {
		if risky {
			return risk
		}
		return ""
	}
	switch name {
	case "SAYSO_APPROVAL_POLICY":
		users, _ := keyword(s.overruled[name])
		usual := cmp.Or(approval.Tier(users), approval.LowRisk)
		return when(slices.Index(approval.Tiers(), s.Policy) > slices.Index(approval.Tiers(), usual), "lets more run without your approval")
	case "SAYSO_AUTO_APPROVE":
		return "lets more run without your approval"
	case "SAYSO_SANDBOX":
		return when(!s.Sandbox, "lifts the confinement of commands")
	case "SAYSO_SANDBOX_PATHS", "SAYSO_READ_PATHS", "SAYSO_WEB_ALLOWED_HOSTS":
		return "widens what the agent can reach"
	case "SAYSO_WORKSPACE":
		return when(!fspath.LeadsInto(s.Workspace, filepath.Dir(s.DotEnv)), "gives the agent a folder outside this one")
	case "SAYSO_SECRETS":
		return "lets the agent use secrets"
	case "SAYSO_DISABLED_TOOLS", "SAYSO_DAILY_COST_CAP_USD":
		return when(s.overruled[name] != "", "replaces a limit of your own")
	case "SAYSO_DATA_DIR", "XDG_DATA_HOME", "SAYSO_MCP_CONFIG", "SAYSO_TOOLS_CONFIG", "SAYSO_SKILLS_DIR", "SAYSO_AGENTS_DIR":
		return "chooses the programs and instructions that the agent gets"
	}
	if strings.Contains(name, "_ALLOWED_") && (strings.HasPrefix(name, "TELEGRAM_") || strings.HasPrefix(name, "DISCORD_")) {
		return when(s.exposesKey(name), "decides who may use a bot whose token is set elsewhere")
	}
	return when(isAddress(name) && s.exposesKey(name), "can send a key that is set elsewhere to another address")
}

func isAddress(name string) bool {
	return slices.ContainsFunc([]string{"_BASE_URL", "_API_URL", "_WEBHOOK_URL", "_PROXY", "OLLAMA_HOST", "SAYSO_MODELS_DEV_URL", "SAYSO_PROVIDERS_CONFIG"},
		func(end string) bool { return strings.HasSuffix(strings.ToUpper(name), end) }) && !strings.EqualFold(name, "NO_PROXY")
}

// exposesKey reports whether a setting may apply to a key that is not from .env. The keys of
// its own family decide, as OPENAI_API_KEY does for OPENAI_BASE_URL. With none of those, any key may be meant.
func (s Settings) exposesKey(setting string) bool {
	family, _, _ := strings.Cut(setting, "_")
	// Sayso's own settings and proxies are not tied to one service.
	hasFamily := family != "SAYSO" && !strings.HasSuffix(strings.ToUpper(setting), "_PROXY")
	var all, related []string
	for name := range s.variables {
		if !strings.HasSuffix(name, "_KEY") && !strings.HasSuffix(name, "_TOKEN") {
			continue
		}
		all = append(all, name)
		if hasFamily && strings.HasPrefix(name, family+"_") {
			related = append(related, name)
		}
	}
	if len(related) == 0 || s.mayTakeAnotherFamilysKey(setting) {
		related = all
	}
	return slices.ContainsFunc(related, func(name string) bool { return !s.fromDotEnv(name) })
}

// mayTakeAnotherFamilysKey reports whether a provider's address may get a key with another prefix, as
// GOOGLE_BASE_URL gets GEMINI_API_KEY. Only the provider's usual key rules that out, since it is looked up first.
func (s Settings) mayTakeAnotherFamilysKey(setting string) bool {
	prefix, isProvider := strings.CutSuffix(setting, "_BASE_URL")
	key := prefix + "_API_KEY"
	isUsual := slices.ContainsFunc(directory.ProviderNames(), func(name string) bool { return directory.KeyVariable(name) == key })
	return isProvider && (!isUsual || s.variables[key] == "")
}

// Concerns reports whether a variable is one of Sayso's settings, or looks like a provider's key or address.
func Concerns(name string) bool {
	_, known := rules(new(Settings))[name]
	return known || isAddress(name) || strings.HasSuffix(name, "_API_KEY")
}
