package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// The manual's own test runs the page's commands.
func TestThePageIsCurrent(t *testing.T) {
	const remedy, mostBytes = "run go run ./internal/cmd/gallery", 1_500_000
	t.Chdir("../../..")
	if text, err := os.ReadFile(pagePath); err != nil || string(text) != page() {
		t.Errorf("%s is out of date (%v); %s", pagePath, err, remedy)
	}
	var named, stored []string
	for _, s := range sections {
		for _, e := range s.entries {
			named = append(named, e.figures()...)
		}
	}
	paths, _ := filepath.Glob(figuresPath + "/*") // the pattern is valid
	total := int64(0)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		stored, total = append(stored, info.Name()), total+info.Size()
	}
	if slices.Sort(named); !slices.Equal(named, stored) {
		t.Errorf("the commands draw %v, and the folder has %v; %s", named, stored, remedy)
	}
	if total > mostBytes {
		t.Errorf("the figures take %d bytes", total)
	}
}
