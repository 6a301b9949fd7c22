package histfactory

import (
	"fmt"
	"math"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// The types of <ConstraintTerm>.
const (
	gaussianTerm  = "Gaussian"
	gammaTerm     = "Gamma"
	logNormalTerm = "LogNormal"
	uniformTerm   = "Uniform"
	noTerm        = "NoConstraint"
	// writtenNoTerm is how ROOT's PrintXML writes a noTerm, with a RelativeUncertainty of 1.
	writtenNoTerm = "NoSyst"
)

func (b *builder) collectConstraintTerms(measurement *element) {
	for _, term := range measurement.all("ConstraintTerm") {
		switch kind := term.need("Type"); kind {
		case gammaTerm, logNormalTerm:
			if term.number("RelativeUncertainty") <= 0 {
				term.failf("RelativeUncertainty must be above zero")
			}
		case noTerm, writtenNoTerm:
			if term.numberOr("RelativeUncertainty", 0) != 0 {
				b.notef(`as in ROOT, the %s on line %d is ignored, since it has a RelativeUncertainty; Type="NoConstraint" without one removes an OverallSys`, kind, term.line)
				continue
			}
		case gaussianTerm, uniformTerm:
		default:
			term.failf("unknown Type %q; %s", kind, suggest.Phrase(kind, []string{gammaTerm, logNormalTerm, uniformTerm, noTerm}))
		}
		for _, name := range b.listed(term) {
			if earlier := b.terms[name]; earlier != nil && earlier.need("Type") != term.need("Type") {
				term.failf("line %d gives %q another Type; remove one", earlier.line, name)
			}
			b.terms[name] = term
		}
	}
}

func (b *builder) termType(systematic string) string {
	if term := b.terms[systematic]; term != nil {
		return term.need("Type")
	}
	return gaussianTerm
}

// alpha defines the parameter of a systematic. ROOT's uniform constraint is a Gaussian of width 100.
func (b *builder) alpha(systematic string) string {
	b.systematics[systematic] = true
	p := model.Systematic("alpha_" + systematic)
	if b.termType(systematic) == uniformTerm {
		p.Constraint.Sigma = 100
	}
	return b.define(p)
}

func (b *builder) addOverallSys(e *element, s *model.Sample) {
	name, up, down := e.need("Name"), e.number("High"), e.number("Low")
	b.systematics[name] = true
	var parameter, position string // position is where the parameter puts the interpolation
	switch b.termType(name) {
	case noTerm, writtenNoTerm:
		b.notef("%s removes the OverallSys %q, and does not leave it free", b.termType(name), name)
		return
	case gammaTerm:
		// The gamma density with shape tau + 1 and scale 1/tau is Poisson(tau | tau*beta).
		relative := b.terms[name].number("RelativeUncertainty")
		p := Gamma("beta_"+name, relative, model.Poisson)
		p.Customary[1] = 10
		parameter, position = b.define(p), fmt.Sprintf("((x0-1)/%v)", relative)
		b.notef("the Gamma constraint of %q is not cut off at 10 auxiliary events as ROOT's is, so results differ from ROOT's", name)
	case logNormalTerm:
		relative := b.terms[name].number("RelativeUncertainty")
		parameter, position = b.alpha(name), fmt.Sprintf("((pow(%v,x0)-1)/%v)", 1+relative, relative)
	default:
		s.Rates = append(s.Rates, model.Rate{Parameter: b.alpha(name), Up: up, Down: down})
		return
	}
	if up <= 0 || down <= 0 {
		e.failf("with a %s constraint, High and Low must be above zero", b.termType(name))
	}
	expression := strings.ReplaceAll(RateExpression(up, down), "T", position)
	s.Formulas = append(s.Formulas, model.Formula{Name: name, Expression: expression, Parameters: []string{parameter}})
}

// RateExpression writes HistFactory's interpolation of a rate as a formula in T: exponential
// beyond -1 and 1, and between them the polynomial that matches its value, slope and curvature.
func RateExpression(up, down float64) string {
	u, d := math.Log(up), math.Log(down)
	s0, a0 := (up+down)/2, (up-down)/2
	s1, a1 := (up*u-down*d)/2, (up*u+down*d)/2
	s2, a2 := (up*u*u+down*d*d)/2, (up*u*u-down*d*d)/2
	return fmt.Sprintf("T>=1 ? pow(%v,T) : (T<=-1 ? pow(%v,-T) : 1+T*(%v+T*(%v+T*(%v+T*(%v+T*(%v+T*(%v)))))))", up, down,
		(15*a0-7*s1+a2)/8, (24*s0-24-9*a1+s2)/8, (-5*a0+5*s1-a2)/4, (12-12*s0+7*a1-s2)/4, (3*a0-3*s1+a2)/8, (8*s0-8-5*a1+s2)/8)
}
