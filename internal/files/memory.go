package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Memory stands before the disk, for a caller that holds its inputs as values and takes some outputs back.
type Memory struct {
	// Inputs holds, by path, a file's contents as a []byte, or a value that a reader would otherwise take from a file.
	Inputs map[string]any
	// Sources holds the files that the caller's values came from. Write refuses to replace them, as it does any input.
	Sources []string
	// Outputs receives what is written to a path such as "<figure>.svg".
	Outputs map[string][]byte
	mu      sync.Mutex
}

var memory atomic.Pointer[Memory]

// Use puts a Memory before the disk, throughout the process, until stop is called.
func Use(m *Memory) (stop func()) {
	memory.Store(m)
	return func() { memory.Store(nil) }
}

// InMemory returns the input at a path, if the Memory holds one of type T.
func InMemory[T any](path string) (input T, found bool) {
	if m := memory.Load(); m != nil {
		input, found = m.Inputs[path].(T)
	}
	return input, found
}

// keep reports whether the Memory has taken an output.
func keep(path string, data []byte) bool {
	m := memory.Load()
	if m == nil || !strings.HasPrefix(path, "<") {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Outputs == nil {
		m.Outputs = map[string][]byte{}
	}
	m.Outputs[path] = data
	return true
}

// Stat returns the type of the file at a path, and whether there is one. An input in memory is regular.
func Stat(path string) (mode os.FileMode, exists bool) {
	if _, found := InMemory[any](path); found {
		return 0, true
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return info.Mode().Type(), true
}

// IsRegular reports whether a path names a file that can be read more than once.
func IsRegular(path string) bool {
	mode, exists := Stat(path)
	return exists && mode.IsRegular()
}

// Glob returns, in order, the paths that match a well-formed pattern.
func Glob(pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	if m := memory.Load(); m != nil {
		for path := range m.Inputs {
			if matches, _ := filepath.Match(pattern, filepath.Clean(path)); matches {
				paths = append(paths, filepath.Clean(path))
			}
		}
		slices.Sort(paths)
	}
	return slices.Compact(paths)
}
