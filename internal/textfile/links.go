package textfile

import "path/filepath"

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
