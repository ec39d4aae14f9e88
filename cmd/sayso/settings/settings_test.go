package settings

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/feature/connect"
	"github.com/sayso/sayso/bridge/feature/models"
	"github.com/sayso/sayso/bridge/feature/skills"
	"github.com/sayso/sayso/bridge/feature/web"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/internal/setting"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func dotEnvFile(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// load reads a trusted .env with this text.
func load(t testing.TB, text string, environ ...string) (Settings, error) {
	return loadTrusted(append([]string{"HOME=" + t.TempDir()}, environ...), dotEnvFile(t, text))
}

func loadTrusted(environ []string, path string) (Settings, error) {
	if err := must(ReadLocal(environ, path)).Trust(); err != nil {
		panic(err)
	}
	return Load(environ, path, declaredBy(telegram.Connector(), discord.Connector())...)
}

// declaredBy lists the settings of some platforms, and of the features that these tests name.
func declaredBy(platforms ...bridge.Connector) []setting.Setting {
	all := slices.Concat(new(models.Choice).Settings(),
		connect.Feature().Settings, skills.Feature().Settings, web.Feature().Settings)
	for _, p := range platforms {
		all = append(append(all, p.Token), p.Settings...)
	}
	return all
}

func TestDefaults(t *testing.T) {
	t.Setenv("SAYSO_MAX_RUNS", "3") // only what is handed in counts
	s := must(load(t, ""))
	if s.Policy != approval.LowRisk || s.MaxRuns != 64 || !s.Sandbox || s.DailyCap != nil || s.Workspace != "" ||
		!strings.HasPrefix(s.DataDir, s.Getenv("HOME")) || s.ToolsConfig != filepath.Join(s.DataDir, "tools.json") {
		t.Errorf("got %+v", s)
	}
}

func TestEnvironmentWinsUnlessEmpty(t *testing.T) {
	s := must(load(t,
		"SAYSO_MAX_RUNS=2\nSAYSO_MODEL=a/b\nONLY_IN_FILE=x\n"+
			"HTTPS_PROXY=http://me:hunter2@proxy.test:1\nBRAVE_API_KEY=brave",
		"SAYSO_MAX_RUNS=\"5\"\r", "SAYSO_MODEL="))
	if s.MaxRuns != 5 || s.Getenv("SAYSO_MODEL") != "a/b" || !slices.Contains(s.Environ(), "ONLY_IN_FILE=x") ||
		os.Getenv("ONLY_IN_FILE") != "" {
		t.Errorf("got %+v", s)
	}
	if proxy := must(s.Proxy()(httptest.NewRequest(http.MethodGet, "https://example.test", nil))); proxy == nil ||
		proxy.Host != "proxy.test:1" {
		t.Errorf("proxy %v", proxy)
	}
	if got := s.Secrets(); !slices.Equal(got, []string{"brave", "hunter2"}) {
		t.Errorf("secrets %q", got)
	}
}

func TestValuesAsPeopleWriteThem(t *testing.T) {
	tg, dc := telegram.Connector(), discord.Connector()
	s := must(Load([]string{"HOME=" + t.TempDir(), "TELEGRAM_ALLOWED_USERS=1, 2;03 ,",
		`TELEGRAM_ALLOWED_CHATS=["-100", -7]`, "SAYSO_SANDBOX=Off",
		"SAYSO_AUTO_APPROVE=edit_file, git  pull", "SAYSO_APPROVAL_TIMEOUT=7d", "SAYSO_DAILY_COST_CAP_USD=$0",
		"SAYSO_LOG_LEVEL=DEBUG",
		"SAYSO_APPROVAL_POLICY=READ_ONLY", "TELEGRAM_API_URL=http://bot.test/", "DISCORD_BOT_TOKEN=Bot abc",
		"SAYSO_WORKSPACE=~/work"},
		"", declaredBy(tg, dc)...))
	bot := tg.Connect(bridge.Network{})
	if !slices.Equal(bot.Owners, []string{"1", "2", "3"}) || !slices.Equal(bot.Places, []string{"-100", "-7"}) ||
		s.Sandbox || !slices.Equal(s.AutoApprove, []string{"edit_file", "git pull"}) ||
		s.ApprovalTimeout != 168*time.Hour ||
		*s.DailyCap != 0 || s.LogLevel != slog.LevelDebug || s.Policy != approval.ReadOnly ||
		tg.Settings[0].Text() != "http://bot.test" ||
		dc.Token.Text() != "abc" || s.Workspace != filepath.Join(s.Getenv("HOME"), "work") {
		t.Errorf("got %+v", s)
	}
}

