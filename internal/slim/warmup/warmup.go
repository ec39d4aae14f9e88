// Package warmup puts off the first garbage collection until Sayso has started.
//
// Libraries allocate megabytes as they are initialised, and the collections
// that this sets off took a quarter of the start's CPU time. Go initialises a
// package as soon as its imports are ready, so this one, which has almost none,
// comes before them. Import it for that effect, and keep its imports few.
package warmup

import (
	"runtime"
	"runtime/debug"
)

const (
	defaultPercent = 100
	// startPercent raises the heap's first goal from 4 MB to 12 MB.
	startPercent = 300
)

func init() {
	if percent := debug.SetGCPercent(startPercent); percent != defaultPercent {
		debug.SetGCPercent(percent) // the operator has set GOGC
		return
	}
	// Nothing refers to this object, so the first collection runs its cleanup.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, defaultPercent)
}
