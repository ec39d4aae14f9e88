package undo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sayso/sayso/internal/room"
)

const (
	maxCopiers = 4
	// fromReserve is the bytes that a move may copy on a disk that is nearly full, so that it can still be reversed.
	fromReserve = 8 << 20
)

func spareRoom(path string) int64 { return room.On(path).Spare() }

// A purpose is why files are kept.
type purpose int

const (
	toCompare purpose = iota // Nothing is about to change, so nothing is linked.
	toChange                 // A task is about to change them.
	toReplace                // A move is about to replace them, and never does so without a way back.
)

// A method is how one file is kept.
type method int

const (
	unkept method = iota
	cloned
	copied
	linked
)

// keep gives the files of a snapshot their copies, as far as it can.
func (v *vault) keep(ctx context.Context, now snapshot, why purpose) error {
	by, err := v.assign(now, why)
	if err != nil {
		return err
	}
	for _, name := range by[cloned] {
		if now[name], err = v.clone(name, now[name]); err != nil {
			by[linked] = append(by[linked], name)
		}
	}
	uncopied, err := v.copyAll(ctx, now, by[copied])
	if err != nil || !v.mayLink(why) {
		return err
	}
	for _, name := range slices.Concat(by[linked], by[unkept], uncopied) {
		now[name], _ = v.link(name, now[name]) // If this fails too, the entry says that there is no copy.
	}
	return nil
}

// mayLink is false on a disk that is nearly full, where deleting a file must really free its room.
func (v *vault) mayLink(why purpose) bool {
	return why != toCompare && v.spare(v.dir) > 0
}

// assign takes over the copies that the baseline has, and chooses a method for each other file:
// a clone where the file system can, else a copy while there is room, the smallest first, else a link.
func (v *vault) assign(now snapshot, why purpose) (map[method][]string, error) {
	known, err := v.loadBaseline()
	if err != nil {
		return nil, err
	}
	spare := v.spare(v.dir)
	b := budget{share: v.limits.copies / 2, small: spare, large: (spare - v.Used) / 2, limit: v.limits.large}
	if why == toReplace {
		b.small = max(b.small, fromReserve)
	}
	var files []string
	for name, e := range now {
		if e.Kind == file {
			files = append(files, name)
		}
	}
	slices.SortFunc(files, func(a, b string) int {
		return cmp.Or(cmp.Compare(now[a].Size, now[b].Size), cmp.Compare(a, b))
	})

	by, can := map[method][]string{}, probe{vault: v, now: now, tried: map[method]bool{}}
	for _, name := range files {
		m, large := unkept, now[name].Size > v.limits.large
		switch k := known[name]; {
		case now[name].isUntouchedSince(k) &&
			(k.Parts != "" && b.keep(k.Size) || !k.Linked && spare > 0 && v.hasWhole(k)):
			now[name] = k
			continue
		case large && spare > 0 && can.works(cloned, name):
			m = cloned
		case large && now[name].Immutable && why == toCompare:
		case large && now[name].Immutable && v.mayLink(why) && can.works(linked, name):
			m = linked
		case b.take(now[name].Size):
			m = copied
		case v.mayLink(why) && can.works(linked, name):
			m = linked
		}
		by[m] = append(by[m], name)
	}
	return by, nil
}

// A budget is the bytes that may still be copied.
type budget struct {
	share int64 // of the vault's limit
	// small and large are of the disk. Large files leave at least as much free as the vault takes.
	small, large int64
	limit        int64 // the size above which a file is large
}

// keep counts a copy that the vault has already.
func (b *budget) keep(size int64) bool {
	fits := onDisk(size) <= b.share
	if fits {
		b.share -= onDisk(size)
	}
	return fits
}

// take counts a new copy.
func (b *budget) take(size int64) bool {
	need := onDisk(size)
	if need > b.share || need > b.small || size > b.limit && need > b.large {
		return false
	}
	b.share, b.small, b.large = b.share-need, b.small-need, b.large-need
	return true
}

// A probe finds out, on the first file that needs it, whether the file system can clone or link into the vault.
type probe struct {
	*vault
	now   snapshot
	tried map[method]bool
}

func (p probe) works(m method, name string) bool {
	works, tried := p.tried[m]
	if !tried {
		try := p.link
		if m == cloned {
			try = p.clone
		}
		_, err := try(name, p.now[name]) // What this makes is deleted with the rest that no list names.
		works = err == nil
		p.tried[m] = works
	}
	return works
}

// copyAll copies files side by side, and lists those that it could not.
func (v *vault) copyAll(ctx context.Context, now snapshot, names []string) (uncopied []string, err error) {
	copies := make([]entry, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxCopiers))
	for i, name := range names {
		e := now[name]
		group.Go(func() (err error) {
			copies[i], err = v.copy(ctx, name, e)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, name := range names {
		if now[name] = copies[i]; !copies[i].isKept() {
			uncopied = append(uncopied, name)
		}
	}
	return uncopied, nil
}

// copy returns the entry as it is if the file cannot be read, or there is no room.
func (v *vault) copy(ctx context.Context, name string, e entry) (entry, error) {
	if ctx.Err() != nil {
		return e, context.Cause(ctx)
	}
	f, err := v.openFile(name)
	if err != nil {
		return e, nil //nolint:nilerr // The entry says that there is no copy.
	}
	defer f.Close()
	if isGitIndex(name) {
		e.Staged = sumOfStaged(io.NewSectionReader(f, 0, e.Size))
	}
	parts, err := v.put(ctx, f, e.Size)
	switch {
	case err == nil:
		e.Parts = parts
	case !errors.Is(err, errNoRoom):
		return e, cmp.Or(context.Cause(ctx), err)
	}
	return e, nil
}

// foresee marks the files of a snapshot as keep would, but copies nothing.
func (v *vault) foresee(now snapshot) (snapshot, error) {
	now = maps.Clone(now)
	by, err := v.assign(now, toChange)
	delete(by, unkept)
	for m, names := range by {
		for _, name := range names {
			e := now[name]
			e.Whole, e.Linked = "foreseen", m == linked
			now[name] = e
		}
	}
	return now, err
}
