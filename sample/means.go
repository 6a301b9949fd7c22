package sample

import (
	"errors"
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
)

// An Alternative says which departures from the null hypothesis a test looks for.
type Alternative int

// The alternatives to a mean, or a difference of means, having the tested value.
const (
	TwoSided Alternative = iota
	Less
	Greater
)

// MarshalText returns "two-sided", "less" or "greater".
func (a Alternative) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

func (a Alternative) String() string { return [...]string{"two-sided", "less", "greater"}[a] }

// A TTest is the outcome of Student's test.
type TTest struct {
	// Difference is what the null hypothesis says is zero.
	Difference  float64     `json:"difference"`
	Error       float64     `json:"error"`
	T           float64     `json:"t"`
	DOF         float64     `json:"dof"`
	Alternative Alternative `json:"alternative"`
	P           float64     `json:"p"`
	Log10P      float64     `json:"log10_p"`
}

// TestMean tests whether the sample comes from a distribution with the given mean.
func (s *Sample) TestMean(mean float64, alternative Alternative) (*TTest, error) {
	m := s.moments()
	return tTest(m.mean-mean, m.meanError, s.size-1, alternative)
}

// CompareMeans is Welch's test of whether two samples share a mean. Their variances may differ (Biometrika 34 (1947) 28).
func CompareMeans(a, b *Sample, alternative Alternative) (*TTest, error) {
	ma, mb := a.moments(), b.moments()
	sigma := math.Hypot(ma.meanError, mb.meanError)
	dof := 1 / (math.Pow(ma.meanError/sigma, 4)/(a.size-1) + math.Pow(mb.meanError/sigma, 4)/(b.size-1))
	return tTest(ma.mean-mb.mean, sigma, dof, alternative)
}

func tTest(difference, sigma, dof float64, alternative Alternative) (*TTest, error) {
	if !(sigma > 0) || !finite.Is(difference) {
		return nil, errors.New("a test of a mean needs a finite mean, and at least two values that differ")
	}
	t, student := difference/sigma, dist.Student{DOF: dof}
	var logP float64
	switch alternative {
	case TwoSided:
		logP = math.Ln2 + student.LogSurvival(math.Abs(t))
	case Less:
		logP = student.LogCDF(t)
	case Greater:
		logP = student.LogSurvival(t)
	}
	return &TTest{difference, sigma, t, dof, alternative, math.Exp(logP), logP / math.Ln10}, nil
}
