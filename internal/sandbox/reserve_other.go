//go:build !linux

package sandbox

import "github.com/sayso/sayso/internal/room"

// trace sees nothing on these systems, so each program answers for all that the disk loses while it runs.
func (*census) trace(string) trace { return trace{blind: true} }

// A ballast is empty here, for want of a file that takes room without a name.
type ballast struct{}

func newBallast(string) ballast { return ballast{} }

func (*ballast) relieve(room.Disk) int64 { return 0 }

func (*ballast) close() {}
