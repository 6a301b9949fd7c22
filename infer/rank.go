package infer

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// RankOptions adjusts Rank.
type RankOptions struct {
	// Parameters holds patterns for those to rank, as for model.Model.MatchParameters. None means all.
	Parameters []string
	// Groups maps a name to patterns. It adds to the groups of the model's parameters.
	Groups map[string][]string
	// Threads and Progress are as in Options.
	Threads  int
	Progress func(done, total int)
}

// Check reports an option that is out of range.
func (o RankOptions) Check() error { return Options{Threads: o.Threads}.Check() }

// A RankResult says where the uncertainty of each parameter of interest comes from.
type RankResult struct {
	// Ranking is that of the first, and Others has those of the rest.
	Ranking
	Others []Ranking `json:"others,omitempty"`

	Channels []string `json:"channels"`
	Fits     Fits     `json:"fits"`
	Notes    []string `json:"notes"`
}

// Rankings returns that of every parameter of interest.
func (r *RankResult) Rankings() []Ranking { return append([]Ranking{r.Ranking}, r.Others...) }

// A Ranking is for one parameter of interest. The others stay free in all its fits, so they count as statistical.
type Ranking struct {
	MuHat float64 `json:"mu_hat"`
	// Total holds the distances from MuHat to the ends of its 68% profile interval.
	// Statistical holds those with every constrained parameter held at its best fit,
	// and Systematic the difference in quadrature.
	Total       Uncertainty `json:"total"`
	Statistical Uncertainty `json:"statistical"`
	Systematic  Uncertainty `json:"systematic"`
	// Groups and Impacts have the largest first.
	Groups  []GroupImpact `json:"groups"`
	Impacts []Impact      `json:"impacts"`

	POI string `json:"poi"`
}

// An Uncertainty holds two positive distances. A side that a bound cuts short has none.
type Uncertainty struct {
	Down float64 `json:"down"`
	Up   float64 `json:"up"`
}

// An Impact says how the best fit of a parameter of interest moves when one parameter is held away from its best fit.
type Impact struct {
	FittedParameter
	// PostFit moves the parameter by its fitted error, and PreFit by that of its constraint, if it has one.
	PostFit Shift `json:"postfit"`
	PreFit  Shift `json:"prefit"`
}

// A Shift holds the changes of that best fit as a parameter moves down and up.
type Shift struct {
	Down float64 `json:"down"`
	Up   float64 `json:"up"`
	// At holds the parameter's two values, which stop at its bounds.
	At [2]float64 `json:"at"`
	// Jumped says that the best fit's own minimum vanishes on the way to one of them, so that the change is a jump to another.
	Jumped bool `json:"jumped,omitempty"`
}

// size is the larger change. One that does not exist counts as none.
func size(changes ...float64) (largest float64) {
	for _, change := range changes {
		if math.Abs(change) > largest {
			largest = math.Abs(change)
		}
	}
	return largest
}

// Rank compiles a model for Compiled.Rank.
func Rank(ctx context.Context, m *model.Model, options RankOptions) (*RankResult, error) {
	return ask(ctx, m, options, (*Compiled).Rank)
}

