package compiled

import (
	"context"
	"sync"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/progress"
	"github.com/wilks-hep/wilks/model"
)

// Kept is a model of which many questions will be asked. It is compiled when first needed, and only once.
type Kept struct {
	Source   *model.Model
	Compiled func() (*Model, error)
	compiler *likelihood.Compiler
}

// Keep returns the Kept for a model. It shares its compiled background with a relative, unless that is nil.
func Keep(m *model.Model, relative *Kept) *Kept {
	k := &Kept{Source: m, compiler: new(likelihood.Compiler)}
	if relative != nil {
		k.compiler = relative.compiler
	}
	k.Compiled = sync.OnceValues(func() (*Model, error) { return New(k.compiler, m) })
	return k
}

// Kept returns the Kept for a model that is compiled already.
func (m *Model) Kept() *Kept {
	return &Kept{m.whole, func() (*Model, error) { return m, nil }, m.compiler}
}

type keptKey struct{}

// In returns a context in which For finds the Kept.
func (k *Kept) In(ctx context.Context) context.Context { return context.WithValue(ctx, keptKey{}, k) }

// For compiles a model for one question. What the context keeps saves all or part of the work, and changes no result.
func For(ctx context.Context, m *model.Model) (*Model, error) {
	defer progress.Begin(ctx, "compiling")()
	k, _ := ctx.Value(keptKey{}).(*Kept)
	if k == nil || k.Source != m {
		k = Keep(m, k)
	}
	return k.Compiled()
}
