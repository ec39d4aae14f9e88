package hubtest

import (
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// Must ends the test on an error.
func (w *World) Must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](w *World, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Has fails the test for each wanted string that text lacks.
func (w *World) Has(text string, wanted ...string) {
	w.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.Errorf("%q is missing from %.2000q", want, text)
		}
	}
}

// Lacks fails the test for each unwanted string that text holds.
func (w *World) Lacks(text string, unwanted ...string) {
	w.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			w.Errorf("%q is in %.2000q", s, text)
		}
	}
}

// Within fails the test if an act takes longer than limit on the simulated clock.
func (w *World) Within(limit time.Duration, what string, act func()) {
	w.Helper()
	began := time.Now()
	if act(); time.Since(began) > limit {
		w.Errorf("%s took %s", what, time.Since(began))
	}
}

// Seeds is n, or a third of that under the race detector, which slows SQLite twentyfold.
func Seeds(n uint64) uint64 {
	race := debug.BuildSetting{Key: "-race", Value: "true"}
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, race) {
		return n / 3
	}
	return n
}
