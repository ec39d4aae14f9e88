package checkpoint

import (
	"slices"
	"strings"
)

// absorb appends r to the earlier records. Sub-agents work side by side, so the
// checkpoints around a command also hold what the others changed meanwhile. The
// command's record then replaces theirs; otherwise each such change would be
// recorded twice, and the second time it would look like a stranger's.
func (v vault) absorb(earlier []stored, r stored) []stored {
	if r.Began == 0 {
		return append(earlier, r)
	}
	for i, other := range slices.Backward(earlier) {
		if other.Time <= r.Began {
			break
		}
		if other.Version == FileVersion && !v.covers(r, other.Name, other.To) {
			continue
		}
		if other.Began != 0 && other.Began < r.Began {
			r.Before, r.Began = other.Before, other.Began
		}
		earlier = slices.Delete(earlier, i, i+1)
	}
	return append(earlier, r)
}

// covers reports whether both checkpoints of a command have a copy of whatever stood at some names.
func (v vault) covers(command stored, names ...string) bool {
	for _, top := range []string{command.Before, command.After} {
		for _, name := range names {
			at := state{kind: folder, sum: top}
			for base := range strings.SplitSeq(name, "/") {
				entries, err := v.entries(at)
				if at = entries[base]; err != nil || at.uncopied() {
					return false
				}
			}
		}
	}
	return true
}
