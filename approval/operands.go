package approval

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso/sayso/internal/undo"
)

// noteOperands notes the paths that one call plainly names. Those of a plain reader are in no danger.
func (s *survey) noteOperands(c call) {
	operands, name := c.args.operands(), path.Base(c.program)
	switch {
	case name == "cd" && len(operands) == 1 && operands[0].fixed:
		s.folder = s.resolve(operands[0].text)
		return
	case name == "cd":
		s.folder = "/~" // It goes home, or somewhere that cannot be told.
		return
	case c.reads, among(name, "mkdir touch chmod chown chgrp rmdir mkfifo"):
		return
	}
	for i, w := range operands {
		switch last := i == len(operands)-1; {
		case among(name, "rm unlink"):
			s.name(w, undo.Removed)
		case name == "mv" && !last:
			s.name(w, undo.Moved)
		case among(name, "mv cp ln install"):
			if last {
				s.name(w, undo.Given)
			}
		case among(name, "tee truncate shred"):
			s.name(w, undo.Written)
		default:
			if _, value, isSetting := strings.Cut(w.text, "="); isSetting { // As in dd's of=FILE.
				w.text = value
			}
			s.name(w, undo.Given)
		}
	}
}

func (s *survey) noteRedirect(r *syntax.Redirect) {
	if verdict, _ := judgeRedirect(r); verdict == Writes {
		s.name(unquote(r.Word), undo.Written)
	}
}

func (s *survey) name(w word, use undo.Use) {
	if !w.opaque && w.text != "" {
		s.Named = append(s.Named, undo.Named{Path: s.resolve(w.text), Use: use})
	}
}

// resolve follows the cd commands so far. The home folder is outside the workspace, wherever it is.
func (s *survey) resolve(name string) string {
	if strings.HasPrefix(name, "~") {
		return path.Join("/", name)
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(s.folder, name)
}
