package files

import "github.com/sayso/sayso/internal/room"

// hasRoom fails if the disk, or a member's limit, leaves no room for the file at name to get this size.
func (w workspace) hasRoom(name string, size int) error {
	growth := max(int64(size), 1) // Even an empty file takes room.
	if info, err := w.Lstat(name); err == nil {
		growth = int64(size) - info.Size()
	}
	return room.Workspace(w.env.Workspace, w.env.Member).Fit(growth)
}
