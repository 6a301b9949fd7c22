package files

import (
	"maps"
	"os"
	"slices"
	"sync"
)

// journal holds the paths that the process has opened since Watch, or nil.
var journal struct {
	sync.Mutex
	paths map[string]bool
}

// Watch keeps a record of the inputs that the process opens, until stop is called. Write refuses to replace them.
func Watch() (stop func()) {
	reset := func(paths map[string]bool) {
		journal.Lock()
		defer journal.Unlock()
		journal.paths = paths
	}
	reset(map[string]bool{})
	return func() { reset(nil) }
}

// Record tells Watch of an input that was opened by other means than this package's.
func Record(path string) {
	journal.Lock()
	defer journal.Unlock()
	if journal.paths != nil {
		journal.paths[path] = true
	}
}

// Inputs returns the paths on record, in order.
func Inputs() []string {
	journal.Lock()
	defer journal.Unlock()
	return slices.Sorted(maps.Keys(journal.paths))
}

func isInput(file os.FileInfo) bool {
	paths := Inputs()
	if m := memory.Load(); m != nil {
		paths = append(paths, m.Sources...)
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		input, err := os.Stat(path)
		return err == nil && os.SameFile(input, file)
	})
}
