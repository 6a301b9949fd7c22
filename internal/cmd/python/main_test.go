package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestThePackageHasTodaysFlagsAndResults(t *testing.T) {
	for name, want := range modules() {
		got, err := os.ReadFile(filepath.Join("..", "..", "..", folder, name))
		if err != nil || string(got) != want {
			t.Errorf("%s/%s is out of date (%v); run go run ./internal/cmd/python", folder, name, err)
		}
	}
}
