package infer

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// countingChannels has a channel of one bin for each count, which expects s mu + b.
func countingChannels(s, b float64, counts ...float64) *model.Model {
	m := &model.Model{POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu")}}
	for i, n := range counts {
		m.Channels = append(m.Channels, model.Channel{
			Name: string(rune('a' + i)), Data: []float64{n}, Samples: []model.Sample{scaled("signal", "mu", s), {Name: "background", Yields: []float64{b}}},
		})
	}
	return m
}

// disagreement is the compatibility's statistic for countingChannels, whose means cannot go below b.
func disagreement(b float64, counts ...float64) (q float64) {
	shared := 0.0
	for _, n := range counts {
		shared += n / float64(len(counts))
	}
	for _, n := range counts {
		q += 2 * (halfDeviance(n, max(shared, b)) - halfDeviance(n, max(n, b)))
	}
	return q
}

func TestCompatibilityOfManyEventsIsAChiSquare(t *testing.T) {
	counts := []float64{560, 480, 510}
	m := countingChannels(400, 100, counts...)
	m.Channels = append(m.Channels, model.Channel{Name: "control", Data: []float64{9}, Samples: []model.Sample{{Name: "background", Yields: []float64{7}}}})
	c := diagnosed(t, Fit, m, FitOptions{PerChannel: true}).Compatibility
	if c.Method != Asymptotic || c.DOF != 2 || len(c.Channels) != 3 {
		t.Fatalf("the compatibility is %+v", c)
	}
	within(t, "the statistic", c.Statistic, disagreement(100, counts...), 1e-6)
	within(t, "its p-value", c.P, math.Exp(-c.Statistic/2), 1e-9)
	for i, n := range counts {
		within(t, "a channel's strength", c.Channels[i].Value, (n-100)/400, 1e-5)
		within(t, "the rise at the end of its interval", poissonDeviance(n, 100+400*c.Channels[i].Interval[1]), 1, 1e-4)
	}

	grouped := diagnosed(t, Fit, m, FitOptions{ChannelGroups: map[string][]string{"pair": {"[bc]"}}}).Compatibility
	within(t, "the statistic of groups", grouped.Statistic, disagreement(100, counts...)-disagreement(100, 480, 510), 1e-6)
	if pair := grouped.Channels[1]; grouped.DOF != 1 || pair.Name != "pair" || !slices.Equal(pair.Channels, []string{"b", "c"}) {
		t.Errorf("the groups are %+v", grouped)
	}

	fixed, _ := m.WithFixed("mu", 1)
	against := diagnosed(t, Fit, fixed, FitOptions{PerChannel: true}).Compatibility
	within(t, "the statistic against mu = 1", against.Statistic, poissonDeviance(560, 500)+poissonDeviance(480, 500)+poissonDeviance(510, 500), 1e-6)
	within(t, "its degrees of freedom", float64(against.DOF), 3, 0)
}

func TestCompatibilityAtABoundMatchesASumOverOutcomes(t *testing.T) {
	const b, shared = 3, 4.0
	c := diagnosed(t, Fit, countingChannels(2, b, 7, 1), FitOptions{PerChannel: true, Toys: 10000}).Compatibility
	observed, want, law := disagreement(b, 7, 1), 0.0, dist.Poisson{Mean: shared}
	for n := 0.0; n < 30; n++ {
		for m := 0.0; m < 30; m++ {
			if disagreement(b, n, m) > observed-1e-9 {
				want += math.Exp(law.LogPDF(n) + law.LogPDF(m))
			}
		}
	}
	within(t, "the statistic", c.Statistic, observed, 1e-6)
	within(t, "the p-value", c.P, want, 3*c.Error)
	if chiSquare := math.Erfc(math.Sqrt(observed / 2)); c.Method != Toys || math.Abs(chiSquare-want) < 5*c.Error {
		t.Errorf("the method is %v, and the chi-square's %v does not differ from %v", c.Method, chiSquare, want)
	}
}

func TestCompatibilitySharesTheToysAuxiliaryMeasurements(t *testing.T) {
	// At high counts toys must give the chi-square, which they would not if the two fits saw different measurements.
	m := countingChannels(4000, 1000, 5150, 4900)
	m.Parameters = append(m.Parameters, model.Systematic("rate"))
	m.Channels[0].Samples[1].Rates = []model.Rate{{Parameter: "rate", Up: 1.1, Down: 0.9}}
	c := diagnosed(t, Fit, m, FitOptions{PerChannel: true, Method: Toys, Toys: 4000}).Compatibility
	within(t, "the p-value", c.P, math.Erfc(math.Sqrt(c.Statistic/2)), 3*c.Error)
}

func TestChannelsThatCannotBeCompared(t *testing.T) {
	for want, options := range map[string]FitOptions{
		"fewer than two":        {ChannelGroups: map[string][]string{"all": {"*"}}},
		"keep it in one":        {ChannelGroups: map[string][]string{"x": {"a"}, "y": {"[ab]"}}},
		"rename the group":      {ChannelGroups: map[string][]string{"a": {"b"}}},
		"no channel matches \"": {ChannelGroups: map[string][]string{"x": {"z"}}},
	} {
		if _, err := Fit(t.Context(), countingChannels(5, 5, 9, 11), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// validated adds to controlled a validation region of two bins. They expect 30 k and 10 k, and fakes that only they have: 8 and 4,
// with a shared uncertainty of a quarter. The first bin of the fakes also has an error of 3, and the second a factor that 16 events measure.
func validated(t *testing.T, counts ...float64) *model.Model {
	m := controlled(90, 240)
	fakes := model.Sample{
		Name: "fakes", Yields: []float64{8, 4}, Shapes: []model.Shape{{Parameter: "fakes", Up: []float64{10, 5}, Down: []float64{6, 3}}},
		BinErrors:  []model.BinError{{Parameters: []string{"first", ""}, Errors: []float64{3, 0}}},
		BinFactors: []model.BinFactor{{Parameters: []string{"", "second"}}},
	}
	second := model.Parameter{Name: "second", Init: 1, Max: 10, Constraint: model.Constraint{Shape: model.Poisson, Observed: 16, Tau: 16}}
	m.Parameters = append([]model.Parameter{model.Systematic("fakes"), model.Systematic("first"), second}, m.Parameters...)
	m.Channels = append([]model.Channel{{Name: "VR", Data: counts, Samples: []model.Sample{scaled("top", "k", 30, 10), fakes}}}, m.Channels...)
	m, err := m.WithValidation("V*")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAValidationRegionIsPredictedWithAllItsErrors(t *testing.T) {
	r := diagnosed(t, Fit, validated(t, 70, 0), FitOptions{})
	const k, variance = 1.2, 240.0 / (200 * 200)
	vr := r.Yields[0]
	total := vr.PostFit.Total
	within(t, "mu", r.MuHat, 3, 1e-4)
	within(t, "twice the negative log-likelihood", r.TwiceNLL, -2*(dist.Poisson{Mean: 90}.LogPDF(90)+dist.Poisson{Mean: 240}.LogPDF(240)), 1e-6)
	within(t, "the first bin", total.Bins[0], 30*k+8, 1e-3)
	within(t, "its error", total.Errors[0], math.Sqrt(900*variance+4+9), 1e-3)
	within(t, "the second's error", total.Errors[1], math.Sqrt(100*variance+1+1), 1e-3)
	within(t, "the sum's error", total.SumError, math.Sqrt(1600*variance+9+9+1), 1e-3)
	if !vr.Validation || vr.Blinded || !slices.Equal(vr.Data, []float64{70, 0}) || !slices.Equal(r.Channels, []string{"SR", "CR"}) || r.Goodness.DOF != 0 {
		t.Errorf("the fit is %+v", r)
	}
	// The significance is that of a count beside a second one of the same mean, which has the prediction's relative error.
	byFit := func(n, b, sigma float64) float64 {
		m := b * b / (sigma * sigma)
		g := (n + m) / (b + m)
		return math.Copysign(math.Sqrt(2*(halfDeviance(n, g*b)+halfDeviance(m, g*m))), n-b)
	}
	for bin, n := range vr.Data {
		within(t, "a bin's significance", vr.Significance.Bins[bin], byFit(n, total.Bins[bin], total.Errors[bin]), 1e-9)
	}
	within(t, "the region's", vr.Significance.Sum, byFit(70, total.Sum, total.SumError), 1e-9)
	within(t, "that without an error", countSignificance(3, 9, 0), -math.Sqrt(poissonDeviance(3, 9)), 1e-9)
}

func TestAnEmptySidebandStillGivesAValidationRegionAnError(t *testing.T) {
	m := validated(t, 70, 0)
	m.Parameters[2].Constraint.Observed = 0 // which leaves no fakes in the second bin, with the error of one event in 16
	within(t, "the error", diagnosed(t, Fit, m, FitOptions{}).Yields[0].PostFit.Samples[1].Errors[1], 4.0/16, 1e-6)
}

func TestValidationDataInfluenceNothing(t *testing.T) {
	all := func(m *model.Model) string {
		m.Notes = nil
		toys := Options{Method: Toys, Toys: 200}
		return jsonOf(t, []any{
			diagnosed(t, Test, m, toys), diagnosed(t, Limit, m, Options{}), diagnosed(t, Interval, m, Options{Method: Asymptotic}),
			diagnosed(t, Rank, m, RankOptions{}), diagnosed(t, Scan, m, ScanOptions{Points: 5}),
			diagnosed(t, Validate, m, ValidateOptions{Truth: Truth{Mu: 1, Fitted: true}, Toys: 100}),
		})
	}
	if with, without := all(validated(t, 500, 0)), all(controlled(90, 240)); with != without {
		t.Errorf("the results differ:\n%s\n%s", with, without)
	}
	var fits []string
	for _, n := range []float64{0, 777} {
		m := validated(t, n, n)
		m.Parameters[4].Constraint = model.Constraint{Shape: model.Gaussian, Observed: 1, Sigma: 0.1} // which leaves a goodness of fit
		r := diagnosed(t, Fit, m, FitOptions{Method: Toys, Toys: 100, WithoutSignal: true})
		r.Yields[0].Data, r.Yields[0].Significance = nil, nil
		asimov := diagnosed(t, Asimov, m, Truth{Mu: 1, Fitted: true})
		if fits = append(fits, jsonOf(t, []any{r, asimov})); !asimov.Channels[0].Validation {
			t.Error("Asimov data made a fitted channel of a validation region")
		}
	}
	if fits[0] != fits[1] {
		t.Errorf("the fits differ:\n%s\n%s", fits[0], fits[1])
	}
}

func TestASignalRegionThatIsOnlyValidatedHasNoSignal(t *testing.T) {
	m, _ := controlled(90, 240).WithValidation("SR")
	within(t, "the prediction", diagnosed(t, Fit, m, FitOptions{}).Yields[0].PostFit.Total.Sum, 60, 1e-3)
	m, _ = m.WithValidation("CR")
	if _, err := Fit(t.Context(), m, FitOptions{}); err == nil || !strings.Contains(err.Error(), "leave at least one") {
		t.Errorf("with nothing to fit, got %v", err)
	}
}

func TestShapeTestsMatchASumOverOutcomes(t *testing.T) {
	// The shares up to the first two bins' ends are 0.5 and 0.8, whatever the fit does.
	distances := func(a, b, c float64) (ks, ad float64) {
		n := a + b + c
		if n == 0 {
			return 0, 0
		}
		first, second := a/n-0.5, (a+b)/n-0.8
		return max(math.Abs(first), math.Abs(second)), n * (first*first*0.5/0.25 + second*second*0.3/0.16)
	}
	m := &model.Model{Parameters: []model.Parameter{model.Normalisation("k"), model.Normalisation("l")}, Channels: []model.Channel{
		{Name: "one", Data: []float64{2, 3, 4}, Samples: []model.Sample{scaled("b", "k", 5, 3, 2)}},
		{Name: "single", Data: []float64{4}, Samples: []model.Sample{{Name: "b", Yields: []float64{5}}}},
		{Name: "two", Data: []float64{12, 5, 1}, Samples: []model.Sample{scaled("b", "l", 5, 3, 2)}},
	}}
	g := diagnosed(t, Fit, m, FitOptions{ShapeTests: true, Toys: 4000}).Goodness
	ks, ad := distances(2, 3, 4)
	otherKS, otherAD := distances(12, 5, 1)
	within(t, "the sum of Kolmogorov and Smirnov's", g.KolmogorovSmirnov.Statistic, ks+otherKS, 1e-9)
	within(t, "the sum of Anderson and Darling's", g.AndersonDarling.Statistic, ad+otherAD, 1e-9)
	var wantKS, wantAD float64
	for outcome := range 25 * 25 * 25 {
		a, b, c := float64(outcome%25), float64(outcome/25%25), float64(outcome/625)
		p := math.Exp(dist.Poisson{Mean: 4.5}.LogPDF(a) + dist.Poisson{Mean: 2.7}.LogPDF(b) + dist.Poisson{Mean: 1.8}.LogPDF(c))
		toyKS, toyAD := distances(a, b, c)
		if toyKS > ks-1e-9 {
			wantKS += p
		}
		if toyAD > ad-1e-9 {
			wantAD += p
		}
	}
	one := g.Channels[0]
	within(t, "a channel's first p-value", one.KolmogorovSmirnov.P, wantKS, 3*one.KolmogorovSmirnov.Error)
	within(t, "its second", one.AndersonDarling.P, wantAD, 3*one.AndersonDarling.Error)
	if len(g.Channels) != 2 || len(g.AndersonDarling.Distribution) != 4000 {
		t.Errorf("there are %d channels and %d toys", len(g.Channels), len(g.AndersonDarling.Distribution))
	}
}

func TestPullsWithoutSignal(t *testing.T) {
	// The mean is 100 + 10 u, with u = 0.6 a + 0.8 b. The fit has u = 10 (n/mean - 1), so mean^2 = 100 n.
	r := diagnosed(t, Fit, shifted(144), FitOptions{WithoutSignal: true})
	within(t, "the pull with signal", r.Parameters[1].Pull, 0, 1e-4)
	within(t, "a pull without", r.WithoutSignal[1].Pull, 0.6*2, 1e-4)
	within(t, "the other", r.WithoutSignal[2].Pull, 0.8*2, 1e-4)
	within(t, "its constraint", r.WithoutSignal[2].Constraint, math.Sqrt(1-0.64/2), 1e-4)
	if mu := r.WithoutSignal[0]; mu.Value != 0 || !mu.Fixed {
		t.Errorf("the signal strength is %+v", mu)
	}
}

func TestEveryPartOfAFitSurvivesJSON(t *testing.T) {
	m := thrownFrom(2, rand.New(rand.NewPCG(5, 6)))
	for _, name := range []string{"again", "VR"} {
		m.Channels = append(m.Channels, m.Channels[0])
		m.Channels[len(m.Channels)-1].Name = name
	}
	m, _ = m.WithValidation("VR")
	options := FitOptions{PerChannel: true, WithoutSignal: true, ShapeTests: true, Toys: 100, Threads: 1}
	text := jsonOf(t, diagnosed(t, Fit, m, options))
	var back FitResult
	if err := json.Unmarshal([]byte(text), &back); err != nil || jsonOf(t, back) != text {
		t.Errorf("the fit came back changed, or with the error %v", err)
	}
	options.Threads = 3
	if jsonOf(t, diagnosed(t, Fit, m, options)) != text {
		t.Error("the fit depends on the threads")
	}
}
