package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso/sayso/bridge/store"
)

func ok(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// plant makes files under top. A content that starts with an arrow makes a link.
func plant(t *testing.T, top string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(top, name)
		ok(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			ok(t, os.Symlink(target, path))
		} else {
			ok(t, os.WriteFile(path, []byte(content), 0o700))
		}
	}
}

// tree is the inverse of plant, without databases.
func tree(t *testing.T, top string) map[string]string {
	files := map[string]string{}
	ok(t, filepath.WalkDir(top, func(path string, e fs.DirEntry, err error) error {
		name, _ := filepath.Rel(top, path)
		if target, err := os.Readlink(path); err == nil {
			files[filepath.ToSlash(name)] = "->" + target
		} else if !e.IsDir() && !strings.HasPrefix(e.Name(), store.FileName) {
			content, _ := os.ReadFile(path)
			files[filepath.ToSlash(name)] = string(content)
		}
		return err
	}))
	return files
}

func target(top string) Target {
	return Target{DataDir: filepath.Join(top, "data"),
		Parts: []Part{{"workspace", filepath.Join(top, "work")}, {"mcp.json", filepath.Join(top, "etc", "mcp.json")}}}
}

// archive backs up a new Sayso that has these files.
func archive(t *testing.T, files map[string]string) string {
	top := t.TempDir()
	from := target(top)
	plant(t, top, files)
	ok(t, os.MkdirAll(from.DataDir, 0o700), os.MkdirAll(filepath.Join(top, "work"), 0o700))
	db, err := store.Open(from.DataDir)
	ok(t, err)
	defer db.Close()
	path := filepath.Join(top, "work", "all.tar.gz") // inside what it holds
	warnings, err := Write(t.Context(), path, Source{DataDir: from.DataDir, Parts: from.Parts})
	if err != nil || len(warnings) > 0 {
		t.Fatal(err, warnings)
	}
	return path
}

func restore(t *testing.T, path string, to Target) (string, error) {
	b, err := Open(t.Context(), path)
	if err != nil {
		return "", err
	}
	notes, err := b.Restore(t.Context(), to)
	return strings.Join(notes, "\n"), err
}

func TestAllComesBackButCachesAndLinkedFiles(t *testing.T) {
	kept := map[string]string{"data/workspaces/a/inbox/é 1.txt": "one", "data/outbox/f": "queued",
		"data/homes/a/.gitconfig":            "me",
		"work/" + strings.Repeat("long", 50): "", "work/out": "->../private", "etc/mcp.json": "{}",
		"data/checkpoints/x": "old", "data/undo/a/b": "copy", "data/downloads/c.png": "chart", "work/lock": "mine"}
	all := map[string]string{"private": "outside", "data/serve.lock": "", "data/cache/x": "",
		"data/checkpoints/lock": "",
		"data/undo/a/lock":      "", "data/homes/mcp-a/.npm/x": "", "data/homes/a/.cache/x": ""}
	maps.Copy(all, kept)
	top := t.TempDir()
	_, err := restore(t, archive(t, all), target(top))
	ok(t, err)
	if got := tree(t, top); !maps.Equal(got, kept) {
		t.Errorf("got %q", got)
	}
	_, err = os.Stat(filepath.Join(top, "data", store.FileName))
	ok(t, err)
}

func TestWhatIsThereIsKeptOrMovedAside(t *testing.T) {
	path, top := archive(t, map[string]string{"work/a": "old", "etc/mcp.json": "{}"}), t.TempDir()
	plant(t, top, map[string]string{"work/a": "new"})
	to := target(top)
	notes, err := restore(t, path, to)
	if got := tree(t, top); err != nil || got["work/a"] != "new" || got["etc/mcp.json"] != "{}" ||
		!strings.Contains(notes, "Kept") {
		t.Errorf("%v, %s: %q", err, notes, got)
	}
	plant(t, top, map[string]string{"data/sayso.db-wal": "the old database's"})
	to.Replace = true
	_, err = restore(t, path, to)
	ok(t, err)
	aside, _ := filepath.Glob(filepath.Join(top, "work"+asideMark+"*", "a"))
	if _, err := os.Stat(filepath.Join(top, "data", "sayso.db-wal")); err == nil || len(aside) != 1 ||
		tree(t, top)["work/a"] != "old" {
		t.Errorf("got %q", tree(t, top))
	}
}

func TestABadBackupChangesNothing(t *testing.T) {
	good, err := os.ReadFile(archive(t, map[string]string{"work/a": "a"}))
	ok(t, err)
	with := func(entries ...*tar.Header) []byte {
		var out bytes.Buffer
		zipped := gzip.NewWriter(&out)
		w := tar.NewWriter(zipped)
		for _, h := range append([]*tar.Header{{Name: store.FileName}}, entries...) {
			ok(t, w.WriteHeader(h))
		}
		ok(t, w.Close(), zipped.Close())
		return out.Bytes()
	}
	link := func(name string, kind byte) *tar.Header {
		return &tar.Header{Name: name, Typeflag: kind, Linkname: ".."}
	}
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{good[:len(good)-5], "cut short"},
		{good[:len(good)/2], "cut short"},
		{[]byte("some text"), "not made by"},
		{[]byte(sqliteMagic + strings.Repeat("\x00", 4096)), "not made by"},
		{[]byte(sqliteMagic + strings.Repeat("\x01", 4096)), "cannot be used"},
		{with(&tar.Header{Name: "data/../../x"}), "no backup has"},
		{with(&tar.Header{Name: "workspace/a/../../x"}), "no backup has"},
		{with(&tar.Header{Name: "/x"}), "no backup has"},
		{with(&tar.Header{Name: "data/sayso.db-wal"}), "no backup has"},
		{with(link("workspace", tar.TypeSymlink)), "no backup has"},
		{with(link("workspace/a", tar.TypeLink)), "no backup has"},
		{with(link("workspace/a", tar.TypeSymlink), &tar.Header{Name: "workspace/a/x"}), "no backup has"},
	} {
		path, top := filepath.Join(t.TempDir(), "backup"), t.TempDir()
		ok(t, os.WriteFile(path, c.content, 0o600))
		if _, err := restore(t, path, target(top)); err == nil || !strings.Contains(err.Error(), c.want) ||
			len(tree(t, top)) > 0 {
			t.Errorf("got %v and %q; want %q", err, tree(t, top), c.want)
		}
	}
}
