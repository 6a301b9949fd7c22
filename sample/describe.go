package sample

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
)

// DescribeOptions adjusts a description.
type DescribeOptions struct {
	// CL is the confidence level of the intervals. Zero means 0.95.
	CL float64
	// Percentiles lie from 0 to 100. Nil means 5, 25, 50, 75 and 95.
	Percentiles []float64
}

// A Description holds the statistics of a sample.
type Description struct {
	N int `json:"n"`
	// EffectiveN is the sum of counts, or (sum w)^2 / sum w^2 for event weights.
	EffectiveN float64 `json:"n_effective"`
	Mean       float64 `json:"mean"`
	MeanError  float64 `json:"mean_error"`
	// Std and Variance have EffectiveN - 1 in the denominator. All other moments have EffectiveN.
	Std            float64 `json:"std"`
	Variance       float64 `json:"variance"`
	Skewness       float64 `json:"skewness"`
	ExcessKurtosis float64 `json:"excess_kurtosis"`
	// RawMoments and CentralMoments are of orders 1 to 4.
	RawMoments     [4]float64 `json:"raw_moments"`
	CentralMoments [4]float64 `json:"central_moments"`

	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	Median float64 `json:"median"`
	// Mode is the smallest of the most frequent values. It is NaN if no value occurs twice.
	Mode        float64      `json:"mode"`
	Percentiles []Percentile `json:"percentiles"`
	Outliers    Outliers     `json:"outliers"`
	// Gini is the mean absolute difference over twice the mean, for values that are not negative.
	Gini float64 `json:"gini"`
	// Frequencies is nil if there are more than 20 different values.
	Frequencies []Frequency[float64] `json:"frequencies,omitempty"`

	CL float64 `json:"cl"`
	// MeanInterval is Student's. PredictionInterval is for one more value from a normal distribution.
	MeanInterval       [2]float64 `json:"mean_interval"`
	PredictionInterval [2]float64 `json:"prediction_interval"`
}

// A Percentile is the value below which a percentage of the sample lies.
type Percentile struct {
	Percent float64 `json:"percent"`
	Value   float64 `json:"value"`
}

// Outliers are the values more than 1.5 interquartile ranges outside the quartiles.
type Outliers struct {
	Fences [2]float64 `json:"fences"`
	Below  int        `json:"below"`
	Above  int        `json:"above"`
	// Values holds the ten most extreme on each side, at most.
	Values []float64 `json:"values"`
}

// A Frequency says how often a value occurs.
type Frequency[T any] struct {
	Value T `json:"value"`
	// Count is scaled so that all counts add up to the effective number of values.
	Count float64 `json:"count"`
	Share float64 `json:"share"`
}

const (
	maxFrequencies    = 20
	maxListedOutliers = 10
)

// Describe returns the statistics of the sample.
func (s *Sample) Describe(options DescribeOptions) (*Description, error) {
	cl, err := level(options.CL, 0.95)
	if err != nil {
		return nil, err
	}
	m := s.moments()
	d := &Description{
		N: s.Len(), EffectiveN: s.size, Mean: m.mean, MeanError: m.meanError, Std: m.std, Variance: m.std * m.std,
		Skewness: m.skewness, ExcessKurtosis: m.kurtosis - 3, RawMoments: m.raw(), CentralMoments: m.central,
		Min: s.Min(), Max: s.Max(), Median: s.Quantile(0.5), Outliers: s.outliers(), Gini: s.gini(m.mean), CL: cl,
	}
	d.Mode, d.Frequencies = s.frequencies()
	if options.Percentiles == nil {
		options.Percentiles = []float64{5, 25, 50, 75, 95}
	}
	for _, percent := range options.Percentiles {
		if !(percent >= 0 && percent <= 100) {
			return nil, fmt.Errorf("a percentile must lie from 0 to 100, not at %g", percent)
		}
		d.Percentiles = append(d.Percentiles, Percentile{percent, s.Quantile(percent / 100)})
	}
	t := math.NaN()
	if s.size > 1 {
		t = dist.UpperQuantile(dist.Student{DOF: s.size - 1}, (1-cl)/2)
	}
	d.MeanInterval = around(m.mean, t*m.meanError)
	d.PredictionInterval = around(m.mean, t*math.Hypot(m.std, m.meanError))
	return d, nil
}

