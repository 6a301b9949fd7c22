package profile

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/model"
)

// A likelihood can have several minima. Every fit tries the rivals that the likelihood itself
// suggests, and the fit to the reported data also tries random starts (multistart).

// rough is the tolerance of a fit that only looks whether a minimum is there.
const rough = 1e-4

// tryRivals moves x, which is the minimum just found, to any lower one. A combination can have one in each of many channels,
// so a rival that succeeds earns another try, unless the fit is a toy's.
func (f *Fit) tryRivals(x []float64, value float64) float64 {
	mostTried := 8
	f.keepSlopes()
	f.tried = f.tried[:0]
	f.listRivals(f.slack())
	value = f.tryPeaks(x, f.searchCoefficients(x, value, 1))
	f.addLadderRivals(x)
	for len(f.rivals) > 0 && len(f.tried) < mostTried {
		rival := f.rivals[0]
		f.rivals = slices.Delete(f.rivals, 0, 1)
		attempt := likelihood.Rival{Parameter: rival.Parameter, Beyond: rival.Beyond, Kink: rival.Kink} // from whatever value
		if slices.Contains(f.tried, attempt) {
			continue
		}
		f.tried = append(f.tried, attempt)
		f.trial = append(f.trial[:0], x...)
		f.trial[rival.Parameter] = rival.Value
		if rival.Beyond && !(f.descendBeyond(f.trial, rival) < value) {
			continue
		}
		if lower, found := f.descendBelow(f.trial, value); found {
			value = lower
			f.adopt(x, f.trial, rival.Parameter)
			if !f.Options.Quick {
				mostTried++
			}
		}
	}
	return value
}

// slack makes a rough fit pass over the rivals that promise little, which seldom keep even that.
func (f *Fit) slack() float64 { return -min(150*f.Options.Tolerance, 0.5) }

// adopt moves x to the lower minimum at which the last fit ended, and which differs in a parameter.
func (f *Fit) adopt(x, lower []float64, parameter int) {
	f.SecondMinimum = parameter
	copy(x, lower)
	f.keepSlopes()
	f.listRivals(f.slack())
}

// descendBeyond fits roughly on the far side of a rival's kink, which a free step might jump back over.
func (f *Fit) descendBeyond(x []float64, rival likelihood.Rival) float64 {
	i := rival.Parameter
	lower, upper := f.Lower[i], f.Upper[i]
	defer func() { f.Lower[i], f.Upper[i] = lower, upper }()
	kink := min(max(math.Nextafter(rival.Kink, rival.Value), lower), upper) // where the slope is that of the far side
	if rival.Value > rival.Kink {
		f.Lower[i] = kink
	} else {
		f.Upper[i] = kink
	}
	return f.descend(x, f.roughly()).Least()
}

// roughly returns the options of a fit that only looks whether a minimum is there.
func (f *Fit) roughly() minimize.Options {
	return minimize.Options{Tolerance: max(rough, 10*f.Options.Tolerance), Quick: true}
}

// listRivals lists those of the point last evaluated, but for any in a parameter that is held.
func (f *Fit) listRivals(slack float64) {
	if f.Objective != nil {
		f.rivals = append(f.rivals[:0], f.Objective.Rivals(slack)...)
		f.rivals = slices.DeleteFunc(f.rivals, func(r likelihood.Rival) bool { return f.Holds(r.Parameter) })
	}
}

// addLadderRivals looks for other valleys in the parameters in which formulas turn or end.
func (f *Fit) addLadderRivals(x []float64) {
	if f.Objective == nil {
		return
	}
	most := 8
	if f.Options.Quick {
		most = 2
	}
	for _, i := range f.Objective.Multimodal {
		if most > 0 && !f.Holds(i) && (f.Objective.Quadric == nil || !slices.Contains(f.Objective.Coefficients, i)) {
			f.addLadderRival(x, i)
			most--
		}
	}
}

// addLadderRival doubles a parameter from rung to rung, with the others as in the minimum x.
// With interference, as in mu - sqrt(mu), a valley may lie on any scale. A constraint keeps it within some sigmas.
func (f *Fit) addLadderRival(x []float64, parameter int) {
	centre, shortest, longest := 0.0, 0x1p-8, 0x1p20
	if p := f.Parameters[parameter]; p.Constraint.Shape == model.Gaussian {
		centre, shortest, longest = p.Init, p.Constraint.Sigma/4, 8*max(p.Constraint.Sigma, p.Constraint.SigmaBelow)
	}
	places := []float64{centre, x[parameter]}
	for step := shortest; step <= longest; step *= 2 {
		places = append(places, centre+step, centre-step)
	}
	for k, at := range places {
		places[k] = min(max(at, f.Lower[parameter]), f.Upper[parameter])
	}
	slices.Sort(places)
	f.trial = append(f.trial[:0], x...)
	var rungs []Tangent
	for _, at := range slices.Compact(places) {
		rungs = append(rungs, f.rung(parameter, at))
	}
	if f.Objective.HasEdges {
		rungs = f.approachEdges(parameter, rungs)
	}
	rival := Tangent{At: x[parameter], Value: math.Inf(1)}
	for k, r := range rungs {
		if r.At != x[parameter] && r.Value < rival.Value && r.Value <= min(rungs[max(k-1, 0)].Value, rungs[min(k+1, len(rungs)-1)].Value) {
			rival = r
		}
	}
	if rival.At != x[parameter] {
		f.rivals = slices.Insert(f.rivals, 0, likelihood.Rival{Parameter: parameter, Value: rival.At})
	}
}

