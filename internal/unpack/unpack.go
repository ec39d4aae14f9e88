// Package unpack reads what lies inside archives and compressed files, without writing anything to the disk.
package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

const (
	maxDepth    = 8        // wrappings round one file; a .tar.gz has two
	maxUnpacked = 2 << 30  // bytes, at all depths together
	maxInnerZip = 64 << 20 // bytes of the zip files inside others that are open at once, which takes memory
	maxWindow   = 64 << 20 // bytes of memory that one unpacker may ask for, which is what xz -9 does
	tarMagicAt  = 257
)

// ErrTooMuch says that a file could not be read to its end within the limits.
var ErrTooMuch = errors.New("it unpacks to over 2 GB, needs over 64 MB of memory for that, or is packed over 8 times")

// A Visit gets one file. The name is "" for content that has none. An error ends the walk, which returns it.
type Visit func(name string, content io.Reader) error

// Walk visits all that is packed in a file with tar, zip, gzip, bzip2, xz or zstd, in any combination.
// It goes by content, not by names. Of a damaged archive it visits what can be read.
func Walk(ctx context.Context, file io.ReaderAt, size int64, visit Visit) error {
	w := &walker{ctx: ctx, visit: visit, left: maxUnpacked, memory: maxInnerZip}
	if archive, _ := zip.NewReader(file, size); archive != nil { // which need not start at the first byte
		w.zip(archive, 1)
	} else {
		w.walk("", io.NewSectionReader(file, 0, size), 0)
	}
	return w.err
}

type walker struct {
	ctx          context.Context
	visit        Visit
	left, memory int64
	err          error // what ended the walk
}

func (w *walker) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// noteLimit tells an unpacker that lacks memory from one that has met damage, after which nothing is left to see.
func (w *walker) noteLimit(err error) {
	if errors.Is(err, xz.ErrMemlimit) ||
		errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		w.fail(ErrTooMuch)
	}
}

func (w *walker) walk(name string, content io.Reader, depth int) {
	if depth > maxDepth {
		w.fail(ErrTooMuch)
		return
	}
	in := bufio.NewReader(metered{w, content})
	peeked, _ := in.Peek(tarMagicAt + 5)
	switch start := string(peeked); {
	case strings.HasPrefix(start, "\x1f\x8b\x08"):
		if unzipped, err := gzip.NewReader(in); err == nil {
			w.walk(unzipped.Name, unzipped, depth+1)
		}
	case strings.HasPrefix(start, "BZh") && strings.Index(start, "1AY&SY") == 4:
		w.walk("", bzip2.NewReader(in), depth+1)
	case strings.HasPrefix(start, "\xfd7zXZ\x00"):
		unpacked, err := xz.NewReader(in, maxWindow)
		if w.noteLimit(err); err == nil {
			w.walk("", unpacked, depth+1)
		}
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"):
		unpacked, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxWindow))
		if err == nil {
			defer unpacked.Close()
			w.walk("", unpacked, depth+1)
		}
	case strings.HasPrefix(start, "PK\x03\x04") && depth > 0:
		w.innerZip(name, in, depth+1)
	case len(start) > tarMagicAt && start[tarMagicAt:] == "ustar":
		entries := tar.NewReader(in)
		for h, err := entries.Next(); err == nil && w.err == nil; h, err = entries.Next() {
			w.walk(h.Name, entries, depth+1)
		}
	case depth > 0 && w.err == nil:
		w.fail(w.visit(name, in))
	}
}

func (w *walker) innerZip(name string, content io.Reader, depth int) {
	data, _ := io.ReadAll(io.LimitReader(content, w.memory+1))
	size := int64(len(data))
	if size > w.memory {
		w.fail(ErrTooMuch)
		return
	}
	w.memory -= size
	defer func() { w.memory += size }()
	if archive, _ := zip.NewReader(bytes.NewReader(data), size); archive != nil {
		w.zip(archive, depth)
	} else if w.err == nil {
		w.fail(w.visit(name, bytes.NewReader(data)))
	}
}

func (w *walker) zip(archive *zip.Reader, depth int) {
	for _, file := range archive.File {
		if w.err != nil {
			return
		}
		if content, err := file.Open(); err == nil {
			w.walk(file.Name, content, depth)
			content.Close()
		}
	}
}

// A metered reader counts towards the walk's limit.
// It ends where its content is damaged, as an unpacker's output would.
type metered struct {
	walker  *walker
	content io.Reader
}

func (m metered) Read(p []byte) (int, error) {
	w := m.walker
	if w.fail(context.Cause(w.ctx)); w.err != nil {
		return 0, io.EOF
	}
	n, err := m.content.Read(p)
	if w.left -= int64(n); w.left < 0 {
		w.fail(ErrTooMuch)
	}
	if err != nil {
		w.noteLimit(err)
		err = io.EOF
	}
	return n, err
}
