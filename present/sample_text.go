package present

import (
	"fmt"
	"math"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/sample"
)

// DescriptionText words the statistics of a named column.
func DescriptionText(name string, c *sample.Description) (t Text) {
	at := func(x float64) string { return round.Resolved(x, c.Std/10) }
	optional := func(label string, x float64, shown any) {
		if !math.IsNaN(x) {
			t.Row(label, shown)
		}
	}
	t.Line("%s: %d values", name, c.N)
	if c.EffectiveN != float64(c.N) {
		t.Row("Effective number", c.EffectiveN)
	}
	t.Row("Mean", measured(c.Mean, c.MeanError))
	optional("  "+round.Percent(c.CL)+" interval", c.Std, span(c.MeanInterval))
	optional("  Next value, if normal", c.Std, span(c.PredictionInterval))
	optional("Standard deviation", c.Std, c.Std)
	optional("Variance", c.Std, c.Variance)
	optional("Skewness", c.Skewness, c.Skewness)
	optional("Excess kurtosis", c.Skewness, c.ExcessKurtosis)
	t.Row("Median", at(c.Median))
	optional("Mode", c.Mode, at(c.Mode))
	t.Row("Range", at(c.Min)+" to "+at(c.Max))
	for _, p := range c.Percentiles {
		t.Row(fmt.Sprint("  Percentile ", p.Percent), at(p.Value))
	}
	t.Row("Outliers", fmt.Sprintf("%d below %s, %d above %s", c.Outliers.Below, at(c.Outliers.Fences[0]), c.Outliers.Above, at(c.Outliers.Fences[1])))
	optional("Gini coefficient", c.Gini, c.Gini)
	return t
}

// TTestText words a test of a mean, or of two.
func TTestText(test *sample.TTest) (t Text) {
	t.Row("Difference of means", measured(test.Difference, test.Error))
	t.Row("  t", fmt.Sprintf("%s, with %s degrees of freedom", round.Number(test.T), round.Number(test.DOF)))
	t.Row(fmt.Sprintf("  p-value (%s)", test.Alternative), round.FromLog(test.Log10P*math.Ln10, 4))
	return t
}

// FrequencyText lists how often each value occurs.
func FrequencyText[T any](frequencies []sample.Frequency[T]) (t Text) {
	if len(frequencies) > 0 {
		t.Row("Value", "Count", "Share")
	}
	for _, f := range frequencies {
		t.Row(fmt.Sprint(f.Value), f.Count, f.Share)
	}
	return t
}

// MatrixText lays out a square matrix, such as a covariance.
func MatrixText(title string, names []string, matrix [][]float64) (t Text) {
	t.list(title, names)
	for i, row := range matrix {
		t.list(names[i], each(row, round.Number))
	}
	return t
}

// FisherText words a discriminant in some named columns.
func FisherText(names []string, discriminant sample.Linear, separation float64) (t Text) {
	t.Line("Fisher discriminant, positive for the first sample")
	for i, name := range names {
		t.Row("  Coefficient of "+name, discriminant.Coefficients[i])
	}
	t.Row("  Offset", discriminant.Offset)
	t.Row("  Separation", separation)
	return t
}

// EstimateText words the estimates from a named posterior.
func EstimateText(posterior string, e *sample.Estimates) (t Text) {
	t.Row("Posterior", posterior)
	t.Row("Most probable (MAP)", round.Resolved(e.MAP, e.Std))
	t.Row("Mean and std", measured(e.Mean, e.Std))
	t.Row("Median", round.Resolved(e.Median, e.Std))
	t.Row("Central "+round.Percent(e.CL), span(e.Interval))
	return t
}

// RegressionText words a fit by least squares, under its equation.
func RegressionText(equation string, r *sample.Regression) (t Text) {
	t.Line("%s, by least squares on %d rows", equation, r.N)
	t.addEstimates(r.Parameters, r.CL)
	t.Line("Scatter of the residuals: %v", r.ResidualStd)
	t.addGoodness(r.Goodness)
	return t
}

// EfficiencyText words an efficiency and its intervals.
func EfficiencyText(e *sample.Efficiency) (t Text) {
	t.Row("Efficiency", round.Resolved(e.Value, e.Interval[1]-e.Interval[0]))
	t.Row("  Clopper-Pearson, "+round.Percent(e.CL), span(e.Interval))
	t.Row("  Wilson", span(e.Wilson))
	t.Row("  Jeffreys", span(e.Jeffreys))
	return t
}

// DistributionFitText words the fit of a distribution, and ranks any others that were tried.
func DistributionFitText(fit *sample.Fit) (t Text) {
	t.Line("%s, by %s maximum likelihood on %s %s", fit.Family, fit.Method, round.Decimals(fit.N, 0), either(fit.Weighted, "effective values", "values"))
	t.addEstimates(fit.Parameters, fit.CL)
	t.addGoodness(fit.Goodness)
	if len(fit.Ranking) == 1 {
		return t
	}
	t.Line("")
	t.Row("Ranking", "AIC less the best", "Goodness p")
	for _, r := range fit.Ranking {
		if r.Failure == "" {
			t.Row(r.Family, r.AIC-fit.Ranking[0].AIC, r.P)
		}
	}
	for _, r := range fit.Ranking {
		if r.Failure != "" {
			t.Line("Not ranked: %s", r.Failure)
		}
	}
	return t
}

func (t *Text) addEstimates(parameters []sample.Parameter, cl float64) {
	t.Row("", "Estimate", round.Number(100*cl)+"% interval")
	for _, p := range parameters {
		t.Row(p.Name, estimated(p), either(p.Fixed, "fixed", span(p.Interval)))
	}
}

// estimated shows a parameter to the digits that its error, or else its interval, calls for.
func estimated(p sample.Parameter) string {
	if width := p.Interval[1] - p.Interval[0]; math.IsNaN(p.Error) && width > 0 {
		return round.Resolved(p.Value, width/10)
	}
	return either(p.Error > 0, measured(p.Value, p.Error), round.Significant(p.Value, exactDigits))
}

// exactDigits are shown of a value that has no error.
const exactDigits = 7

func (t *Text) addGoodness(g sample.Goodness) {
	if !math.IsNaN(g.P) {
		t.Line("Goodness of fit: chi2 = %v for %d degrees of freedom, p = %v", g.ChiSquare, g.DOF, g.P)
	}
}

// PeakText words the search for a peak.
func PeakText(r *infer.PeakResult) (t Text) {
	t.Line("Extended unbinned fit to %s events", round.Decimals(r.Events, 0))
	for _, p := range r.Parameters {
		t.Row("  "+p.Name, measured(p.Value, p.Error))
	}
	t.Row("  signal, 68.27% interval", span(r.SignalInterval))
	t.addGoodness(r.Goodness)
	t.Line("")
	t.Line("Discovery at this position: %s", discoveryVerdict(r.Z))
	t.Row("  Local significance Z", measured(r.Z, r.ZError))
	t.Row("  p-value p0", round.FromLog(r.Log10P0*math.Ln10, 4))
	t.Section(LimitText(&r.LimitResult))
	return t
}
