//go:build !linux

package huge

func prepare([]byte) {}