// level checks a confidence level, for which zero stands for the usual one.
func level(cl, usual float64) (float64, error) {
	cl = cmp.Or(cl, usual)
	if !(cl > 0 && cl < 1) {
		return 0, fmt.Errorf("the confidence level must lie between 0 and 1, such as 0.95, not at %g", cl)
	}
	return cl, nil
}

func around(centre, distance float64) [2]float64 {
	return [2]float64{centre - distance, centre + distance}
}

type moments struct {
	mean, meanError, std, skewness, kurtosis float64
	central                                  [4]float64
}

// moments takes two passes, about the middle and then about the mean, in units of the range,
// so that neither a large offset nor an extreme scale costs digits.
func (s *Sample) moments() moments {
	middle, offset := s.values[len(s.values)/2], 0.0
	for i, x := range s.values {
		offset += s.weight(i) * (x - middle)
	}
	offset /= s.size
	_, exponent := math.Frexp(s.Max() - s.Min())
	unit, inverse := math.Ldexp(1, exponent), math.Ldexp(1, -exponent)
	var m2, m3, m4, weighted float64
	for i, x := range s.values {
		w, d := s.weight(i), (x-middle-offset)*inverse
		term := w * d * d
		m2, m3, m4, weighted = m2+term, m3+term*d, m4+term*d*d, weighted+w*term
	}
	if !s.eventWeights {
		weighted = m2
	}
	m2, m3, m4 = m2/s.size, m3/s.size, m4/s.size
	bessel := math.NaN()
	if s.size > 1 {
		bessel = s.size / (s.size - 1)
	}
	return moments{
		mean: middle + offset, meanError: unit * math.Sqrt(weighted*bessel) / s.size, std: unit * math.Sqrt(m2*bessel),
		skewness: m3 / m2 / math.Sqrt(m2), kurtosis: m4 / m2 / m2,
		central: [4]float64{0, math.Ldexp(m2, 2*exponent), math.Ldexp(m3, 3*exponent), math.Ldexp(m4, 4*exponent)},
	}
}

func (m moments) raw() [4]float64 {
	a, c := m.mean, m.central
	return [4]float64{a, c[1] + a*a, c[2] + a*(3*c[1]+a*a), c[3] + a*(4*c[2]+a*(6*c[1]+a*a))}
}

func (s *Sample) outliers() Outliers {
	first, third := s.Quantile(0.25), s.Quantile(0.75)
	o := Outliers{Fences: [2]float64{first - 1.5*(third-first), third + 1.5*(third-first)}}
	o.Below, o.Above = s.firstFrom(o.Fences[0]), s.Len()-s.firstAbove(o.Fences[1])
	o.Values = slices.Concat(s.values[:min(o.Below, maxListedOutliers)], s.values[s.Len()-min(o.Above, maxListedOutliers):])
	return o
}

// gini integrates F (1 - F), which is half the mean absolute difference.
func (s *Sample) gini(mean float64) float64 {
	if s.Min() < 0 {
		return math.NaN()
	}
	sum := 0.0
	for i := 1; i < len(s.values); i++ {
		below := s.before(i)
		sum += below * (s.size - below) * (s.values[i] - s.values[i-1])
	}
	return sum / s.size / s.size / mean
}

func (s *Sample) frequencies() (mode float64, list []Frequency[float64]) {
	different, highest := 0, 0.0
	for x, weight := range s.distinct {
		if weight > highest {
			mode, highest = x, weight
		}
		different++
		if different <= maxFrequencies {
			list = append(list, Frequency[float64]{x, weight, weight / s.size})
		}
	}
	if different == s.Len() && different > 1 && (highest <= 1 || s.eventWeights) {
		mode = math.NaN()
	}
	if different > maxFrequencies {
		list = nil
	}
	return mode, list
}

// Categories returns the shares of labelled counts, the most frequent first.
func Categories(counts map[string]float64) []Frequency[string] {
	var list []Frequency[string]
	total := floats.Sum(slices.Sorted(maps.Values(counts))) // in an order that repeats
	for label, count := range counts {
		list = append(list, Frequency[string]{label, count, count / total})
	}
	slices.SortFunc(list, func(a, b Frequency[string]) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Value, b.Value))
	})
	return list
}
