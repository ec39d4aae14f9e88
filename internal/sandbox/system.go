package sandbox

import "strings"

// SystemPaths lists the system's files and folders that every confined command may read.
func SystemPaths() []string { return strings.Fields(systemPaths) }
