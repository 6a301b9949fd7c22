package model

import "slices"

// A Factor multiplies a sample by a parameter: HistFactory's normfactor and lumi.
type Factor struct {
	Parameter string
}

// MultiplyBy gives a sample that is being built a Factor. A sample holds each only once, so a repeat becomes a Formula.
func (s *Sample) MultiplyBy(parameter string) {
	if slices.Contains(s.Factors, Factor{parameter}) {
		s.Formulas = append(s.Formulas, Formula{Name: parameter + "_again", Expression: "x0", Parameters: []string{parameter}})
	} else {
		s.Factors = append(s.Factors, Factor{parameter})
	}
}

// A Formula multiplies a sample by a function of parameters.
type Formula struct {
	Name string
	// Expression is arithmetic in x0, x1, ..., which stand for the Parameters in order.
	Expression string
	Parameters []string
}

// A Rate multiplies a sample by a factor that is Down, 1 and Up where its
// parameter is -1, 0 and 1: HistFactory's normsys and Combine's lnN.
type Rate struct {
	Parameter     string
	Up, Down      float64
	Interpolation Interpolation
}

// A Shape moves a sample's yields to Down and Up where its parameter t is -1 and 1:
// HistFactory's histosys. The shift is
//
//	(t/2) * ((Up - Down) + h(t/Width) * (Up + Down - 2*Yields))
//
// where h(x) = (15x - 10x^3 + 3x^5)/8 for |x| < 1, and the sign of x beyond.
type Shape struct {
	Parameter     string
	Up, Down      []float64
	Interpolation Interpolation
	// Width is the |t| beyond which the shift is linear. Zero means 1.
	Width float64
}

// Interpolation says how a Rate or a Shape passes through its three points.
type Interpolation int

const (
	// Polynomial is HistFactory's default: code 4 for a Rate, code 4p for a Shape.
	Polynomial Interpolation = iota
	// Piecewise has a kink at 0: exponential for a Rate (code 1), linear for a Shape (code 0).
	Piecewise
	// LogPolynomial is Combine's, for a Rate only: the logarithm of the factor follows
	// the formula of a Shape with a width of 1/2.
	LogPolynomial
	// Parabolic is for a Shape only: a parabola between -1 and 1, and its tangents beyond (code 2).
	Parabolic
)

// A BinFactor multiplies each bin of a sample by a parameter of its own:
// HistFactory's staterror, shapesys and shapefactor, which differ only in the constraint.
// Samples that name the same parameters share the factor (Barlow-Beeston lite).
type BinFactor struct {
	// Parameters has one name per bin. An empty name leaves that bin alone.
	Parameters []string
}

// A BinError adds to a bin its parameter times an error that follows the sample's
// normalisation but not its shape: Combine's autoMCStats. Where several samples of
// a bin name one parameter, their errors add in quadrature.
type BinError struct {
	// Parameters has one name per bin. An empty name leaves that bin alone.
	Parameters []string
	Errors     []float64
}

// Morph says what becomes of the summed shift u of a sample's Shapes. The zero
// value is pyhf's: yield + u. The fields apply in the order given.
type Morph struct {
	// Logarithmic takes each shift between the logarithms of the yields, as none where
	// one is not positive, and gives yield * exp(u): Combine's shapeN.
	Logarithmic bool
	// Skew, one per bin or nil, adds Skew * u^2: the third moment of a simplified likelihood.
	Skew []float64
	// Clip keeps each of the sample's bins at or above zero, as ROOT and Combine do.
	Clip bool
	// Renormalise scales the result back to the sum of the nominal yields.
	Renormalise bool
}
