package backup

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/bridge/store"
	"github.com/sayso/sayso/internal/secret"
)

const servers = `{"mcpServers": { // where the tools are
	"a": {"command": "npx", "args": ["-y", "keyring-server", "--api-key", "HUSH1", "--token=HUSH2",
			"--key-file", "/etc/a.pem",
		"--header", "Authorization: Bearer HUSH3", "postgres://me:HUSH4@db/shop", "HUSH-known"],
		"env": {"REGION": "eu-west-1", "GITHUB_PAT": "HUSH5", "OTHER_KEY": "${OTHER_KEY}",
			"MAX_TOKENS": "4096", "GIT_AUTHOR_NAME": "Ann"}},
	// "old": {"env": {"API_KEY": "HUSH6"}},
	"b": {"disabled": true, "url": "https://b.example/mcp?team=7&apiKey=HUSH7", "headers": {"X-Auth": "HUSH8"},
		"oauth": {"clientId": "sayso", "clientSecret": "HUSH\u0039"}},
}}`

func TestOnlyKeysLeaveTheConfiguration(t *testing.T) {
	clean, err := newKeyFinder(secret.NewSet("HUSH-known")).fromJSON(servers)
	if err != nil || strings.Contains(clean, "HUSH") {
		t.Errorf("%v: %s", err, clean)
	}
	for _, want := range []string{"// where the tools are",
		`"keyring-server", "--api-key", "[secret]", "--token=[secret]"`, "/etc/a.pem",
		"postgres://me:[secret]@db/shop", "eu-west-1", "${OTHER_KEY}", "4096", "Ann", "?team=7&apiKey=[secret]",
		`"sayso"`} {
		if !strings.Contains(clean, want) {
			t.Errorf("%s is missing from %s", want, clean)
		}
	}
}

func FuzzConfigurationStaysJSON(f *testing.F) {
	f.Add(servers)
	f.Add(`["x://a:b@c", "//a:b@c?key=1#@"]`)
	keys := newKeyFinder(secret.Set{})
	f.Fuzz(func(t *testing.T, text string) {
		if clean, err := keys.fromJSON(text); err == nil {
			_, err = hujson.Parse([]byte(clean))
			ok(t, err)
		}
	})
}

func TestAPlainBackupHoldsNoKey(t *testing.T) {
	top := t.TempDir()
	to := target(top)
	plant(t, top, map[string]string{"etc/mcp.json": servers, "etc/sayso.env": "A=HUSH",
		"data/restored-local.env": "A=HUSH",
		"data/history":            "my key is HUSH-known\n", "data/homes/mcp-a/.mcp-auth/t": "HUSH",
		"work/novel.txt": "chapter one"})
	db, err := store.Open(to.DataDir)
	ok(t, err, db.Commit(record.Change{Writes: record.Writes{Values: []record.Value{
		{Scope: "mcp-account:mail", Key: "session", Value: "HUSH"},
		{Scope: "mcp-servers", Key: "zap", Value: "https://z.example/?key=HUSH"},
		{Scope: "mcp-servers", Key: "wiki", Value: "https://wiki.example"}}}}))
	ok(t, db.Close())
	from := Source{DataDir: to.DataDir, Parts: to.Parts, Secrets: secret.NewSet("HUSH-known"), Keys: true,
		Settings: []Part{{"sayso.env", filepath.Join(top, "etc", "sayso.env")}}}
	write := func(path string) (notes, content string) {
		lines, err := Write(t.Context(), path, from)
		file, err2 := os.Open(path)
		ok(t, err, err2)
		defer file.Close()
		unzipped, err := gzip.NewReader(file)
		ok(t, err)
		data, err := io.ReadAll(unzipped)
		ok(t, err)
		return strings.Join(lines, "\n"), string(data)
	}
	if notes, content := write(filepath.Join(top, "work", "all")); notes != "" || !strings.Contains(content, servers) {
		t.Errorf("a backup with keys is not whole: %s", notes)
	}
	from.Keys = false
	plain := filepath.Join(top, "plain")
	notes, content := write(plain)
	if strings.Contains(content, "HUSH") || !strings.Contains(content, "chapter one") ||
		!strings.Contains(content, "wiki.example") {
		t.Error("the plain backup holds a key, or lacks something else")
	}
	for _, want := range []string{"mcp.json", "sayso.env", "restored-local.env", "history",
		"server mail", "server zap", "earlier backup"} {
		if !strings.Contains(notes, want) {
			t.Errorf("%s is not named in %s", want, notes)
		}
	}

	to.Replace = true
	_, err = restore(t, plain, to)
	if ok(t, err); tree(t, top)["etc/mcp.json"] != servers {
		t.Error("a file without keys has replaced one with them")
	}
	elsewhere := t.TempDir()
	notes, err = restore(t, plain, target(elsewhere))
	got := tree(t, elsewhere)
	if err != nil || !strings.Contains(notes, "put them back") || !strings.Contains(got["etc/mcp.json"], "eu-west-1") ||
		got["data/history"] != "my key is [secret]\n" {
		t.Errorf("%v, %s: %q", err, notes, got)
	}
}
