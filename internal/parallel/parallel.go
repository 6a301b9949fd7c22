// Package parallel spreads numbered tasks over goroutines.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Workers returns the number of goroutines that a --threads setting stands for: all cores if it is 0.
func Workers(threads int) int {
	if threads > 0 {
		return threads
	}
	return runtime.GOMAXPROCS(0)
}

// For calls task for each index below n, until one fails or ctx is done. No two
// calls at once have the same worker, a number below Workers(threads).
func For(ctx context.Context, threads, n int, task func(worker, index int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range min(Workers(threads), n) {
		group.Go(func() error {
			for {
				index := int(next.Add(1)) - 1
				if index >= n {
					return nil
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := task(worker, index); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}
