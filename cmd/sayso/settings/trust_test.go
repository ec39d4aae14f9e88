package settings

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/discord"
	"github.com/sayso/sayso/bridge/telegram"
	"github.com/sayso/sayso/internal/fspath"
)

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestAnUntrustedFileStopsOnlyIfItSetsASetting(t *testing.T) {
	data := t.TempDir()
	put(t, filepath.Join(data, "mcp.json"),
		`{"a":"${IN_MCP:-x}","b":"{env:OTHER_FORM}","c":"Bearer $BARE","d":"${input:api-key}","e":"${env:THIRD}"}`)
	put(t, filepath.Join(data, "providers.json"), `{"api_key":"${LAB_KEY}"}`)
	environ := []string{"HOME=" + t.TempDir(), "SAYSO_DATA_DIR=" + data, "SAYSO_SECRETS=GH_TOKEN@a.test",
		"GH_TOKEN=0123456789"}
	platforms := declaredBy(telegram.Connector(), discord.Connector())
	for name := range strings.FieldsSeq(`SAYSO_SANDBOX SAYSO_NOT_YET TELEGRAM_ALLOWED_USERS TELEGRAM_ALLOWD_USERS
		OPENAI_BASE_URL GOOGLE_GENERATIVE_AI_API_KEY ANTHROPIC_AUTH_TOKEN OLLAMA_HOST OPENAI_API SEARXNG_URL
		https_proxy NO_PROXY XDG_DATA_HOME GH_TOKEN IN_MCP OTHER_FORM BARE THIRD MCP_API_KEY LAB_KEY`) {
		for _, value := range []string{"HUSH", `"HUSH`, "${UNSET}"} {
			s, err := Load(environ, dotEnvFile(t, "PORT=80\nexport "+name+"="+value), platforms...)
			stop, _ := errors.AsType[*UntrustedError](err)
			if stop == nil || !slices.Equal(stop.Names, []string{name}) || s.Getenv(name) == "HUSH" {
				t.Errorf("%s=%s: got %v", name, value, err)
			}
		}
	}
	for _, text := range []string{"", "PORT=80\nSTRIPE_API_KEY=k\nAPP_BASE_URL=x\nTELEGRAM_CHAT_ID=1\nTZ=UTC",
		"source ./other.sh\nPORT=\"80", "\x00GITCRYPT\x00\x01\x02",
		"PORT=80\nOPENAI_API_KEY=\nSAYSO_MODEL=''\n#SAYSO_SANDBOX=off"} {
		if s, err := Load(environ, dotEnvFile(t, text)); err != nil || len(s.Files) > 0 || s.Getenv("PORT") != "" {
			t.Errorf("%q: read %q, %v", text, s.Files, err)
		}
	}
	virtualenv := filepath.Join(t.TempDir(), ".env")
	put(t, filepath.Join(virtualenv, "pyvenv.cfg"), "")
	if _, err := Load(environ, virtualenv); err != nil {
		t.Error(err)
	}
}

func TestTrustIsForOneTextInOnePlace(t *testing.T) {
	const text = "SAYSO_MAX_RUNS=3\n"
	environ, path := []string{"HOME=" + t.TempDir()}, dotEnvFile(t, text)
	shown := must(ReadLocal(environ, path))
	put(t, path, text+"SAYSO_SANDBOX=off\n") // while the question waits
	if err := shown.Trust(); err != nil {
		t.Fatal(err)
	}
	if s, _ := Load(environ, path); s.Untrusted == nil || !s.Untrusted.Changed || !s.Sandbox {
		t.Errorf("a change went through: %v", s.Untrusted)
	}
	put(t, path, text)
	if s := must(Load(environ, path)); s.MaxRuns != 3 {
		t.Error("the trusted text does not apply")
	}
	linkedFile, linkedFolder := filepath.Join(t.TempDir(), ".env"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Symlink(path, linkedFile), os.Symlink(filepath.Dir(path), linkedFolder)); err != nil {
		t.Skip("no links here:", err)
	}
	for other, trusted := range map[string]bool{dotEnvFile(t, text): false, linkedFile: false,
		linkedFolder + "/.env": true} {
		if _, err := Load(environ, other); trusted != (err == nil) {
			t.Errorf("%s: got %v", other, err)
		}
	}
}