// rung evaluates the trial point with one parameter moved.
func (f *Fit) rung(parameter int, at float64) Tangent {
	f.trial[parameter] = at
	return Tangent{At: at, Value: f.Value(f.trial)}
}

// approachEdges adds rungs that halve the distance to each place where the likelihood ends. A formula such as
// log(1 + x) or pow(1 + x, 0.3) changes without limit there, so a valley may lie however near to it.
func (f *Fit) approachEdges(parameter int, rungs []Tangent) []Tangent {
	halvings := 30
	if f.Options.Quick {
		halvings = 10
	}
	outside := func(r Tangent) bool {
		return math.IsInf(r.Value, 1) || r.At != 0 && (r.At == f.Lower[parameter] || r.At == f.Upper[parameter]) // the ladder itself closes in on 0
	}
	for k := range len(rungs) - 1 {
		good, bad := rungs[k], rungs[k+1]
		if outside(good) {
			good, bad = bad, good
		}
		for step := 0; step < halvings && outside(bad) && !outside(good); step++ {
			if middle := f.rung(parameter, (good.At+bad.At)/2); outside(middle) {
				bad = middle
			} else {
				good, rungs = middle, append(rungs, middle)
			}
		}
	}
	slices.SortFunc(rungs, func(a, b Tangent) int { return cmp.Compare(a.At, b.At) })
	return rungs
}

// A Mode is a minimum at which one parameter has the opposite sign from that at the best fit, or puts a peak elsewhere.
type Mode struct {
	Point
	Parameter int
}

// Modes returns the other minima that are no more than slack above the best fit.
func (f *Fit) Modes(slack float64) (modes []Mode) {
	const mostTried = 16
	f.Value(f.Best.X)
	f.listRivals(slack)
	for _, rival := range f.rivals[:min(len(f.rivals), mostTried)] {
		x, i := slices.Clone(f.Best.X), rival.Parameter
		x[i] = rival.Value
		summary := f.descend(x, minimize.Options{Tolerance: rough, Quick: true})
		if summary.Status == minimize.Converged && summary.Value < f.Best.Value+slack && x[i]*f.Best.X[i] < 0 {
			modes = append(modes, Mode{Point{X: x, Value: summary.Value}, i})
		}
	}
	return append(modes, f.peakModes(slack)...)
}

// descendBelow fits roughly from x, and goes on to a proper fit only if that ends below value.
func (f *Fit) descendBelow(x []float64, value float64) (lower float64, found bool) {
	return f.finishBelow(x, f.descend(x, f.roughly()), value)
}

// finishBelow is its second half.
func (f *Fit) finishBelow(x []float64, summary minimize.Summary, value float64) (lower float64, found bool) {
	if summary.Status != minimize.Converged || summary.Least() > value-max(rough, f.Options.Tolerance) {
		return 0, false
	}
	summary = f.descend(x, f.Options)
	return summary.Least(), summary.Status == minimize.Converged && summary.Least() < value
}

// multistart fits from random starts, for about a millisecond's work, and moves x to any lower minimum.
// Once that has happened the model is known to hide its minima, and gets ten times the work.
// So does a fit that is far worse than the data's own fluctuations allow.
func (f *Fit) multistart(x []float64, value float64) float64 {
	const operations, mostStarts, evaluationsPerStart = 8e6, 30, 12
	implausible := 10 + 2*float64(len(slices.Concat(f.Data[1:]...)))
	rng, before := stream.New(0), f.Tally.Evaluations
	start := slices.Clone(x)
	for starts, effort := 0.0, 1.0; ; starts++ {
		if f.deceptive || value > implausible {
			effort = 10
		}
		spent := float64(f.Tally.Evaluations-before+evaluationsPerStart) * f.Objective.Cost()
		if spent > effort*operations || starts >= effort*mostStarts {
			break
		}
		f.randomStart(start, 0.5+rng.Float64(), rng)
		for i := range start {
			if !f.Objective.Adjusts(i, x) {
				start[i] = x[i]
			}
		}
		if lower, found := f.descendBelow(start, value); found {
			value = f.choose(start, f.tryRivals(start, lower), false)
			f.deceptive, f.SecondMinimum = true, mostMoved(x, start)
			copy(x, start)
		}
	}
	f.Options.Warm = false
	return value
}

// randomStart puts x near the nominal values, some standard deviations away. It keeps its choices.
func (f *Fit) randomStart(x []float64, sigmas float64, rng *rand.Rand) {
	for i, p := range f.Parameters {
		pull := sigmas * rng.NormFloat64()
		switch c := p.Constraint; {
		case p.Choices != nil:
		case c.Shape == model.Gaussian:
			x[i] = p.Init + pull*c.Width(pull)
		case c.Shape == model.Poisson:
			x[i] = p.Init * math.Exp(pull/math.Sqrt(1+c.Observed))
		default:
			x[i] = p.Init * math.Exp(pull/2)
		}
	}
}

func mostMoved(from, to []float64) (parameter int) {
	for i := range from {
		if math.Abs(to[i]-from[i]) > math.Abs(to[parameter]-from[parameter]) {
			parameter = i
		}
	}
	return parameter
}
