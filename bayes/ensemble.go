package bayes

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/wilks-hep/wilks/internal/nuts"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/mc"
)

// ErrNotConverged is wrapped by the error for chains that cannot be trusted.
var ErrNotConverged = errors.New("the chains did not converge")

const (
	chains = 4
	// The largest R-hat accepted for a parameter of interest, and for any other parameter
	// (Vehtari, Gelman, Simpson, Carpenter and Bürkner, Bayesian Anal. 16 (2021) 667).
	poiRHat, nuisanceRHat = 1.01, 1.05
	// mostDivergent is the largest share of trajectories that may diverge.
	mostDivergent = 0.01
)

// An ensemble is the chains of one target. Each has its own random stream, and they meet only
// between rounds, so threads change nothing.
type ensemble struct {
	*target
	key     uint64 // of its random streams
	normal  *normal
	walkers [chains]walker
	warmup  int // transitions per chain
}

type walker struct {
	*nuts.Chain
	draws    [][]float64
	values   []float64 // the potential at each draw
	diverged []bool
}

func newEnsemble(t *target, key uint64) *ensemble {
	e := &ensemble{target: t, key: key, normal: t.start}
	for c := range e.walkers {
		rng, potential := mc.Stream(t.options.Seed, key, uint64(c)), t.newPotential()
		start := t.overdispersedStart(potential, rng)
		if c > 0 && c <= len(t.jumps) && nuts.Within(t.jumps[c-1].there, t.lower, t.upper) { // so that R-hat shows it if jumps fail
			start = t.jumps[c-1].there
		}
		if len(t.peaks) > 1 {
			start = t.startAtPeak(start, c%len(t.peaks), potential)
		}
		e.walkers[c].Chain = nuts.New(potential, t.lower, t.upper, start, rng)
		if t.likelihood.HasEdges {
			e.walkers[c].Margin = t.newMargin()
		}
	}
	return e
}

// overdispersedStart draws from the first approximation, widened as R-hat needs (Gelman and Rubin, Stat. Sci. 7 (1992) 457),
// and then pulled in until the density is not absurdly low.
func (t *target) overdispersedStart(potential nuts.Potential, rng *rand.Rand) []float64 {
	const widest, narrowest = 1.5, 1e-6 // in standard deviations
	mean := t.start.mean
	offset, u, gradient := make([]float64, len(mean)), make([]float64, len(mean)), make([]float64, len(mean))
	t.start.deviate(offset, gradient, rng)
	highest := potential(mean, gradient) + 10 + 2*float64(len(mean)) // A normal draw costs 1/2 in each dimension.
	for reach := widest; reach > narrowest; reach /= 2 {
		for i := range u {
			u[i] = mean[i] + reach*offset[i]
			if u[i] < t.lower[i] || u[i] > t.upper[i] {
				u[i] = min(max(mean[i]-reach*offset[i], t.lower[i]), t.upper[i])
			}
		}
		if potential(u, gradient) < highest {
			return u
		}
	}
	return mean
}

// startAtPeak carries a start to another peak, if it is possible there, so that R-hat shows it if leaps fail.
func (t *target) startAtPeak(start []float64, k int, potential nuts.Potential) []float64 {
	moved := slices.Clone(start)
	t.carry(moved, t.peaks[0], t.peaks[k])
	for _, u := range [][]float64{moved, t.peaks[k].mean} {
		if nuts.Within(u, t.lower, t.upper) && potential(u, make([]float64, len(u))) < math.Inf(1) {
			return u
		}
	}
	return start
}

