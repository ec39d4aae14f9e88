package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso/sayso/bridge"
	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/tools"
)

func spooled(s *Store, size int) (tools.File, error) {
	return s.Spool("a.bin", int64(size), func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Repeat("x", size))
		return err
	})
}

func posting(f tools.File, tag string) record.Change {
	post := record.Post{To: bridge.Address{Platform: "t", Chat: "1"}, Tag: tag, Message: bridge.Message{File: &f}}
	return record.Change{Writes: record.Writes{Posts: []record.Post{post}}}
}

func TestAFileWaitsOutsideTheDatabaseUntilItsPostGoes(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir))
	for _, tag := range []string{"sent", "withdrawn"} {
		check(t, s.Commit(posting(must(spooled(s, 1<<20)), tag)))
	}
	orphan := must(spooled(s, 10))
	breaksOff := func(io.Writer) error { return io.ErrUnexpectedEOF }
	if _, err := s.Spool("b", 1, breaksOff); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a failed copy gave %v", err)
	}
	check(t, s.Close())
	if size := must(os.Stat(filepath.Join(dir, FileName))).Size(); size > 1<<19 {
		t.Errorf("the database has %d bytes", size)
	}

	moved := filepath.Join(t.TempDir(), "moved")
	check(t, os.Rename(dir, moved))
	s = open(t, moved)
	left := func() int { return len(must(os.ReadDir(filepath.Join(moved, spoolFolder)))) }
	for _, e := range must(os.ReadDir(filepath.Join(moved, spoolFolder))) {
		check(t, os.Chtimes(filepath.Join(moved, spoolFolder, e.Name()), time.Time{}, time.Now().Add(-keepUnposted)))
	}
	check(t, s.Prune())
	post := must(s.NextPost("t:1"))
	if left() != 2 || len(must(os.ReadFile(post.Message.File.Path))) != 1<<20 {
		t.Errorf("%d files are left, and %s should be the only one gone", left(), orphan.Path)
	}
	check(t, s.Commit(record.Change{Sent: post.ID, Withdrawn: "withdrawn"}))
	check(t, s.Commit(posting(tools.File{Name: "next", Data: []byte("x")}, "")))
	if next := must(s.NextPost("t:1")); left() != 0 || next.ID <= post.ID+1 {
		t.Errorf("%d files are left, or id %d was given twice", left(), next.ID)
	}
}

func TestAStoreInMemoryRefusesFilesPastItsRoom(t *testing.T) {
	s := must(OpenVolatile())
	defer s.Close()
	check(t, s.Commit(said("t:2", "other", "Another chat's conversation.")))
	check(t, s.Commit(posting(must(spooled(s, 35<<20)), "first")))
	if _, err := spooled(s, 35<<20); err == nil || !strings.Contains(err.Error(), "15 MB more") {
		t.Errorf("the second file gave %v", err)
	}
	if got := len(must(s.NextPost("t:1")).Message.File.Data); got != 35<<20 || must(s.Log("other")).Last != 1 {
		t.Errorf("the first file has %d bytes, or a conversation is gone", got)
	}
	check(t, s.Commit(record.Change{Withdrawn: "first"}))
	must(spooled(s, 35<<20))
}
