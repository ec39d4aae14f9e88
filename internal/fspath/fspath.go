// Package fspath says where a path leads, and whether that is inside a folder.
package fspath

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Below returns the name of path in folder, with slashes, if it is that folder
// or lies in it. It goes by spelling alone, and "" is no folder.
func Below(path, folder string) (name string, ok bool) {
	if folder == "" {
		return "", false
	}
	// Confining one command asks this thousands of times, mostly of paths
	// that start differently, and Rel is slow with those.
	path, folder = filepath.Clean(path), filepath.Clean(folder)
	if folder != "." && !strings.EqualFold(path[:min(len(path), len(folder))], folder) {
		return "", false
	}
	name, err := filepath.Rel(folder, path)
	if err != nil || !filepath.IsLocal(name) {
		return "", false
	}
	return filepath.ToSlash(name), true
}

// Inside reports whether path is Below one of the folders. It is for paths whose
// links have been followed already, and for cases where the spelling is what counts.
func Inside(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, ok := Below(path, folder)
		return ok
	})
}

// LeadsInto reports whether the place that path leads to is in one of the folders
// on the disk, however links, mounts or letter case spell the two. Neither need exist yet.
func LeadsInto(path string, folders ...string) bool {
	path = FollowLinks(path)
	return slices.ContainsFunc(folders, func(folder string) bool {
		return folder != "" && (Inside(path, FollowLinks(folder)) || hasAncestor(path, folder))
	})
}

// PassesThrough reports whether path leads into folder, or goes through it to a link that
// leads out again. In both cases, whoever can write the folder decides what stands at path.
func PassesThrough(path, folder string) bool {
	return LeadsInto(path, folder) || hasAncestor(path, folder)
}

// hasAncestor reports whether folder is the same file as path, or as a folder above it.
func hasAncestor(path, folder string) bool {
	wanted, err := os.Stat(folder)
	if err != nil {
		return false
	}
	for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, wanted) {
			return true
		}
	}
	return false
}

// FollowLinks resolves the links in as much of path as exists.
func FollowLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(FollowLinks(parent), filepath.Base(path))
	}
	return path
}
