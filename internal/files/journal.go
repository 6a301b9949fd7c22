package files

import (
	"maps"
	"slices"
	"sync"
)

// journal holds the paths that the process has opened since Watch, or nil.
var journal struct {
	sync.Mutex
	paths map[string]bool
}

// Watch starts a record of the inputs that the process opens. stop ends it, and returns their paths in order.
func Watch() (stop func() []string) {
	journal.Lock()
	defer journal.Unlock()
	paths := map[string]bool{}
	journal.paths = paths
	return func() []string {
		journal.Lock()
		defer journal.Unlock()
		journal.paths = nil
		return slices.Sorted(maps.Keys(paths))
	}
}

// Record tells Watch of an input that was opened by other means than this package's.
func Record(path string) {
	journal.Lock()
	defer journal.Unlock()
	if journal.paths != nil {
		journal.paths[path] = true
	}
}
