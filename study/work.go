package study

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/model"
)

// Work says where finished points and batches of toys are kept, and which of them are this
// process's to do. None of it changes a result. The zero value does everything and keeps nothing.
type Work struct {
	Store Store
	// Shards, if not zero, splits the work, and Shard says which part this is, from 1 to Shards. A call that
	// lacks the other parts returns infer.ErrPending; one without Shards then finishes from what they all stored.
	// Shard 0 throws no toys, and so tells whether any are left.
	Shard, Shards int
}

// A Store keeps pieces of work under digests of their models, their settings and the executable,
// so that no build meets the work of another. It must be safe for concurrent use.
type Store interface {
	// Load returns what was saved under key, or nil.
	Load(key string) []byte
	Save(key string, data []byte) error
}

// Folder returns a Store that writes each piece atomically to a file of its own. It never returns a damaged piece.
func Folder(path string) Store { return checkpoint.Folder(path) }

// Batches returns options with which package infer stores and shares out its toys for a model.
func (w Work) Batches(m *model.Model, options infer.Options) infer.Options {
	if w.Store == nil && w.Shards == 0 {
		options.Batch = nil
		return options
	}
	digest := sync.OnceValue(func() string { return checkpoint.Digest(m) })
	options.Batch = func(key string, index int, compute func() ([]float64, error)) ([]float64, error) {
		return remember(w, func() string { return checkpoint.Digest(digest(), key) }, func() ([]float64, error) {
			// Every shard needs the first batch, to plan the others.
			if !w.owns(index) && (index > 0 || w.Shard == 0) {
				return nil, infer.ErrPending
			}
			return compute()
		})
	}
	return options
}

func (w Work) check() error {
	if w.Shard < 0 || w.Shard > w.Shards {
		return fmt.Errorf("there is no shard %d of %d", w.Shard, w.Shards)
	}
	return nil
}

func (w Work) owns(index int) bool { return w.Shards == 0 || index%w.Shards == w.Shard-1 }

// part returns the work on one of count independent tasks, and whether any of it is this shard's.
// Where shards outnumber tasks, several share each task's toys.
func (w Work) part(task, count int) (Work, bool) {
	if w.Shard == 0 {
		return w, true
	}
	if w.Shards <= count {
		return Work{Store: w.Store}, w.owns(task)
	}
	return Work{w.Store, (w.Shard-1)/count + 1, (w.Shards - task + count - 1) / count}, (w.Shard-1)%count == task
}

// storing spares a short run the digests of its models.
func (w Work) storing() bool {
	if temporary, ok := w.Store.(*checkpoint.Temporary); ok {
		return temporary.Active()
	}
	return w.Store != nil
}

// A storeError is a failure to save, which ends a study where a failure to fit does not.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// remember returns the value that this build stored for a digest of its inputs, or else computes and stores it.
func remember[T any](w Work, inputs func() string, compute func() (T, error)) (T, error) {
	key := sync.OnceValue(func() string { return checkpoint.Digest(checkpoint.Build(), inputs()) })
	if w.storing() {
		var stored T
		if data := w.Store.Load(key()); data != nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&stored) == nil {
			return stored, nil
		}
	}
	value, err := compute()
	if err != nil || !w.storing() {
		return value, err
	}
	var data bytes.Buffer
	if err = gob.NewEncoder(&data).Encode(value); err == nil {
		err = w.Store.Save(key(), data.Bytes())
	}
	if err != nil {
		return value, storeError{err}
	}
	return value, nil
}

// share runs this shard's part of count tasks, side by side. Each is given its own options.
func share(ctx context.Context, options infer.Options, work Work, count int, task func(int, infer.Options, Work) error) error {
	own := options
	own.Progress, own.Threads = nil, max(parallel.Workers(options.Threads)*max(work.Shards, 1)/max(count, work.Shards, 1), 1)
	own.Threads = min(own.Threads, parallel.Workers(options.Threads))
	var done atomic.Int64
	var pending atomic.Bool
	err := parallel.For(ctx, options.Threads, count, func(_, i int) error {
		err := infer.ErrPending
		if part, mine := work.part(i, count); mine {
			err = task(i, own, part)
		}
		if options.Progress != nil {
			options.Progress(int(done.Add(1)), count)
		}
		if errors.Is(err, infer.ErrPending) {
			pending.Store(true)
			return nil
		}
		return err
	})
	if err == nil && pending.Load() {
		return infer.ErrPending
	}
	return err
}
