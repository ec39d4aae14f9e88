package settings

import (
	"log/slog"
	"net"
	"path"
	"strconv"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/setting"
)

// Declared lists every setting: those of Settings itself, and then the further ones.
func Declared(further ...setting.Setting) []setting.Setting {
	return append(new(Settings).core(), further...)
}

// core declares the settings that belong to no feature and no platform.
func (s *Settings) core() []setting.Setting {
	var (
		tokens  = setting.Kind[int]{Takes: "a number of tokens, from 0", Clean: setting.AsWritten, InRange: notNegative}
		grants  = setting.List("tool names and command keys separated by commas", singleSpaced)
		secrets = setting.Words("NAME or NAME@host, separated by commas", setting.AsWritten)
		globs   = setting.Words("tool names or globs separated by commas, such as delete_file,mcp_*", glob)
		address = setting.Kind[string]{Takes: "an address to listen on, such as :8080 or 127.0.0.1:8080", Clean: listen}
		level   = setting.Kind[slog.Level]{Takes: "one of debug, info, warn, error", Clean: setting.Keyword}
	)
	return []setting.Setting{
		setting.Of("SAYSO_KEEP_RESULTS", &s.KeepResults, tokens).Or("32000"),
		setting.Folder("SAYSO_AGENTS_DIR", &s.AgentsDir, "agents", "the agents folder").Own().Instructions(),

		setting.Of("SAYSO_APPROVAL_POLICY", &s.Policy, setting.OneOf(approval.Tiers()...)).Or("low-risk"),
		setting.Of("SAYSO_AUTO_APPROVE", &s.AutoApprove, grants),
		setting.Of("SAYSO_APPROVAL_TIMEOUT", &s.ApprovalTimeout, setting.Duration()).Or("24h"),
		setting.Of("SAYSO_MAX_ITERATIONS", &s.MaxIterations, setting.Count()).Or("100"),
		setting.Of("SAYSO_MAX_RUNS", &s.MaxRuns, setting.Count()).Or("64"),
		setting.Of("SAYSO_DAILY_COST_CAP_USD", &s.DailyCap, setting.Optional(setting.Dollars())),

		setting.Of("SAYSO_DATA_DIR", &s.DataDir, setting.Text()),
		setting.Of("SAYSO_WORKSPACE", &s.Workspace, setting.Text()),
		setting.Of("SAYSO_READ_ONLY_FS", &s.ReadOnlyFS, setting.Switch()),
		setting.Of("SAYSO_SANDBOX", &s.Sandbox, setting.Switch()).Or("true"),
		setting.Of("SAYSO_SANDBOX_PATHS", &s.SandboxPaths, setting.Paths()),
		setting.Of("SAYSO_READ_PATHS", &s.ReadPaths, setting.Paths()),
		setting.Of("SAYSO_SECRETS", &s.SecretNames, secrets),
		setting.Of("SAYSO_COMMAND_MEMORY_MB", &s.CommandMemoryMB, setting.Count()).Or("1024"),
		setting.Of("SAYSO_COMMAND_TEMP_MB", &s.CommandTempMB, setting.Count()).Or("1024"),
		setting.Of("SAYSO_COMMAND_PROCESSES", &s.CommandProcesses, setting.Count()).Or("512"),
		setting.Of("SAYSO_MAX_COMMANDS", &s.MaxCommands, setting.Count()).Or("8"),

		setting.Of("SAYSO_DISABLED_TOOLS", &s.DisabledTools, globs),
		setting.File("SAYSO_TOOLS_CONFIG", &s.ToolsConfig, "tools.json", "the custom tools file").Own(),

		setting.Of("SAYSO_HTTP_ADDR", &s.HTTPAddr, address),
		setting.Of("SAYSO_PUBLIC_URL", &s.PublicURL, setting.BaseURL()),
		setting.Of("SAYSO_LOG_LEVEL", &s.LogLevel, level).Or("info"),
	}
}

func notNegative(n int) bool { return n >= 0 }

func singleSpaced(v string) (string, bool) { return clip.OneLine(v), true }

func glob(v string) (string, bool) {
	_, err := path.Match(v, "")
	return v, err == nil
}

func listen(v string) (string, bool) {
	_, port, _ := net.SplitHostPort(v)
	_, err := strconv.ParseUint(port, 10, 16)
	return v, err == nil
}
