package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// ballast is never touched, so it takes no real memory. It counts as live, which keeps collections 32 MB apart:
// a grid keeps little and discards much, and would otherwise spend a core on collecting.
var ballast atomic.Pointer[[32 << 20]byte]

// postponeCollection moves the first garbage collection from a heap of 4 MB to one of
// 64 MB, which most runs never reach. Later ones follow Go's usual pace, with the ballast.
func postponeCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(1600)
	runtime.AddCleanup(new(*int), func(percent int) {
		ballast.Store(new([32 << 20]byte))
		debug.SetGCPercent(percent)
	}, usual)
}
