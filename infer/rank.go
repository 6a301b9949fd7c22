package infer

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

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
	// Top is the number of the largest impacts on each parameter of interest that are sure to come from refits. It is at least 20.
	// In a large model the others may be estimated, and only some groups are held in fits, unless RefitAll is set.
	Top      int
	RefitAll bool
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
	// Top is the option of that name, and the number of impacts that are drawn.
	Top int `json:"top,omitempty"`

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
	// Global splits the uncertainty into parts that add up in quadrature. It is nil if there is no Hessian error.
	Global *GlobalUncertainty `json:"global,omitempty"`
	// Groups and Impacts have the largest first.
	Groups  []GroupImpact `json:"groups"`
	Impacts []Impact      `json:"impacts"`

	POI string `json:"poi"`
	Reference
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
	// Estimated says that these two come from the covariance, and were not refitted.
	Estimated bool `json:"estimated"`
	// Global is the change, to first order, as the parameter's auxiliary measurement rises by its error. Without a constraint there is none.
	Global float64 `json:"global"`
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

func (s Shift) changes() [2]float64 { return [2]float64{s.Down, s.Up} }

// size ranks an Impact.
func (i Impact) size() float64 { return size(i.PostFit.Down, i.PostFit.Up) }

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
	return c.rank(ctx, options, refitBudget)
}

func (c *Compiled) rank(ctx context.Context, options RankOptions, budget float64) (*RankResult, error) {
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
	top := options.Top
	options.Top = max(top, leastTop)
	ranked, matchErr := d.source.MatchParameters(options.Parameters...)
	groups, groupErr := d.groups(options.Groups)
	if err := cmp.Or(d.checkMeasured(d.poi), matchErr, groupErr); err != nil {
		return nil, err
	}
	ranked = slices.DeleteFunc(ranked, func(i int) bool { return d.source.IsPOI(d.name(i)) || !d.measured(i) })
	k := ranker{diagnosis: d, options: options, budget: budget}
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
		k.findErrors()
		sensitivities := k.sensitivities()
		if fitted, err = k.breakDown(groups, sensitivities); err == nil {
			err = k.findImpacts(k.affordable(ranked, sensitivities), sensitivities)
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
	r := &RankResult{Ranking: k.rankings[0], Others: append([]Ranking(nil), k.rankings[1:]...), Top: top, Channels: fittedChannels(d.source)}
	r.Fits, r.Notes = d.finish(fitted...)
	return r, nil
}

// A ranker fills in a Ranking for each of some parameters of interest.
type ranker struct {
	*diagnosis
	options  RankOptions
	budget   float64 // as refitBudget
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
		values = append(values, k.name(poi)+" = "+round.Resolved(other.X[poi], math.Abs(other.X[poi]-k.Best.X[poi])))
	}
	k.notes.add("another minimum lies at %s, where -2 ln L is higher by %.2f; the impacts follow the best fit's own",
		strings.Join(values, ", "), max(2*(other.Value-k.Best.Value), 0))
}

func (k ranker) findImpacts(ranked []int, sensitivities []*sensitivity) error {
	fitted := k.parameters()
	for n, s := range sensitivities {
		k.rankings[n].Impacts = make([]Impact, len(ranked))
		for row, i := range ranked {
			k.rankings[n].Impacts[row] = Impact{FittedParameter: fitted[i], Estimated: true, Global: s.globalImpact(i)}
		}
	}
	if err := k.estimateAndRefit(ranked, sensitivities); err != nil {
		return err
	}
	for _, r := range k.rankings {
		slices.SortStableFunc(r.Impacts, largerImpact)
	}
	k.noteImpacts()
	return nil
}

// largerImpact sorts the largest first. Global impacts decide among those that a bound makes equal.
func largerImpact(a, b Impact) int {
	return cmp.Or(cmp.Compare(b.size(), a.size()), cmp.Compare(size(b.Global), size(a.Global)))
}

func (k ranker) noteImpacts() {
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
}
