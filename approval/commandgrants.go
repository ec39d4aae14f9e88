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

func (k call) grant() Grant { return Grant{Scope: CommandScope, Name: k.key} }

// keys is Request.keys for a command.
//
// All of a granted command runs with approval, its plain readers included, and
// these could then open files that they cannot open unasked. So a reader earns
// no key, and is covered by the keys of other programs only if it opens no file.
func (c Command) keys(r Reach) [][]Grant {
	exact := []Grant{c.Exact}
	switch {
	case c.Exact == Grant{}:
		return nil
	case c.Keys == nil || c.Destroys || len(r.Secrets) > 0:
		return [][]Grant{exact}
	}
	var offered []Grant
	for _, k := range c.calls {
		// cd earns a key, because it decides where the other programs act.
		if (!k.reads || k.program == "cd") && !slices.Contains(offered, k.grant()) {
			offered = append(offered, k.grant())
		}
	}
	onlyReads := all(c.calls, func(k call) bool { return k.reads })
	opens := slices.ContainsFunc(c.calls, call.readsFiles)
	leaves := slices.ContainsFunc(c.calls, func(k call) bool {
		return (k.program == "cd" || k.readsFiles()) && k.leavesWorkspace()
	})
	if onlyReads || opens || slices.ContainsFunc(c.calls, func(k call) bool { return sends(k.key) }) {
		offered = exact
	}
	// A key for every program, as stored or set by the operator, holds while the readers stay in the
	// workspace. Without a sandbox even a plain reader asks, so there the operator may spare it the tap.
	if !r.Sandboxed || !onlyReads && (!opens || !leaves) {
		return [][]Grant{offered, c.Keys}
	}
	return [][]Grant{offered}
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
	case slices.ContainsFunc(k.args, func(w word) bool { return strings.HasPrefix(w.text, "--") }):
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
		return strings.HasPrefix(w.text, "/") || strings.HasPrefix(w.text, "~") ||
			slices.Contains(strings.Split(w.text, "/"), "..") ||
			strings.HasPrefix(w.text, "-") && strings.Contains(w.text, "/")
	})
}
