package undo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"sync"

	"github.com/restic/chunker"

	"github.com/sayso/sayso/internal/wait"
)

// A file is copied in parts whose ends depend on its content, so that a small edit of a large file adds one part.
const (
	minPart         = 64 << 10
	maxPart         = 512 << 10
	averagePartBits = 17
	// partPolynomial decides where parts end. With another, no stored file would compare as the same.
	partPolynomial = chunker.Pol(0x3DA3358B4DC173)

	blockSize = 4 << 10
	// maxSingleSyncs is the most files that are flushed one by one. Past it, flushing the file system is quicker.
	maxSingleSyncs = 32
)

var (
	errNoRoom = errors.New("there is no room for a copy")
	errGone   = errors.New("its copy is gone or damaged")
)

// intake is what a vault has taken in since its last commit.
type intake struct {
	mu       sync.Mutex
	parts    map[string]int64 // their sizes, by name; no list names them yet
	unsynced []string
	// uncounted says that the file of that name has been made.
	uncounted bool
	// full says that nothing more can be dropped to make room.
	full bool
}

// sums gives the sums of an entry's parts.
func (e entry) sums() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := e.Parts; len(rest) >= sha256.Size; rest = rest[sha256.Size:] {
			if !yield(rest[:sha256.Size]) {
				return
			}
		}
	}
}

func partName(sum string) string { return hex.EncodeToString([]byte(sum)) }

func onDisk(size int64) int64 { return (size/blockSize + 1) * blockSize }

// put copies content of about the given size, and returns its Parts.
func (v *vault) put(ctx context.Context, content io.Reader, size int64) (parts string, err error) {
	content = wait.Reader(ctx, io.LimitReader(content, size))
	if size <= minPart {
		data := make([]byte, size)
		n, err := io.ReadFull(content, data)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return "", err
		}
		return v.putPart(data[:n])
	}
	pieces := chunker.New(content, partPolynomial, chunker.WithBoundaries(minPart, maxPart),
		chunker.WithAverageBits(averagePartBits), chunker.WithBuffer(make([]byte, minPart)))
	var sums []byte
	for piece := (chunker.Chunk{}); ; {
		if piece, err = pieces.Next(piece.Data); errors.Is(err, io.EOF) {
			return string(sums), nil
		} else if err != nil {
			return "", err
		}
		sum, err := v.putPart(piece.Data)
		if err != nil {
			return "", err
		}
		sums = append(sums, sum...)
	}
}

func (v *vault) putPart(data []byte) (sum string, err error) {
	digest := sha256.Sum256(data)
	sum = string(digest[:])
	if needed, err := v.admit(partName(sum), int64(len(data))); !needed {
		return sum, err
	}
	// If this is cut off, the part's size gives that away, and it is written again.
	return sum, os.WriteFile(v.path(partsDir, partName(sum)), data, 0o600)
}

// admit reports whether a part has yet to be written, and if so makes room for it within the limit.
func (v *vault) admit(name string, size int64) (needed bool, err error) {
	in, path := &v.intake, v.path(partsDir, name)
	in.mu.Lock()
	defer in.mu.Unlock()
	if _, fresh := in.parts[name]; fresh {
		return false, nil
	}
	if in.parts == nil {
		in.parts = map[string]int64{}
	}
	if info, err := os.Stat(path); err == nil && info.Size() == size {
		in.parts[name] = size
		return false, nil
	}
	if err := v.makeRoom(onDisk(size)); err != nil {
		return false, err
	}
	if !in.uncounted {
		if err := os.WriteFile(v.path(uncountedFile), nil, 0o600); err != nil {
			return false, err
		}
		in.uncounted = true
	}
	v.Used += onDisk(size)
	in.parts[name], in.unsynced = size, append(in.unsynced, path)
	return true, nil
}

// flush makes what the vault has taken in safe from a power cut.
func (v *vault) flush() error {
	if len(v.intake.unsynced) > maxSingleSyncs && syncFileSystem(v.dir) {
		return nil
	}
	folders := map[string]bool{}
	for _, path := range v.intake.unsynced {
		folders[filepath.Dir(path)] = true
		if err := syncPath(path, os.O_RDWR); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	for folder := range folders {
		_ = syncPath(folder, os.O_RDONLY) // Not every system can flush a folder.
	}
	return nil
}

func syncPath(path string, flag int) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// writeContent writes a file's content from its copy, and fails with errGone if that is not sound.
func (v *vault) writeContent(ctx context.Context, w io.Writer, e entry) error {
	if e.Parts == "" {
		whole, err := v.openWhole(e)
		if err != nil {
			return err
		}
		defer whole.Close()
		_, err = io.Copy(w, wait.Reader(ctx, whole))
		return err
	}
	for sum := range e.sums() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		data, err := os.ReadFile(v.path(partsDir, partName(sum)))
		if digest := sha256.Sum256(data); err != nil || string(digest[:]) != sum {
			return errGone
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// readAll returns the content of a file of at most limit bytes.
func (v *vault) readAll(e entry, limit int64) ([]byte, error) {
	if e.Kind != file || e.Size > limit {
		return nil, errGone
	}
	var content bytes.Buffer
	err := v.writeContent(context.Background(), &content, e)
	return content.Bytes(), err
}

// canMake reports whether an entry can be made again from what the vault holds now.
func (v *vault) canMake(ctx context.Context, e entry) bool {
	switch {
	case e.Kind != file:
		return e.isKept()
	case e.Parts != "":
		return v.writeContent(ctx, io.Discard, e) == nil
	}
	return v.hasWhole(e)
}
