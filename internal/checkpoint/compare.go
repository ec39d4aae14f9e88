package checkpoint

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
)

// maxByproduct is the size up to which a new file is too small to be the remains of a large one, such as its archive.
const maxByproduct = 4 << 10

// A comparison works out what a command did from the checkpoints around it.
type comparison struct {
	vault vault
	action
}

func (v vault) compare(ctx context.Context, r commandRecord) (action, error) {
	c := comparison{vault: v}
	if err := c.folders(ctx, ".", state{kind: folder, sum: r.Before}, state{kind: folder, sum: r.After}); err != nil {
		return action{}, err
	}
	c.findMoves()
	err := c.openNewRepositories(ctx)
	c.spareUploads()
	c.spareRemains()
	return c.action, err
}

// folders compares what two states hold. Either may be no folder, and then holds nothing.
func (c *comparison) folders(ctx context.Context, name string, before, after state) error {
	unchanged := before.kind == after.kind && before.sum == after.sum
	if unchanged || before.kind != folder && after.kind != folder {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	old, err := c.vault.entries(before)
	if err != nil {
		return err
	}
	now, err := c.vault.entries(after)
	if err != nil {
		return err
	}
	both := maps.Clone(old)
	maps.Copy(both, now)
	for _, base := range slices.Sorted(maps.Keys(both)) {
		if err := c.entry(ctx, change{name: path.Join(name, base), before: old[base], after: now[base]}); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) entry(ctx context.Context, e change) error {
	if e.before.role == history || e.after.role == history {
		c.historyMoved = c.historyMoved || e.before.sum != e.after.sum
		return nil
	}
	if e.isDisposable() {
		return nil
	}
	// A repository that was made or deleted counts as a whole, since its hooks and configuration alone are of no use.
	if e.before.role != e.after.role {
		e.before, e.after = closeRepository(e.before), closeRepository(e.after)
	}
	if !e.isNothing() && e.before.role != passage && e.after.role != passage {
		c.changes = append(c.changes, e)
	}
	if e.before.isFolder() && e.after.isFolder() && e.before.kind != e.after.kind {
		return nil // what it holds is known on one side only
	}
	return c.folders(ctx, e.name, e.before, e.after)
}

func closeRepository(s state) state {
	if s.role == repository {
		s.kind = closed
	}
	return s
}

// findMoves pairs what has vanished with what has appeared, where there is no
// copy. Moving it back is the only way to restore it.
func (c *comparison) findMoves() {
	vanished := map[state]string{}
	for _, e := range c.changes {
		if e.before.uncopied() && e.after.kind == absent {
			if _, twin := vanished[identity(e.before)]; twin {
				e.name = "" // it cannot be told which of the two went where
			}
			vanished[identity(e.before)] = e.name
		}
	}
	moved := map[string]bool{}
	for _, e := range c.changes {
		if from := vanished[identity(e.after)]; from != "" && e.before.kind == absent && !moved[from] {
			c.moves = append(c.moves, move{from, e.name})
			moved[from], moved[e.name] = true, true
		}
	}
	c.changes = slices.DeleteFunc(c.changes, func(e change) bool { return moved[e.name] })
}

// identity keeps the parts of a state that a move does not change.
func identity(s state) state {
	if s.kind == closed {
		return state{kind: closed, time: s.time, sum: s.sum}
	}
	return state{kind: s.kind, size: s.size, time: s.time}
}

// openNewRepositories adds the hooks and configuration of each new repository to the changes.
// Undoing keeps the repository, as it keeps commits, and so its configuration. It removes the hooks.
func (c *comparison) openNewRepositories(ctx context.Context) error {
	for _, e := range c.changes {
		if e.after.role != repository || e.after.kind != closed || e.after.sum == "" {
			continue
		}
		inside := comparison{vault: c.vault}
		if err := inside.folders(ctx, e.name, state{}, state{kind: folder, sum: e.after.sum}); err != nil {
			return err
		}
		for _, made := range inside.changes {
			isHook := strings.HasPrefix(made.name, e.name+"/hooks/") && !strings.HasSuffix(made.name, ".sample")
			if isHook || made.name == e.name+"/config" {
				made.stays = !isHook
				c.changes = append(c.changes, made)
			}
		}
	}
	return nil
}

// spareUploads leaves out the files that a user sent while the command ran.
func (c *comparison) spareUploads() {
	if slices.ContainsFunc(c.changes, func(e change) bool { return e.name == Received && e.after.kind == file }) {
		inbox := path.Dir(Received)
		c.changes = slices.DeleteFunc(c.changes, func(e change) bool {
			return e.name == Received || e.before.kind == absent && (e.name == inbox || path.Dir(e.name) == inbox)
		})
	}
}

// spareRemains keeps a command's new files if it removed a file that has no
// copy. After "gzip big.log", removing the archive would destroy the log.
func (c *comparison) spareRemains() {
	losesData := func(e change) bool {
		return e.before.kind == file && e.before.uncopied() && (e.after.kind != file || e.after.size < e.before.size)
	}
	if !slices.ContainsFunc(c.changes, losesData) {
		return
	}
	for i, e := range c.changes {
		if e.before.kind == absent && e.after.size > maxByproduct {
			c.changes[i].stays = true
		}
	}
}
