package bayes

import (
	"fmt"
	"io"
	"math"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/table"
)

// A Result is the posterior of the parameters of interest, and the evidence for a signal.
type Result struct {
	// Marginal is that of the first, and Others has those of the rest.
	Marginal
	Others []Marginal `json:"others,omitempty"`
	// Correlation is of them all, and Regions are in the plane of the first two. Both are nil if there is only one.
	Correlation *infer.Correlation `json:"correlation,omitempty"`
	Regions     []Region           `json:"regions,omitempty"`

	// Comparison is of the tested values with the null. No prior on a parameter of interest affects it.
	Comparison
	// Mu is the tested value of the first. Null and Tested are nil for one signal strength, and Tested is so if nothing is tested.
	Mu     float64          `json:"test_poi"`
	Null   infer.Hypothesis `json:"null,omitempty"`
	Tested infer.Hypothesis `json:"tested,omitempty"`
	// AnySignal compares the whole prior with no signal. It is nil if the prior is improper.
	AnySignal *Comparison `json:"any_signal"`
	// LogNullLikelihood is the log marginal likelihood with no signal.
	LogNullLikelihood      float64 `json:"log_marginal_likelihood_null"`
	LogNullLikelihoodError float64 `json:"log_marginal_likelihood_null_error"`

	PriorOdds      float64 `json:"prior_odds"`
	FalseClaimLoss float64 `json:"loss_false_claim"`
	MissLoss       float64 `json:"loss_miss"`

	// Method is never Auto.
	Method   Method   `json:"method"`
	Reason   string   `json:"method_reason"`
	CL       float64  `json:"cl"`
	Channels []string `json:"channels"`
	// Diagnostics and Chains are nil after quadrature.
	Diagnostics *Diagnostics `json:"diagnostics,omitempty"`
	Chains      *Chains      `json:"-"`

	Notes []string `json:"notes"`
}

// Marginals returns that of every parameter of interest.
func (r *Result) Marginals() []Marginal { return append([]Marginal{r.Marginal}, r.Others...) }

func (r *Result) marginals() []*Marginal {
	all := []*Marginal{&r.Marginal}
	for k := range r.Others {
		all = append(all, &r.Others[k])
	}
	return all
}

// A Marginal is the posterior of one parameter of interest, with all others integrated out.
type Marginal struct {
	POI string `json:"poi"`
	Estimates
	// Errors are the Monte Carlo errors of the estimates, or nil after quadrature.
	Errors *Estimates `json:"mc_errors,omitempty"`
	// AsimovLimit takes the place of Limit for a model without data. All else is then for the
	// data that the null predicts, too.
	AsimovLimit float64 `json:"limit_asimov,omitempty"`

	Prior      string     `json:"prior"`
	PriorRange [2]float64 `json:"prior_range"`
	Density    Density    `json:"density"`
}

// A Region holds a probability where the density of two parameters is highest. A ring inside another is a hole.
type Region struct {
	CL    float64        `json:"cl"`
	Rings [][][2]float64 `json:"contours"`
}

// Estimates sum up a marginal posterior.
type Estimates struct {
	// Limit has the probability CL below it.
	Limit float64 `json:"limit_obs"`
	// MAP is the mode.
	MAP    float64 `json:"map"`
	Mean   float64 `json:"mean"`
	Std    float64 `json:"std"`
	Median float64 `json:"median"`
	// Interval leaves out equal tails, and Shortest is the narrowest with the same probability.
	Interval [2]float64 `json:"interval"`
	Shortest [2]float64 `json:"interval_shortest"`
	// Intervals are the pieces of the set of highest density with that probability, and Probabilities has
	// that of each. Both are nil for one signal strength.
	Intervals     [][2]float64 `json:"intervals,omitempty"`
	Probabilities []float64    `json:"interval_probabilities,omitempty"`
}

// A Density tabulates the posterior over its bulk.
type Density struct {
	Mu        []float64 `json:"mu"`
	Posterior []float64 `json:"posterior"`
	// Prior is normalised if it is proper, and otherwise has unit area over Mu.
	Prior []float64 `json:"prior"`
	// Edges and Drawn are a histogram of the chains, as a density.
	Edges []float64 `json:"edges,omitempty"`
	Drawn []float64 `json:"drawn,omitempty"`
}

// A Comparison weighs a signal hypothesis against no signal. Its errors are Monte Carlo or quadrature errors.
type Comparison struct {
	// LogLikelihood is the log marginal likelihood: the probability of the counts under the hypothesis.
	LogLikelihood      float64 `json:"log_marginal_likelihood"`
	LogLikelihoodError float64 `json:"log_marginal_likelihood_error"`
	// BayesFactor may overflow or underflow where its logarithm does not.
	BayesFactor         float64 `json:"bayes_factor"`
	LogBayesFactor      float64 `json:"log_bayes_factor"`
	LogBayesFactorError float64 `json:"log_bayes_factor_error"`
	// Probability is that of the signal hypothesis, given the prior odds.
	Probability float64 `json:"signal_probability"`
	// ClaimRisk and RejectRisk are the expected losses of deciding for the signal and against it.
	ClaimRisk  float64  `json:"expected_loss_claim"`
	RejectRisk float64  `json:"expected_loss_reject"`
	Decision   Decision `json:"decision"`
}

// A Decision is the choice with the smaller expected loss.
type Decision string

const (
	// Signal decides for the signal hypothesis.
	Signal Decision = "signal"
	// NoSignal decides against it.
	NoSignal Decision = "no signal"
	// Undecided means that the Bayes factor is missing, or within two errors of the break-even point.
	Undecided Decision = "undecided"
)

// compare takes log integrals that lack the same normalisation.
func compare(signal, null estimate, logNormalisation float64, o Options) Comparison {
	c := Comparison{
		LogLikelihood: signal.value + logNormalisation, LogLikelihoodError: signal.err,
		LogBayesFactor: signal.value - null.value, LogBayesFactorError: math.Hypot(signal.err, null.err),
		Decision: Undecided,
	}
	logOdds := c.LogBayesFactor + math.Log(o.PriorOdds)
	c.BayesFactor, c.Probability = math.Exp(c.LogBayesFactor), 1/(1+math.Exp(-logOdds))
	c.ClaimRisk, c.RejectRisk = o.FalseClaimLoss/(1+math.Exp(logOdds)), o.MissLoss*c.Probability
	switch margin := logOdds + math.Log(o.MissLoss) - math.Log(o.FalseClaimLoss); {
	case margin > 2*c.LogBayesFactorError:
		c.Decision = Signal
	case margin < -2*c.LogBayesFactorError:
		c.Decision = NoSignal
	}
	return c
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Chains hold the draws from the posterior, after the warm-up.
type Chains struct {
	Parameters []string
	// Draws is indexed by chain, draw and parameter.
	Draws [][][]float64
	// Diverged is indexed by chain and draw.
	Diverged [][]bool
}

// WriteCSV writes a row for each draw: its chain and its number, both from 1, whether it diverged, and the parameters.
func (c *Chains) WriteCSV(w io.Writer) error {
	out := table.NewWriter(w)
	out.Header(append([]string{"chain", "draw", "diverged"}, c.Parameters...)...)
	var row []any
	for chain, draws := range c.Draws {
		for n, draw := range draws {
			row = append(row[:0], chain+1, n+1, 0)
			if c.Diverged[chain][n] {
				row[2] = 1
			}
			for _, x := range draw {
				row = append(row, x)
			}
			out.Row(row...)
		}
	}
	return out.Flush()
}
