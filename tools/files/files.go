// Package files holds the tools that read and change the files of a workspace,
// and the inbox for files that users send.
// Every access goes through an os.Root, so no path or link leads outside.
package files

import (
	"slices"

	"github.com/sayso/sayso/tools"
)

// Config holds the optional settings of the file tools.
type Config struct {
	// CacheDir is a folder for the PDF reader's compiled code. With none, PDFs are read more slowly.
	CacheDir string
}

// Tools returns the file tools. The eager ones are sent with every request, so each word counts.
func Tools(config Config) []tools.Tool {
	return slices.Concat([]tools.Tool{readTool(config.CacheDir)}, searchTools(), changeTools())
}
