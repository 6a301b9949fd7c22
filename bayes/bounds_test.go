package bayes

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/model"
)

func problemOf(t *testing.T, m *model.Model) *problem {
	t.Helper()
	c, err := compiled.New(new(likelihood.Compiler), m)
	if err != nil {
		t.Fatal(err)
	}
	p, err := newProblem(t.Context(), c, Options{}.withDefaults())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// With no signal, each bin's factor k is flat from 1 to 2, and a count far off presses it against one end.
// The integral of Poisson(n | k b) is a difference of incomplete gamma functions.
func TestMarginalLikelihoodAgainstManyBounds(t *testing.T) {
	const bins, b = 60, 100.0
	m, want := &model.Model{POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu")}}, 0.0
	for i := range bins {
		name, s, n := fmt.Sprint("k", i), 0.01, 45.0
		integral := mathext.GammaIncRegComp(n+1, b) - mathext.GammaIncRegComp(n+1, 2*b)
		if i%2 == 0 {
			s, n = 150, 300
			integral = mathext.GammaIncReg(n+1, 2*b) - mathext.GammaIncReg(n+1, b)
		}
		one := scaled(counting(s, b, n), 1, model.Parameter{Name: name, Init: 1.5, Min: 1, Max: 2})
		one.Channels[0].Name = name
		m.Channels, m.Parameters, want = append(m.Channels, one.Channels...), append(m.Parameters, one.Parameters[1]), want+math.Log(integral/b)
	}
	p := problemOf(t, m)
	got, err := p.sampleAt(0)
	if err != nil || got.err > 0.1 {
		t.Fatal(got, err)
	}
	near(t, "ln m(0)", got.value+p.logNormalisation(), want, 4*got.err)
}

func TestABlindedModelIsRefused(t *testing.T) {
	m, _ := counting(5, 10, 12).WithBlinded("SR")
	if r, err := Posterior(t.Context(), m, Options{}); err == nil {
		t.Errorf("the limit is %v", r.Limit)
	}
}
