package unpack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

// These are "the text", as the programs pack it.
const (
	bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xa0\x99\x59\x44\x00\x00\x02\x91\x80\x40\x00\x02\x40\x04" +
		"\x40\x20\x00\x21\x86\x81\x9a\x09\x44\x4d\xb8\xbb\x92\x29\xc2\x84\x85\x04\xca\xca\x20"
	xzipped = "\xfd\x37\x7a\x58\x5a\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01\x1c\x00\x00\x00\x10\xcf\x58\xcc" +
		"\x01\x00\x07\x74\x68\x65\x20\x74\x65\x78\x74\x00\x4f\xa1\x40\x0a\x58\x7e\x17\x42\x00\x01\x20\x08" +
		"\xbb\x19\xd9\xbb\x1f\xb6\xf3\x7d\x01\x00\x00\x00\x00\x04\x59\x5a"
	zstded = "\x28\xb5\x2f\xfd\x04\x58\x41\x00\x00\x74\x68\x65\x20\x74\x65\x78\x74\x62\xad\x49\x3c"
	// These two ask for 128 MB of memory.
	wideXZ = "\xfd\x37\x7a\x58\x5a\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01\x1e\x00\x00\x00\x9b\x07\x51\x66" +
		"\x01\x00\x07\x74\x68\x65\x20\x74\x65\x78\x74\x00\x4f\xa1\x40\x0a\x58\x7e\x17\x42\x00\x01\x20\x08" +
		"\xbb\x19\xd9\xbb\x1f\xb6\xf3\x7d\x01\x00\x00\x00\x00\x04\x59\x5a"
	wideZstd = "\x28\xb5\x2f\xfd\x04\x88\x41\x00\x00\x74\x68\x65\x20\x74\x65\x78\x74\x62\xad\x49\x3c"
)

// These write to memory, which cannot fail.

func gzipped(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content)
	_ = w.Close()
	return out.Bytes()
}

func tarred(content []byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	_ = w.WriteHeader(&tar.Header{Name: "empty"})
	_ = w.WriteHeader(&tar.Header{Name: "file", Size: int64(len(content))})
	_, _ = w.Write(content)
	_ = w.Close()
	return out.Bytes()
}

func zipped(content []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	file, _ := w.Create("file")
	_, _ = file.Write(content)
	_ = w.Close()
	return out.Bytes()
}

func read(ctx context.Context, file []byte) (string, error) {
	var all strings.Builder
	err := Walk(ctx, bytes.NewReader(file), int64(len(file)), func(_ string, content io.Reader) error {
		_, err := io.Copy(&all, content)
		return err
	})
	return all.String(), err
}

func TestWalkFindsWhatIsPacked(t *testing.T) {
	text := []byte("the text")
	whole := gzipped(text)
	files := [][]byte{[]byte(bzipped), []byte(xzipped), tarred([]byte(zstded)),
		whole[:len(whole)-4], append([]byte("#!/bin/sh\n"), zipped(text)...)}
	packers := []func([]byte) []byte{gzipped, tarred, zipped}
	for _, inner := range packers {
		for _, middle := range packers {
			for _, outer := range packers {
				files = append(files, inner(text), outer(middle(inner(text))))
			}
		}
	}
	for i, file := range files {
		if got, err := read(t.Context(), file); err != nil || got != string(text) {
			t.Errorf("file %d gives %q, %v", i, got, err)
		}
	}
	if got, err := read(t.Context(), text); got != "" || err != nil {
		t.Errorf("a plain file gives %q, %v", got, err)
	}
}

func TestWalkSaysWhenItCannotSeeAll(t *testing.T) {
	file := []byte("the text")
	for range maxDepth + 1 {
		file = gzipped(file)
	}
	for i, file := range [][]byte{file, []byte(wideXZ), []byte(wideZstd)} {
		if _, err := read(t.Context(), file); !errors.Is(err, ErrTooMuch) {
			t.Errorf("file %d gives %v", i, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := read(ended, gzipped(nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(gzipped(tarred(zipped([]byte("a")))))
	f.Add(tarred(zipped([]byte("a"))))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := read(t.Context(), file); err != nil && !errors.Is(err, ErrTooMuch) {
			t.Error(err)
		}
	})
}
