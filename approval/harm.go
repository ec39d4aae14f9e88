package approval

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// destructiveVerbs take something away for good where they follow a program that works on a service.
const destructiveVerbs = `delete del rm rmi rb remove destroy drop purge prune terminate uninstall unpublish yank erase`

// noteHarm notes what one call would take away.
func (s *survey) noteHarm(c call) {
	s.Destroys = s.Destroys || c.destroysElsewhere()
	if c.reads {
		return
	}
	s.Harms = append(s.Harms, cmp.Or(s.folder, ".")) // Any program may harm the folder that it works in.
	name, operands := path.Base(c.program), c.args.operands()
	switch {
	case among(name, "cp ln install") && len(operands) > 0 && !c.args.option("-t --target-directory"):
		operands = operands[len(operands)-1:]
	case among(name, "mkdir touch mkfifo"), !among(name, fileWriters+" find"):
		return
	}
	for _, w := range slices.Concat(operands, c.args) {
		_, value, isSetting := strings.Cut(w.text, "=") // As in dd's of=FILE, or --target-directory=FOLDER.
		if isSetting {
			s.Harms = append(s.Harms, s.resolve(value))
		} else if slices.Contains(operands, w) {
			s.Harms = append(s.Harms, s.resolve(w.text))
		}
	}
}

// destroysElsewhere reports whether the call overwrites or deletes something on another machine.
func (k call) destroysElsewhere() bool {
	name, operands := path.Base(k.program), k.args.operands()
	switch {
	case name == "git":
		args := skipGitOptions(k.args)
		forced := func(w word) bool { return strings.HasPrefix(w.text, "+") || strings.HasPrefix(w.text, ":") }
		return len(args) > 0 && args[0].text == "push" && (slices.ContainsFunc(args, forced) ||
			args.option("-f -d --force --force-with-lease --delete --mirror --prune"))
	case name == "rsync":
		return slices.ContainsFunc(k.args, func(w word) bool {
			return strings.HasPrefix(w.text, "--del") || strings.HasPrefix(w.text, "--remove")
		})
	case among(name, outsiders+" rclone terraform tofu pulumi"):
		isDown := slices.ContainsFunc(operands, func(w word) bool { return w.text == "down" })
		return k.args.option("--force --volumes") || isDown && k.args.option("-v") ||
			slices.ContainsFunc(k.args, func(w word) bool {
				verb, _, _ := strings.Cut(strings.TrimLeft(w.text, "-"), "-") // As in --delete-branch.
				return among(verb, destructiveVerbs)
			})
	}
	return false
}
