//go:build !amd64 || purego

package kernel

import "testing"

func onEveryPath(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, test)
}