// advance adds n draws to each chain. Given an acceptance, it tunes their steps towards it.
func (e *ensemble) advance(n int, acceptance float64) error {
	const drawsPerReport = 64
	var done atomic.Int64
	before := chains * e.length()
	return parallel.For(e.ctx, e.options.Threads, chains, func(_, c int) error {
		w, tuner := &e.walkers[c], nuts.Tuner{Acceptance: acceptance}
		for range n {
			if err := e.ctx.Err(); err != nil {
				return err
			}
			for _, m := range e.jumps {
				w.Jump(m.reflect)
			}
			e.leap(w, len(w.draws))
			transition := w.Next()
			if acceptance > 0 {
				w.Step = tuner.Update(w.Step, transition)
			}
			x, value := w.At()
			w.draws = append(w.draws, slices.Clone(x))
			w.values = append(w.values, value)
			w.diverged = append(w.diverged, transition.Diverged)
			count := int(done.Add(1))
			if count%drawsPerReport == 0 {
				e.options.Progress(before+count, before+chains*n)
			}
		}
		return nil
	})
}

// warmUp tunes the step in windows, and fits the metric to the draws before each, less their first fifth.
// Stan adapts in the same way (Carpenter et al., J. Stat. Softw. 76 (2017) 1).
func (e *ensemble) warmUp(acceptance float64, windows ...int) error {
	for _, n := range windows {
		if e.length() > 0 {
			e.normal = e.fitNormal(pool(e.walkers[:], e.length()/5), e.normal)
		}
		e.forget()
		for c := range e.walkers {
			e.walkers[c].SetMetric(e.normal.metric.Share())
		}
		if err := e.advance(n, acceptance); err != nil {
			return err
		}
		e.warmup += n
		step := 1.0
		for _, w := range e.walkers {
			step *= math.Pow(w.Step, 1.0/chains)
		}
		for _, w := range e.walkers {
			w.Step = step
		}
	}
	e.forget()
	return nil
}

func (e *ensemble) forget() {
	for c, w := range e.walkers {
		e.walkers[c] = walker{Chain: w.Chain}
	}
}

// pool returns the draws of some chains, without the first few of each.
func pool(walkers []walker, skip int) (draws [][]float64) {
	for _, w := range walkers {
		draws = append(draws, w.draws[skip:]...)
	}
	return draws
}

func (e *ensemble) length() int { return len(e.walkers[0].draws) }

// series returns the draws of one coordinate.
func (e *ensemble) series(i int) (s nuts.Series) {
	for _, w := range e.walkers {
		s = append(s, column(w.draws, i))
	}
	return s
}

func column(draws [][]float64, i int) []float64 {
	values := make([]float64, len(draws))
	for n, draw := range draws {
		values[n] = draw[i]
	}
	return values
}

// A goal says how long chains run.
type goal struct {
	// shortfall returns how many times as many draws are needed, and how many would be welcome.
	shortfall func(d *Diagnostics) (needed, welcome float64)
	// Welcome draws are made within a budget of operations. Needed ones are made
	// up to a length of chain, and within a number of gradients.
	budget        float64
	mostGradients int
	longest       int
}

// run warms up and draws until the chains agree and the goal is met. If too many trajectories
// diverge, it starts again with shorter steps.
func (e *ensemble) run(g goal) (*Diagnostics, error) {
	const (
		firstRound, mostNumbers = 250, 1 << 25 // draws per chain; and the numbers kept, which take 256 MiB
		// These are factors on the chains' length. The estimate of what is needed is noisy, so it is followed in stages.
		leastIfUnconverged, mostNeeded, mostGrowth, margin = 1.4, 3, 8, 1.1
		budgetShare, leastRound                            = 0.8, 25
	)
	longest := max(min(g.longest, mostNumbers/chains/len(e.held)), firstRound)
	acceptances := []float64{0.8, 0.93, 0.985}
	if err := e.warmUp(acceptances[0], 25, 60, 25); err != nil {
		return nil, err
	}
	for more := firstRound; ; {
		if err := e.advance(more, 0); err != nil {
			return nil, err
		}
		d := e.diagnose()
		fault := d.fault()
		if d.divergent() {
			acceptances = acceptances[1:]
			if len(acceptances) == 0 {
				return nil, fault
			}
			if err := e.warmUp(acceptances[0], 100, 100); err != nil {
				return nil, err
			}
			more = 2 * firstRound
			continue
		}
		needed, welcome := g.shortfall(d)
		if fault != nil {
			needed = max(needed, leastIfUnconverged)
		}
		growth := max(min(needed, mostNeeded), min(welcome, budgetShare*g.budget/(float64(d.Gradients)*e.likelihood.Cost())))
		exhausted := e.length() >= longest || d.Gradients > g.mostGradients
		switch {
		case exhausted && fault == nil && needed > 1:
			return nil, fmt.Errorf("%w: %d draws, the most allowed, are too few for the precision asked; ask for less", ErrNotConverged, d.Draws)
		case exhausted || growth <= 1:
			return d, fault
		}
		more = min(int(float64(e.length())*(min(margin*growth, mostGrowth)-1))+leastRound, longest-e.length())
	}
}

