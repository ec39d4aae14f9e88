package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sayso/sayso/bridge/record"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/room"
	"github.com/sayso/sayso/tools"
)

const (
	spoolFolder = "outbox"
	// volatileSpool is the bytes of unsent files that a store in memory holds.
	volatileSpool = 50 << 20
	// keepUnposted is how long a spooled file may wait for its post, as the calls beside its own may be slow.
	keepUnposted = 2 * time.Hour
)

// A spool holds the files of unsent posts outside the database: in a folder, or in memory if it has none.
type spool struct {
	dir string

	mu   sync.Mutex
	held map[string]heldFile
}

type heldFile struct {
	data  []byte
	size  int64
	since time.Time
}

// Spool returns a file with the size bytes that fill writes.
// It is deleted when the post that carries it leaves the outbox.
func (s *Store) Spool(name string, size int64, fill func(io.Writer) error) (tools.File, error) {
	id, write := record.NewID(), s.spool.toDisk
	if s.spool.dir == "" {
		write = s.spool.toMemory
	}
	if err := write(id, size, fill); err != nil {
		s.spool.remove(id)
		return tools.File{}, err
	}
	return tools.File{Name: name, Path: s.spool.prefix() + id}, nil
}

func (p *spool) prefix() string { return cmp.Or(p.dir, "memory") + string(filepath.Separator) }

// idOf returns "" for a file that is not from the spool.
func (p *spool) idOf(f *tools.File) string {
	if f == nil || !strings.HasPrefix(f.Path, p.prefix()) {
		return ""
	}
	return filepath.Base(f.Path)
}

func (p *spool) toDisk(id string, _ int64, fill func(io.Writer) error) error {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(p.prefix()+id, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(fill(room.Folder{Path: p.dir}.Writer(file)), file.Sync(), file.Close())
}

// toMemory takes its room before it reads, so that files that come at once cannot exceed it together.
func (p *spool) toMemory(id string, size int64, fill func(io.Writer) error) error {
	p.mu.Lock()
	left := int64(volatileSpool)
	for _, f := range p.held {
		left -= f.size
	}
	if size <= left {
		p.held[id] = heldFile{size: size, since: time.Now()}
	}
	p.mu.Unlock()
	if size > left {
		return fmt.Errorf("the disk is read-only, and memory has room for only %s more of unsent files; "+
			"send one at a time", human.Size(left))
	}
	data := bytes.NewBuffer(make([]byte, 0, size))
	err := fill(data)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held[id] = heldFile{data.Bytes(), size, time.Now()}
	return err
}

// attach points a post's file at its content.
func (p *spool) attach(f *tools.File, id string) {
	if p.dir != "" {
		f.Path = p.prefix() + id
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	f.Data = p.held[id].data
}

func (p *spool) remove(ids ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range ids {
		delete(p.held, id)
		if p.dir != "" {
			_ = os.Remove(p.prefix() + id) // sweep gets one that stays
		}
	}
}

// sweepSpool deletes the files that never got a post, as when a run was stopped or the process was killed.
func (s *Store) sweepSpool() error {
	since := map[string]time.Time{}
	s.spool.mu.Lock()
	for id, f := range s.spool.held {
		since[id] = f.since
	}
	s.spool.mu.Unlock()
	entries, _ := os.ReadDir(s.spool.dir) // there is no folder before the first file
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			since[e.Name()] = info.ModTime()
		}
	}
	posted, err := rows(s, plain[string], `SELECT spooled FROM outbox WHERE spooled != ''`)
	if err != nil {
		return err
	}
	maps.DeleteFunc(since, func(id string, t time.Time) bool {
		return slices.Contains(posted, id) || time.Since(t) < keepUnposted
	})
	s.spool.remove(slices.Collect(maps.Keys(since))...)
	return nil
}
