package hubtest

import (
	"slices"

	"github.com/sayso/sayso/providers"
)

// WithProfiles restarts with the profile "reader", which has one tool, and a broken one.
func (w *World) WithProfiles() {
	w.Profiles = w.TempDir()
	w.PutIn(w.Profiles, "reader.md",
		"---\ndescription: Only reads\nmodel: acme/blind\ntools: read_file\n---\nQuote your sources.")
	w.PutIn(w.Profiles, "typo.md", "---\ntool: read_file\n---\n")
	w.Restart()
}

// RanAsReader checks whether the request that ends in cue had the profile "reader".
func (w *World) RanAsReader(cue string, want bool) {
	w.Helper()
	req := w.RequestFor(cue)
	writes := slices.ContainsFunc(req.Tools, func(t providers.ToolSpec) bool { return t.Name == "write_file" })
	Equal(w, "the profile's tools, for "+cue, !writes, want)
	if want {
		w.Has(req.System, "Quote your sources.")
	}
}