// Diagnostics describe the chains behind a result.
type Diagnostics struct {
	Chains int `json:"chains"`
	// Draws counts those kept, over all chains, and Warmup those before them.
	Draws  int `json:"draws"`
	Warmup int `json:"warmup"`
	// RHat and EffectiveSamples are rank-normalised, and the worst of any parameter of interest.
	RHat             float64 `json:"r_hat"`
	EffectiveSamples float64 `json:"effective_samples"`
	// WorstRHat is the largest split R-hat of any parameter.
	WorstRHat      float64 `json:"worst_r_hat"`
	WorstParameter string  `json:"worst_parameter"`
	Divergences    int     `json:"divergences"`
	StepSize       float64 `json:"step_size"`
	Gradients      int     `json:"gradients"`
	Seed           uint64  `json:"seed"`
}

func (e *ensemble) diagnose() *Diagnostics {
	d := &Diagnostics{Chains: chains, Draws: chains * e.length(), Warmup: chains * e.warmup, StepSize: e.walkers[0].Step, Seed: e.options.Seed}
	for _, w := range e.walkers {
		d.Gradients += w.Gradients
		for _, diverged := range w.diverged {
			if diverged {
				d.Divergences++
			}
		}
	}
	for i, held := range e.held {
		if held {
			continue
		}
		s := e.series(i)
		if rHat := s.RHat(); !(rHat <= d.WorstRHat) && !math.IsNaN(d.WorstRHat) {
			d.WorstRHat, d.WorstParameter = rHat, e.likelihood.Parameters[i].Name
		}
		if !e.isOfInterest(i) {
			continue
		}
		rHat, size := s.Bulk()
		if slices.Contains(e.even, i) { // A change of sign makes a draw look independent of the last.
			_, folded := s.Map(math.Abs).Bulk()
			size = min(size, folded)
		}
		if d.RHat == 0 {
			d.EffectiveSamples = size
		}
		d.RHat, d.EffectiveSamples = max(d.RHat, rHat), min(d.EffectiveSamples, size)
	}
	return d
}

func (d *Diagnostics) divergent() bool {
	return float64(d.Divergences) > mostDivergent*float64(d.Draws)
}

// fault says why the chains cannot be trusted, or is nil.
func (d *Diagnostics) fault() error {
	const remedy = "look for parameters that the data cannot tell apart, or for several modes, and fix or constrain them"
	switch {
	case d.divergent():
		return fmt.Errorf("%w: %d of %d trajectories diverged even with short steps; %s", ErrNotConverged, d.Divergences, d.Draws, remedy)
	case !(d.WorstRHat <= nuisanceRHat):
		return fmt.Errorf("%w: R-hat of %q is %.3f after %d draws, above %g; %s", ErrNotConverged, d.WorstParameter, d.WorstRHat, d.Draws, nuisanceRHat, remedy)
	case !(d.RHat <= poiRHat):
		return fmt.Errorf("%w: R-hat of a parameter of interest is %.3f after %d draws, above %g; %s", ErrNotConverged, d.RHat, d.Draws, poiRHat, remedy)
	}
	return nil
}