// Rank gives the impact of each nuisance parameter and group on each parameter of interest, which
// keeps the model's bounds, as in Fit.
func (c *Compiled) Rank(ctx context.Context, options RankOptions) (*RankResult, error) {
	c, err := c.withFreePOIs()
	if err = cmp.Or(options.Check(), err); err != nil {
		return nil, err
	}
	m, err := c.inner().Asking()
	if err != nil {
		return nil, err
	}
	d, err := diagnose(ctx, m, options.Threads)
	if err != nil {
		return nil, err
	}
	if len(options.Parameters) == 0 {
		options.Parameters = []string{"*"}
	}
	ranked, matchErr := d.source.MatchParameters(options.Parameters...)
	groups, groupErr := d.groups(options.Groups)
	if err := cmp.Or(d.checkMeasured(d.poi), matchErr, groupErr); err != nil {
		return nil, err
	}
	ranked = slices.DeleteFunc(ranked, func(i int) bool { return d.source.IsPOI(d.name(i)) || !d.measured(i) })
	k := ranker{diagnosis: d}
	for _, poi := range d.Objective.POIs {
		if d.measured(poi.Parameter) {
			k.pois = append(k.pois, poi.Parameter)
		} else {
			d.notes.add("%q has no effect on the fit, so nothing has an impact on it", d.name(poi.Parameter))
		}
	}
	k.rankings = make([]Ranking, len(k.pois))
	var fitted [][]float64
	err = d.settle(func() (err error) {
		if fitted, err = k.breakDown(groups); err == nil {
			err = k.findImpacts(ranked, options.Progress)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for n, poi := range k.pois {
		k.rankings[n].POI, k.rankings[n].MuHat = d.name(poi), d.Best.X[poi]
		if d.Best.X[poi] <= d.Lower[poi] {
			d.notes.add("%q is at its lower bound, which hides most impacts; infer.Asimov with a signal gives the expected ones", d.name(poi))
		}
	}
	k.noteOtherMinimum()
	r := &RankResult{Ranking: k.rankings[0], Others: append([]Ranking(nil), k.rankings[1:]...), Channels: fittedChannels(d.source)}
	r.Fits, r.Notes = d.finish(fitted...)
	return r, nil
}

// A ranker fills in a Ranking for each of some parameters of interest.
type ranker struct {
	*diagnosis
	pois     []int
	rankings []Ranking
}

// noteOtherMinimum names the second best minimum, if the data allow it at two sigma.
func (k ranker) noteOtherMinimum() {
	const twoSigma = 2 // in ln L
	valleys := k.Valleys(twoSigma, nil)
	if len(valleys) < 2 {
		return
	}
	apart := func(p profile.Point) float64 { return floats.Distance(p.X, k.Best.X, 2) }
	other := slices.MaxFunc(valleys[:2], func(a, b profile.Point) int { return cmp.Compare(apart(a), apart(b)) })
	var values []string
	for _, poi := range k.pois {
		values = append(values, k.name(poi)+" = "+round.Number(other.X[poi]))
	}
	k.notes.add("another minimum lies at %s, where -2 ln L is higher by %.2f; the impacts follow the best fit's own",
		strings.Join(values, ", "), max(2*(other.Value-k.Best.Value), 0))
}

func (k ranker) findImpacts(ranked []int, progress func(done, total int)) error {
	k.findErrors()
	fitted := k.parameters()
	for n := range k.rankings {
		k.rankings[n].Impacts = make([]Impact, len(ranked))
	}
	err := k.Each(k.threads, len(ranked), progress, func(fit *profile.Fit, row int) error {
		postFit, preFit, err := k.shifts(fit, ranked[row], fitted[ranked[row]])
		for n := range postFit {
			k.rankings[n].Impacts[row] = Impact{fitted[ranked[row]], postFit[n], preFit[n]}
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, r := range k.rankings {
		slices.SortStableFunc(r.Impacts, func(a, b Impact) int {
			return cmp.Compare(size(b.PostFit.Down, b.PostFit.Up), size(a.PostFit.Down, a.PostFit.Up))
		})
	}
	impacts := k.rankings[0].Impacts
	if slices.ContainsFunc(impacts, func(i Impact) bool {
		return math.IsNaN(i.PostFit.Down+i.PostFit.Up) || !math.IsNaN(i.Pull) && math.IsNaN(i.PreFit.Down+i.PreFit.Up)
	}) {
		k.notes.add("an impact is missing where a parameter's interval has no end, or where the model cannot produce the data")
	}
	var jumped []string
	for _, i := range impacts {
		if i.PostFit.Jumped || i.PreFit.Jumped {
			jumped = append(jumped, i.Name)
		}
	}
	if jumped != nil {
		k.notes.add("the best fit's minimum vanishes as these move, so an impact of each is a jump to another minimum: %s", suggest.List(jumped))
	}
	return nil
}

// shifts makes the four refits of one parameter, which serve every parameter of interest. Without a Hessian error, its profile interval stands in.
func (k ranker) shifts(fit *profile.Fit, i int, fitted FittedParameter) (postFit, preFit []Shift, err error) {
	around := func(sigma float64) [2]float64 { return [2]float64{fitted.Value - sigma, fitted.Value + sigma} }
	ends := around(fitted.Error)
	if math.IsNaN(fitted.Error) {
		found, err := intervalOf(fit, i, 1)
		if err != nil {
			return nil, nil, err
		}
		ends = found.ends
	}
	// A parameter of interest is then within 1e-4 sigma. Each start is next to a minimum, so no saddle is sought, unless a square may make one.
	fit.Options = minimize.Options{Tolerance: 5e-9, Quick: !k.Objective.Nonlinear}
	_, width := auxiliary(k.Parameters[i])
	path := k.valley(i)
	return k.shift(fit, i, ends, path), k.shift(fit, i, around(width), path), nil
}

// valley returns how the covariance expects each parameter to follow a unit move of parameter i.
func (d *diagnosis) valley(i int) []float64 {
	path := make([]float64, len(d.Parameters))
	if sigma := d.errors.Sigma(i); sigma > 0 {
		for j, role := range d.errors.Roles {
			if role == profile.Measured {
				path[j] = d.errors.Covariance.At(j, i) / (sigma * sigma)
			}
		}
	}
	return path
}

// shift returns the Shift of each parameter of interest.
func (k ranker) shift(fit *profile.Fit, i int, at [2]float64, path []float64) []Shift {
	var moved [2][]float64
	var jumped [2]bool
	for side := range at {
		at[side] = min(max(at[side], k.Lower[i]), k.Upper[i])
		switch move := at[side] - k.Best.X[i]; {
		case move == 0:
			moved[side] = k.Best.X
		case !(math.Abs(move) < math.Inf(1)):
		case k.Objective.Nonlinear:
			moved[side], jumped[side] = k.follow(fit, i, at[side], path)
		default:
			moved[side] = k.refit(fit, i, at[side], path)
		}
	}
	shifts := make([]Shift, len(k.pois))
	for n, poi := range k.pois {
		change := func(x []float64) float64 {
			if x == nil {
				return missing
			}
			return x[poi] - k.Best.X[poi]
		}
		shifts[n] = Shift{change(moved[0]), change(moved[1]), at, jumped[0] || jumped[1]}
	}
	return shifts
}

// refit returns the minimum with parameter i held at a value, or nil.
func (k ranker) refit(fit *profile.Fit, i int, at float64, path []float64) []float64 {
	const shortMove = 3 // in standard deviations; a longer one can leave the valley's straight line, and even the domain
	move := at - k.Best.X[i]
	x := floats.AddScaledTo(make([]float64, len(path)), k.Best.X, move, path)
	fit.Hold(i, at)
	if math.Abs(move) <= shortMove*k.errors.Sigma(i) && fit.Descend(x) {
		return x
	}
	if fit.Minimize(k.Best.X) != nil {
		return nil
	}
	return fit.Best.X
}

// follow is refit for a likelihood that may have several valleys. It keeps to that of the best fit by continuation: a step is halved
// until its fit ends near where the last one pointed (Allgower and Georg, Numerical Continuation Methods, 1990, chapter 2).
// If the shortest step does not, the valley has ended.
func (k ranker) follow(fit *profile.Fit, i int, at float64, path []float64) (x []float64, jumped bool) {
	const shortest, mostFits = 0x1p-12, 200 // the first as a share of the way
	x = k.Best.X
	way := at - x[i]
	heading := floats.ScaleTo(make([]float64, len(x)), way, path)
	for done, step, fits := 0.0, 1.0, 0; done < 1; fits++ {
		step = min(step, 1-done)
		predicted := floats.AddScaledTo(make([]float64, len(x)), x, step, heading)
		next := slices.Clone(predicted)
		fit.Hold(i, at-(1-done-step)*way)
		converged := fit.Descend(next)
		switch {
		case converged && k.near(next, predicted):
			floats.Scale(1/step, floats.SubTo(heading, next, x))
		case step > shortest && fits < mostFits:
			step /= 2
			continue
		case !converged:
			return nil, false
		default:
			jumped = true
			clear(heading)
		}
		x, done, step = next, done+step, 2*step
	}
	return x, jumped
}

// near reports whether two points differ in every parameter of interest by a small part of its uncertainty.
func (k ranker) near(a, b []float64) bool {
	const smallPart = 0.3
	for n, poi := range k.pois {
		total := k.rankings[n].Total
		if distance := math.Abs(a[poi] - b[poi]); distance > smallPart*total.Down || distance > smallPart*total.Up {
			return false
		}
	}
	return true
}