func TestDotEnvAsPeopleSaveIt(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFFV=a\r\n":              "a",
		"\xff\xfeV\x00=\x00a\x00":    "a",
		"W=b\rV=a\r":                 "a",
		"  export\tV = \"a b\" # c":  "a b",
		"V=a # b # c":                "a",
		"V= # fill this in":          "",
		"V=#a#b":                     "#a#b",
		"V=pa$SWORD$(x)$":            "pa$SWORD$(x)$",
		`V="pa$SWORD\$\"\q\\"`:       `pa$SWORD$"\q\`,
		"W=b\nV=${W}/${X:-c}":        "b/c",
		`V='${W} \'`:                 `${W} \`,
		`V="C:\new\"`:                `C:\new\`,
		`V="C:\\new"`:                `C:\new`,
		"V=\"one\ntwo\\nthree\"\nW=": "one\ntwo\nthree",
		"V=a\nV=b\nV=":               "b",
		"V=it's=fine\u00a0":          "it's=fine",
	} {
		if s, err := load(t, text); err != nil || s.Getenv("V") != want {
			t.Errorf("%q gave %q, %v; want %q", text, s.Getenv("V"), err, want)
		}
	}
}

func TestAllFaultsAtOnceAndNoSecret(t *testing.T) {
	s, err := load(t, "SECRET\nA=\"SECRET\nB=\"b\"\nC=“SECRET”\nD=${SECRET}\nSAYSO_MAX_ITERATIONS=7",
		"SAYSO_APPROVAL_POLICY=SECRET", "DISCORD_ALLOWED_USERS=1,@SECRET", "SAYSO_MAX_RUNS=0",
		"SAYSO_DAILY_COST_CAP_USD=NaN",
		"SAYSO_DISABLED_TOOLS=a[", "SAYSO_MODEL=SECRET", "TELEGRAM_WEBHOOK_URL=https://x.test/SECRET",
		"SAYSO_APPROVAL_TIMEOUT=5",
		"SAYSO_MCP_CONFIG=~/none.json", "SAYSO_SANBDOX=on", "SEARXNG_URL=SECRET", "SAYSO_DATA_DIR=%APPDATA%/x")
	for _, want := range []string{
		"line 1: write NAME=value", "line 2: A has a quote", "line 4: C has curly", "line 5: D uses",
		"SAYSO_APPROVAL_POLICY takes one of read-only, low-risk, high-risk", "DISCORD_ALLOWED_USERS takes",
		"SAYSO_MAX_RUNS takes",
		"SAYSO_DAILY_COST_CAP_USD takes", "SAYSO_DISABLED_TOOLS takes", "SAYSO_MODEL takes", "needs SAYSO_HTTP_ADDR",
		"SAYSO_APPROVAL_TIMEOUT takes", "SAYSO_MCP_CONFIG: ", "did you mean SAYSO_SANDBOX?", "SEARXNG_URL takes",
		"SAYSO_DATA_DIR: only",
	} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in:\n%v", want, err)
		}
	}
	if strings.Contains(err.Error(), "SECRET") {
		t.Errorf("a value is quoted in:\n%v", err)
	}
	if s.MaxIterations != 7 || s.Getenv("B") != "b" || s.Policy != approval.LowRisk {
		t.Errorf("the good settings were lost: %+v", s)
	}
	dc := discord.Connector()
	_, _ = Load(s.Environ(), "", declaredBy(dc)...)
	if owners := dc.Connect(bridge.Network{}).Owners; owners != nil {
		t.Errorf("a part of a wrong list counts: %q", owners)
	}
}

func TestWorkspaceCannotReachOwnFiles(t *testing.T) {
	top := t.TempDir()
	at := func(name string) string { return filepath.Join(top, name) }
	for _, dir := range []string{"a/data", "b/skills", "c", "free", "start"} {
		_ = os.MkdirAll(at(dir), 0o755)
	}
	_ = os.WriteFile(at("c/mcp.json"), nil, 0o600)
	if err := errors.Join(os.Symlink(at("a"), at("link")), os.Symlink(at("c/mcp.json"), at("mcp.json"))); err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]string{
		"a": "data folder", "a/data": "data folder", "link": "data folder", "b": "skills", "b/skills/x": "skills",
		"c": "MCP file", "start": ".env", "c/mcp.json": "mcp.json", "free": "", "start/new": "", "a/data2": "",
	} {
		for _, name := range []string{"SAYSO_WORKSPACE", "SAYSO_SANDBOX_PATHS"} {
			_, err := Load([]string{name + "=" + at(folder), "SAYSO_DATA_DIR=" + at("a/data"),
				"SAYSO_SKILLS_DIR=" + at("b/skills"), "SAYSO_MCP_CONFIG=" + at("mcp.json")}, at("start/.env"),
				declaredBy()...)
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s=%s: got %v; want %q", name, folder, err, want)
			}
		}
	}
}

func TestWriteKeepsTheRest(t *testing.T) {
	path := dotEnvFile(t, "\uFEFF# mine\r\nexport A=\"1\r\n2\"\r\n\r\nB = kept # too\r\nA=again")
	if err := Write(path, map[string]string{"A": "new", "C": "a b"}); err != nil {
		t.Fatal(err)
	}
	if got := string(
		must(os.ReadFile(path))); got != "\uFEFF# mine\r\nexport A=new\r\n\r\nB = kept # too\r\nA=new\r\nC='a b'\r\n" {
		t.Errorf("got %q", got)
	}
	if mode := must(os.Stat(path)).Mode(); mode != 0o600 && os.PathSeparator == '/' {
		t.Errorf("mode %v", mode)
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	pieces := rapid.SampledFrom([]string{"a", "n", "é", " ", "\n", "#", "$", "${", "}", `"`, "'", `\`, "=", `C:\`, "“"})
	rapid.Check(t, func(t *rapid.T) {
		value := strings.TrimSpace(strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), ""))
		if err := Write(path, map[string]string{"V": value, "W": "w"}); err != nil {
			t.Fatal(err)
		}
		if s, err := loadTrusted([]string{"HOME=" + filepath.Dir(path)}, path); err != nil || s.Getenv("V") != value ||
			s.Getenv("W") != "w" {
			t.Fatalf("wrote %q, read %q, %v", value, s.Getenv("V"), err)
		}
	})
}