func TestNoFileMovesTheRecordAndNoToolReachesIt(t *testing.T) {
	home, forged := t.TempDir(), t.TempDir()
	path := dotEnvFile(t, "SAYSO_SANDBOX=off\nXDG_CONFIG_HOME="+forged+"\nHOME="+forged+"\nSAYSO_DATA_DIR="+forged)
	must(loadTrusted([]string{"HOME=" + forged, "XDG_CONFIG_HOME=" + forged}, path))
	if s, _ := Load([]string{"HOME=" + home}, path); s.Untrusted == nil {
		t.Error("the file brought its own record")
	}
	s := must(loadTrusted([]string{"HOME=" + home}, path))
	if !fspath.Inside(s.trustRecords, home) || !slices.Contains(s.OwnPaths(), s.trustRecords) {
		t.Errorf("the record is in %s", s.trustRecords)
	}
	for _, name := range []string{"SAYSO_WORKSPACE", "SAYSO_SANDBOX_PATHS", "SAYSO_READ_PATHS"} {
		if _, err := Load([]string{"HOME=" + home, name + "=" + s.trustRecords}, ""); err == nil {
			t.Errorf("%s opens the record", name)
		}
	}
}

func TestLinesShowWhereThingsGoAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"OPENAI_API_KEY=HUSH":              "OPENAI_API_KEY=(hidden)",
		"DATABASE_URL=postgres://HUSH":     "DATABASE_URL=(hidden)",
		"SAYSO_MODEL=sk-HUSH":              "SAYSO_MODEL=(hidden)",
		"SAYSO_SECRETS=GH@a.test":          "SAYSO_SECRETS=GH@a.test",
		"https_proxy=me:HUSH@proxy.test:1": "https_proxy=(hidden)@proxy.test:1",
		"SEARXNG_URL=https://me:HUSH@a.test/x?key=HUSH": "SEARXNG_URL=" +
			"https://(hidden)@a.test/x?key=(hidden)",
		"OPENAI_BASE_URL=https://a.test/${MINE}":                       "OPENAI_BASE_URL=https://a.test/${MINE}",
		"OPENAI_BASE_URL=${UNSET:-https://a.test}":                     "OPENAI_BASE_URL=https://a.test",
		"A=https://a.test\nOPENAI_BASE_URL=${A}":                       "OPENAI_BASE_URL=https://a.test",
		"A_TOKEN=1:HUSH5678\nTELEGRAM_WEBHOOK_URL=http://a/1:HUSH5678": "TELEGRAM_WEBHOOK_URL=http://a/",
		"NODE_EXTRA_CA_CERTS=./ca.pem":                                 "NODE_EXTRA_CA_CERTS=./ca.pem",
		"SAYSO_WORKSPACE=\"a\x1b[2K\\n\u202eb\"":                       `SAYSO_WORKSPACE="a\x1b[2K\n\u202eb"`,
	} {
		lines, _ := must(ReadLocal([]string{"HOME=/home/me", "MINE=HUSH"},
			dotEnvFile(t, text))).Lines(declaredBy(telegram.Connector())...)
		if got := strings.Join(lines, "\n"); !strings.Contains(got, want) || strings.Contains(got, "HUSH") {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestWhatIsWrittenIsWhatIsTrusted(t *testing.T) {
	values := map[string]string{"SAYSO_MAX_RUNS": "3"}
	for _, text := range []string{"", "# é", "\uFEFFA=1\r\n", "\xff\xfeA\x00=\x001\x00", "# caf\xe9\n"} {
		environ, path := []string{"HOME=" + t.TempDir()}, dotEnvFile(t, text)
		before := must(ReadLocal(environ, path))
		if err := errors.Join(Write(path, values), before.With(values).Trust()); err != nil {
			t.Fatal(err)
		}
		if s, err := Load(environ, path); err != nil || s.MaxRuns != 3 {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
