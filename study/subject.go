package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A Subject says what a study's limits and tests are about. Its zero value stands for one signal strength.
type Subject struct {
	// POI is the first free parameter of interest, and Null has the null value of each.
	POI  string           `json:"poi,omitempty"`
	Null infer.Hypothesis `json:"null,omitempty"`
	// TwoSided says that significances compare the null with any other values, and not only with higher ones.
	TwoSided bool `json:"two_sided,omitempty"`
}

// LowerLimits holds those below the null, of a parameter that may go there.
type LowerLimits struct {
	Limit         float64    `json:"limit_obs"`
	ExpectedLimit infer.Band `json:"limit_exp"`
}

// OrMissing returns the limits, or NaNs if there are none.
func (l *LowerLimits) OrMissing() LowerLimits { return *cmp.Or(l, &LowerLimits{missing, missingBand}) }

func lowerOf(r *infer.LimitResult) *LowerLimits {
	if r.Lower == nil {
		return nil
	}
	return &LowerLimits{r.Lower.Limit, r.Lower.ExpectedLimit}
}

func subjectOf(compiler *infer.Compiler, m *model.Model, options infer.Options) (Subject, error) {
	if m.OtherPOIs == nil && len(options.Null) == 0 && options.Mu >= 0 && (m.POI == "" || m.IsStrength(m.POI)) {
		return Subject{}, nil
	}
	c, err := compiler.Compile(m)
	if err != nil {
		return Subject{}, err
	}
	names, null, search, err := c.Interest(options)
	if err != nil || search && m.IsStrength(names[0]) {
		return Subject{}, err
	}
	return Subject{names[0], null, !search}, nil
}

// errSeveral is the refusal of a study that needs one parameter of interest.
func (s Subject) errSeveral(what string) error {
	return fmt.Errorf("%s is for one parameter of interest, and the model has %d; choose one with the option POI, "+
		"which leaves the others free, or hold the others with the option Fix", what, len(s.Null))
}

// at gives the parameter of interest of a model a value.
func (s Subject) at(m *model.Model, value float64) infer.Hypothesis {
	if m.POI == "" {
		return nil
	}
	return infer.Hypothesis{cmp.Or(s.POI, m.POI): value}
}

// defaultTested is 1 if the parameter's range holds that. Else it is the null value, of which there is no exclusion.
func (s Subject) defaultTested(m *model.Model) float64 {
	if slices.ContainsFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == s.POI && s.TwoSided && (p.Min > 1 || p.Max < 1) }) {
		return s.Null[s.POI]
	}
	return 1
}

// chooseSubject finds that of the first point that has a model, and refuses the questions that it has no answer to.
func (s *survey) chooseSubject() (err error) {
	tested := 1.0
	for _, p := range s.Points {
		if m, failed := p.Model(); failed == nil { // a point that fails is reported in its place
			s.subject, err = subjectOf(s.compiler, m, s.options.Options)
			tested = s.subject.defaultTested(m)
			break
		}
	}
	s.options.Mu = cmp.Or(s.options.Mu, tested)
	subject, o := s.subject, s.options
	switch {
	case err != nil || subject.Null == nil:
		return err
	case len(subject.Null) > 1 && o.Only != infer.Discovery:
		return fmt.Errorf("%w; or ask only for their joint test, with the option Only = discovery", subject.errSeveral("a grid's exclusion"))
	case o.GlobalToys != 0 && len(subject.Null) > 1:
		return subject.errSeveral("a global p-value")
	case o.GlobalToys != 0 && subject.Null[subject.POI] != 0:
		return fmt.Errorf("a global p-value needs one null hypothesis for all points, but at %v each has its own signal; "+
			"if there is none at 0, start the parameter there with the option Set", subject.Null)
	case len(o.Regions) > 0 || len(s.Overlapping) > 1:
		return errors.New("alternative regions are chosen by their limit on a signal strength, and the model has none; keep one region with the option Channels")
	}
	// These are factors on a signal, which a limit on any other parameter does not give.
	var scaled []string
	s.Points = mapped(s.Points, func(p *model.Point) {
		if p.CrossSection != 0 || p.TheoryDown != 0 || p.TheoryUp != 0 {
			scaled = append(scaled, p.Name)
		}
		p.CrossSection, p.TheoryDown, p.TheoryUp = 0, 0, 0
	})
	if scaled != nil {
		s.notes = append(s.notes, fmt.Sprintf("%q is no signal strength, so there are no limits on the cross section or bands for its uncertainty at %s",
			subject.POI, suggest.List(scaled)))
	}
	return nil
}
