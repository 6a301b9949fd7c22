package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// postponeCollection moves the first garbage collection from a heap of 4 MB to one of
// 64 MB, which most runs never reach. Later ones follow Go's usual pace.
func postponeCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(1600)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
