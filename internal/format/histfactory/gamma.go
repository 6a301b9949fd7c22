package histfactory

import (
	"math"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/model"
)

// ShapeFactor returns a per-bin factor that has no constraint. ROOT stops it at 1000.
func ShapeFactor(name string, start float64, fixed bool) model.Parameter {
	return model.Parameter{Name: name, Init: start, Max: 1000, Fixed: fixed}.Unbounded(0)
}

// Gamma returns a per-bin factor with a relative error, as ROOT sets one up. Without
// an error it is fixed and has no constraint.
func Gamma(name string, sigma float64, shape model.ConstraintShape) model.Parameter {
	tau := 1 / (sigma * sigma)
	if !(sigma > 0) || math.IsInf(tau, 0) || math.IsInf(sigma, 0) {
		return ShapeFactor(name, 1, true)
	}
	p := model.Parameter{Name: name, Init: 1, Max: 1 + 5*sigma}.Unbounded(0)
	if shape == model.Poisson {
		p.Constraint = model.Constraint{Shape: shape, Observed: tau, Tau: tau}
	} else {
		p.Constraint = model.Constraint{Shape: shape, Observed: 1, Sigma: sigma}
	}
	return p
}

// ElementName turns ROOT's name for a per-bin factor, gamma_x_bin_3, into the model's,
// gamma_x[3]. It leaves any other name alone.
func ElementName(name string) string {
	const infix = "_bin_"
	at := strings.LastIndex(name, infix)
	if at < 1 {
		return name
	}
	digits := name[at+len(infix):]
	if i, err := strconv.Atoi(digits); err == nil && i >= 0 && strconv.Itoa(i) == digits {
		return model.Element(name[:at], i)
	}
	return name
}

// ConstraintShape reads ROOT's name for the constraint of a per-bin factor.
func ConstraintShape(name string) (shape model.ConstraintShape, ok bool) {
	switch strings.ToLower(name) {
	case "gaussian", "gauss":
		return model.Gaussian, true
	case "poisson", "pois":
		return model.Poisson, true
	}
	return model.Unconstrained, false
}

// DroppedErrors is the note for a channel with a statistical error that no factor can carry.
func DroppedErrors(channel string) string {
	return "as in ROOT, statistical errors in bins whose yield is zero or less have no effect, in channel " + strconv.Quote(channel)
}
