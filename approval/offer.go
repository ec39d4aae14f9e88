package approval

import (
	"slices"
	"strings"
)

// A call is one program's part in a command.
type call struct {
	key     string
	program string
	args    arguments
	reads   bool // it is a plain reader
}

// Grants returns what a card may offer for the command, and the wider set that
// covers it too, as in a Request. Exact is the grant for this command alone.
//
// All of a granted command runs with approval, its plain readers included, and
// these could then open files that they cannot open unasked. So a reader earns
// no key, and is covered by the keys of other programs only if it opens no file.
func (c Command) Grants(exact Grant) (needs, broader []Grant) {
	if c.Needs == nil || !slices.ContainsFunc(c.calls, func(k call) bool { return !k.reads }) {
		return []Grant{exact}, nil
	}
	for _, k := range c.calls {
		// cd earns a key, because it decides where the other programs act.
		if need := (Grant{CommandScope, k.key}); (!k.reads || k.program == "cd") && !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	opens := slices.ContainsFunc(c.calls, call.readsFiles)
	leaves := slices.ContainsFunc(c.calls, func(k call) bool { return (k.program == "cd" || k.readsFiles()) && k.leavesWorkspace() })
	if opens || slices.ContainsFunc(c.calls, func(k call) bool { return sends(k.key) }) {
		needs = []Grant{exact}
	}
	// A key for every program, as stored or set by the operator, holds while the readers stay in the workspace.
	if !opens || !leaves {
		broader = c.Needs
	}
	return needs, broader
}

// readsFiles reports whether the call is a plain reader that may open a file.
func (k call) readsFiles() bool { return k.reads && !k.opensNothing() }

// opensNothing reports whether a plain reader uses only its arguments and its input.
func (k call) opensNothing() bool {
	if slices.ContainsFunc(k.args, func(w word) bool { return !w.fixed }) {
		return false
	}
	operands := k.args.operands()
	switch {
	case among(k.program, "cd echo pwd true false tr seq"):
		return true
	case slices.ContainsFunc(k.args, func(w word) bool { return w.text == "--" || strings.HasPrefix(w.text, "--") && len(w.text) > 2 }):
		return false // a long option can name a file, and what follows "--" is one
	case among(k.program, "head tail"): // In "tail -n 3", the one operand is a count.
		return len(operands) == 0 || len(operands) == 1 && len(k.args) == 2 && among(k.args[0].text, "-n -c")
	case among(k.program, "cat wc sort uniq nl"):
		return len(operands) == 0
	case among(k.program, "grep egrep fgrep"):
		return len(operands) == 1 && !k.args.option("-r -R -d -e -f")
	}
	return false
}

// leavesWorkspace reports whether an argument is spelt like a path outside the workspace.
func (k call) leavesWorkspace() bool {
	if k.program == "cd" && len(k.args.operands()) == 0 {
		return true
	}
	return slices.ContainsFunc(k.args, func(w word) bool {
		return strings.HasPrefix(w.text, "/") || strings.HasPrefix(w.text, "~") || slices.Contains(strings.Split(w.text, "/"), "..") ||
			strings.HasPrefix(w.text, "-") && strings.Contains(w.text, "/")
	})
}
