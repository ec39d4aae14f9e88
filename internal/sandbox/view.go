package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sayso/sayso/internal/fspath"
)

// systemPaths are what programs need in order to run. Of /proc, only the files
// about the machine are here: the rest describes other processes.
const systemPaths = `
	/usr /bin /sbin /lib /lib32 /lib64 /opt /etc /etc/resolv.conf /nix/store /var/lib/dpkg /var/cache/fontconfig
	/proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/uptime /proc/version /proc/filesystems
	/proc/sys/kernel/osrelease /proc/sys/vm/overcommit_memory /sys/devices/system/cpu /sys/kernel/mm`

// libraryPaths are what this binary needs if it was linked dynamically.
const libraryPaths = `/lib /lib64 /usr/lib /usr/lib64 /nix/store /etc/ld.so.cache`

// systemSecrets lie among the system's files, and root owns them.
const systemSecrets = `/etc/*shadow* /etc/ssh/*_key /etc/ssl/private/*`

// A view is Limits worked out into trees that hold nothing forbidden. Landlock
// can only allow whole trees, so one that contains a forbidden path is replaced
// by its other entries.
type view struct {
	Limits
	read, write []string
	list        []string // folders that may be listed, though they were split
	gaps        gaps
	// triedNetwork is set once the program has been refused a network socket.
	triedNetwork *atomic.Bool
}

func newView(limits Limits, temp string) view {
	v := view{Limits: limits, triedNetwork: new(atomic.Bool)}
	hidden := locations(slices.Concat(limits.Hidden, findSystemSecrets()))
	unwritable := slices.Concat(locations(limits.Frozen), hidden)
	system := systemPaths
	if limits.Bare {
		system = libraryPaths
	}
	readable := resolve(slices.Concat(strings.Fields(system), limits.Read), hidden)
	writable := resolve(limits.Write, hidden)
	if temp != "" {
		writable = append(writable, fspath.FollowLinks(temp))
	}
	for _, root := range slices.Concat(readable, writable) {
		whole, split := carve(root, hidden)
		v.read = append(v.read, whole...)
		if limits.Seamless && len(split) > 0 && !InSystem(root) {
			v.gaps.read = append(v.gaps.read, root)
		}
		for _, dir := range split {
			// The right to list is inherited, so it would open a hidden folder's names.
			if !slices.ContainsFunc(hidden, func(h string) bool { return fspath.Inside(h, dir) && isDir(h) }) {
				v.list = append(v.list, dir)
			}
		}
	}
	for _, root := range writable {
		whole, split := carve(root, unwritable)
		v.write = append(v.write, whole...)
		if limits.Seamless && len(split) > 0 {
			v.gaps.write = append(v.gaps.write, root)
		}
	}
	v.gaps.hidden, v.gaps.unwritable, v.gaps.files = hidden, unwritable, resolve(limits.Files, hidden)
	return v
}

// InSystem reports whether path leads into a folder of the system, which every program may read.
func InSystem(path string) bool { return fspath.LeadsInto(path, strings.Fields(systemPaths)...) }

func findSystemSecrets() (paths []string) {
	for pattern := range strings.FieldsSeq(systemSecrets) {
		found, _ := filepath.Glob(pattern)
		paths = append(paths, found...)
	}
	return paths
}

// resolve follows the links of each root once, so that the place that is checked is the place that
// is opened. It drops a root that leads into a hidden path from outside, as a command may have made that link.
func resolve(roots, hidden []string) (places []string) {
	for _, root := range roots {
		place := fspath.FollowLinks(root)
		if place == root || !fspath.Inside(place, hidden...) || fspath.Inside(root, hidden...) {
			places = append(places, place)
		}
	}
	return places
}

// carve returns the largest trees under root that contain no hole, and the
// folders that it had to split to find them.
func carve(root string, holes []string) (whole, split []string) {
	if slices.Contains(holes, root) {
		return nil, nil
	}
	holes = slices.DeleteFunc(slices.Clone(holes), func(hole string) bool { return !fspath.Inside(hole, root) })
	if len(holes) == 0 {
		return []string{root}, nil
	}
	split = []string{root}
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 { // a link is as readable as its target
			w, s := carve(filepath.Join(root, entry.Name()), holes)
			whole, split = append(whole, w...), append(split, s...)
		}
	}
	return whole, split
}

// trimPath takes the closed folders out of PATH. Many programs end their search
// with an error when they find a file there that they may not open.
func (v view) trimPath() {
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		dir = fspath.FollowLinks(dir)
		reachable := fspath.Inside(dir, v.read...) || slices.Contains(v.list, dir)
		return !reachable
	})
	if !slices.Contains(path, "/usr/bin") && !slices.Contains(path, "/bin") {
		path = append(path, "/usr/local/bin", "/usr/bin", "/bin")
	}
	_ = os.Setenv("PATH", strings.Join(path, string(filepath.ListSeparator)))
}

// locations returns each path, where it leads and, in case it is a link, where it stands.
func locations(paths []string) []string {
	var all []string
	for _, path := range paths {
		inRealFolder := filepath.Join(fspath.FollowLinks(filepath.Dir(path)), filepath.Base(path))
		all = append(all, path, fspath.FollowLinks(path), inRealFolder)
	}
	return slices.Compact(all)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
