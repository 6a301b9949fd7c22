// Package progress lets a calculation name the step that it is at, for whoever watches its context.
package progress

import "context"

// A Watcher is told that a step begins, and returns the function that ends it. Steps nest, and several goroutines may begin them.
type Watcher func(step string) (end func())

type watcherKey struct{}

// Watched returns a context whose steps go to a Watcher.
func Watched(ctx context.Context, w Watcher) context.Context {
	return context.WithValue(ctx, watcherKey{}, w)
}

// Begin names a step, as in "fitting", and returns the function that ends it.
func Begin(ctx context.Context, step string) (end func()) {
	if watcher, watched := ctx.Value(watcherKey{}).(Watcher); watched {
		return watcher(step)
	}
	return func() {}
}
