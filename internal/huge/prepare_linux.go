package huge

import "golang.org/x/sys/unix"

// prepare gives only advice, so a refusal is no error.
func prepare(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
