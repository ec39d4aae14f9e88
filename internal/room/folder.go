package room

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
)

// MemberLimit is the most that the files in a member's folder may take up.
const MemberLimit = 500 << 20

// A Folder is a place that Sayso itself writes files to. It need not exist yet.
type Folder struct {
	Path  string
	Limit int64 // bytes for all its files together; 0 is none
}

// Workspace is the folder at path as an owner, or else a member, may fill it.
func Workspace(path string, member bool) Folder {
	if member {
		return Folder{Path: path, Limit: MemberLimit}
	}
	return Folder{Path: path}
}

// Fit returns an error that says what to do, unless the folder may grow by so many bytes. It may always shrink.
func (f Folder) Fit(growth int64) error {
	if growth <= 0 {
		return nil
	}
	return cmp.Or(f.fitsDisk(growth), f.contents().fit(growth))
}

// Writer passes on to a new file in the folder as much as fits, and then fails as Fit does.
// It is for content whose size is not known beforehand. Call it before that file grows.
func (f Folder) Writer(file io.Writer) io.Writer {
	return &writer{folder: f, before: f.contents(), file: file}
}

type writer struct {
	folder  Folder
	before  contents
	file    io.Writer
	written int64
}

func (w *writer) Write(p []byte) (int, error) {
	w.written += int64(len(p))
	// The disk is asked each time, as others write to it too.
	if err := cmp.Or(w.folder.fitsDisk(int64(len(p))), w.before.fit(w.written)); err != nil {
		return 0, err
	}
	return w.file.Write(p)
}

func (f Folder) fitsDisk(growth int64) error {
	if disk := On(f.Path); growth > disk.Spare() {
		return fmt.Errorf("the disk is too full for it, as Sayso keeps the last %s for its database; "+
			"delete files that are not needed, or the operator can free some space", human.Size(disk.Reserve))
	}
	return nil
}

// contents is what a folder with a limit holds.
type contents struct {
	limit, total int64
	sizes        map[string]int64 // of its files, by path
}

func (f Folder) contents() contents {
	c := contents{limit: f.Limit, sizes: map[string]int64{}}
	if f.Limit == 0 {
		return c
	}
	_ = fs.WalkDir(os.DirFS(f.Path), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size := max(info.Size(), Taken(info)) // A disk that compresses must not change what people are told.
			if c.total += size; !info.IsDir() {
				c.sizes[name] = size
			}
		}
		return nil
	})
	return c
}

func (c contents) fit(growth int64) error {
	if c.limit == 0 || c.total+growth <= c.limit {
		return nil
	}
	problem := "it does not fit in the " + human.Size(c.limit) + " that a member's files may take up"
	names := slices.SortedFunc(maps.Keys(c.sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(c.sizes[b], c.sizes[a]), cmp.Compare(a, b))
	})
	if len(names) == 0 || growth > c.limit {
		return fmt.Errorf("%s; make it smaller", problem)
	}
	var largest []string
	for _, name := range names[:min(len(names), 3)] {
		largest = append(largest, fmt.Sprintf("%s (%s)", clip.Line(name, 80), human.Size(c.sizes[name])))
	}
	return fmt.Errorf("%s. Have some deleted first; the largest are %s", problem, strings.Join(largest, ", "))
}
