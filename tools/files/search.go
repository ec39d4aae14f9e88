package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sayso/sayso/approval"
	"github.com/sayso/sayso/internal/clip"
	"github.com/sayso/sayso/internal/human"
	"github.com/sayso/sayso/internal/textfile"
	"github.com/sayso/sayso/internal/undo"
	"github.com/sayso/sayso/tools"
)

const (
	maxListed  = 500
	maxMatches = 200
	maxGlob    = 200 // bytes
	maxBraces  = 4
	maxVisited = 100_000 // entries in one walk
)

func searchTools() []tools.Tool {
	return []tools.Tool{
		readOnly("list_files", "List", "List a folder with sizes, or find files by name.", listFiles),
		readOnly("grep", "Search", "Search the text of files. Gives path:line:text.", grep),
	}
}

// readOnly makes a read-only tool. Its run gets the path with all links resolved.
func readOnly[A located](
	name, action, description string, run func(context.Context, workspace, string, A) (tools.Result, error),
) tools.Tool {
	spec := tools.Spec{Name: name, Description: description, Tier: approval.ReadOnly, Members: true}
	return tools.Simple(spec, action, A.path, func(ctx context.Context, env tools.Env, args A) (tools.Result, error) {
		return reading(env, args.path(), func(w workspace, name string) (tools.Result, error) {
			return run(ctx, w, name, args)
		})
	})
}

type listArgs struct {
	Path string `json:"path,omitempty"`
	Glob string `json:"glob,omitempty" jsonschema:"such as *.md; looks in subfolders too"`
}

func (a listArgs) path() string { return a.Path }

func listFiles(ctx context.Context, w workspace, name string, args listArgs) (tools.Result, error) {
	found := findings{most: maxListed}
	err := w.walk(ctx, name, args.Glob, args.Glob != "", &found, func(name string, d fs.DirEntry) {
		if info, err := d.Info(); err == nil {
			var target string
			if info.Mode().Type() == fs.ModeSymlink {
				target, _ = w.Readlink(name)
			}
			found.add(describe(w.shown(name), info.Mode(), info.Size(), target))
		}
	})
	return tools.Result{Text: found.text("(no files)")}, err
}

// describe words one entry of a folder.
func describe(name string, mode fs.FileMode, size int64, target string) string {
	switch mode.Type() {
	case 0:
		return fmt.Sprintf("%s (%s)", human.Name(name), human.Size(size))
	case fs.ModeDir:
		return human.Name(name + "/")
	case fs.ModeSymlink:
		return fmt.Sprintf("%s (link to %s)", human.Name(name), human.Name(target))
	}
	return human.Name(name) + " (pipe, socket or device)"
}

// findings gathers lines up to a limit, and keeps track of what it left out.
type findings struct {
	most    int // lines
	lines   []string
	size    int      // bytes of the lines
	cut     bool     // a limit ended the search
	skipped int      // files and folders that could not be searched
	guessed int      // files whose encoding was not known
	passed  []string // the names of folders that were not entered
}

func (f *findings) add(line string) {
	f.size += len(line) + 1
	f.cut = len(f.lines) == f.most || f.size > maxShown
	if !f.cut {
		f.lines = append(f.lines, line)
	}
}

func (f *findings) text(none string) string {
	text := cmp.Or(strings.Join(f.lines, "\n"), none)
	if f.cut {
		text += "\n[Stopped early. Narrow the search to see the rest.]"
	}
	if f.skipped > 0 {
		text += fmt.Sprintf("\n[Skipped %d as binary, PDF, too large or unreadable.]", f.skipped)
	}
	if f.guessed > 0 {
		text += fmt.Sprintf("\n[Not UTF-8, so a match may be missed in %d of the files; "+
			"search for the ASCII part, or use read_file.]", f.guessed)
	}
	if len(f.passed) > 0 {
		text += fmt.Sprintf("\n[Not entered unless given as path: %s.]", strings.Join(f.passed, ", "))
	}
	return text
}

// walk visits top if it is a file, and else what it holds, until found is full. It follows no link.
func (w workspace) walk(
	ctx context.Context, top, glob string, deep bool, found *findings, visit func(string, fs.DirEntry),
) error {
	wanted, err := globMatcher(glob)
	if err != nil {
		return err
	}
	visited := 0
	return fs.WalkDir(w.FS(), top, func(name string, d fs.DirEntry, err error) error {
		switch visited++; {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case name == top && (err != nil || d.IsDir()):
			return err
		case err != nil:
			found.skipped++
			return fs.SkipDir
		case found.cut || visited > maxVisited:
			found.cut = true
			return fs.SkipAll
		}
		if wanted(name) && !textfile.IsDraft(d.Name()) {
			visit(name, d)
		}
		if !d.IsDir() || deep && !isPassedOver(d.Name()) {
			return nil
		}
		if deep && !slices.Contains(found.passed, d.Name()) {
			found.passed = append(found.passed, d.Name())
		}
		return fs.SkipDir
	})
}

// isPassedOver reports whether a search enters a folder only if it is asked to by name.
func isPassedOver(base string) bool { return base == ".git" || undo.IsCache(base) }

// globMatcher matches the end of a name.
func globMatcher(glob string) (func(name string) bool, error) {
	// Each pair of braces multiplies the work of a match.
	if len(glob) > maxGlob || strings.Count(glob, "{") > maxBraces || !doublestar.ValidatePattern(glob) {
		return nil, fmt.Errorf("%q is not a glob of at most %d bytes and %d pairs of braces; "+
			"write one like *.md or src/**/*.{js,ts}", clip.Line(glob, 60), maxGlob, maxBraces)
	}
	glob = "**/" + strings.TrimPrefix(cmp.Or(glob, "*"), "./")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // src/** is what src holds, not src
	}
	return func(name string) bool { return doublestar.MatchUnvalidated(glob, name) }, nil
}
