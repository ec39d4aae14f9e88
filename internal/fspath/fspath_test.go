//go:build unix

package fspath

import (
	"errors"
	"os"
	"testing"
)

func TestInsideGoesBySpellingAndLeadsIntoByTheDisk(t *testing.T) {
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(root+"/a", 0o700), os.Mkdir(root+"/b", 0o700),
		os.Symlink("a", root+"/alias"), os.Symlink("../b", root+"/a/out")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path, folder      string
		inside, leadsInto bool
	}{
		{"/a", "/a", true, true},
		{"/a/new/file", "/a/", true, true},
		{"/missing/file", "/missing", true, true},
		{"/a/..file", "/a", true, true},
		{"/ab", "/a", false, false},
		{"/a/../b", "/a", false, false},
		{"/alias/file", "/a", false, true},
		{"/a/file", "/alias", false, true},
		{"/a/out/file", "/a", true, false},
		{"/a/out/file", "/b", false, true},
	} {
		path, folder := root+c.path, root+c.folder
		if Inside(path, folder) != c.inside || LeadsInto(path, folder) != c.leadsInto {
			t.Errorf("%+v: got %v, %v", c, Inside(path, folder), LeadsInto(path, folder))
		}
	}
	if !PassesThrough(root+"/alias/out/file", root+"/a") || PassesThrough(root+"/b", root+"/a") {
		t.Error("only a path with the folder on its way passes through it")
	}
	if Inside("file", "") || LeadsInto(root, "") || !Inside(root, "/") {
		t.Error(`"" must hold nothing, and "/" everything`)
	}
}
