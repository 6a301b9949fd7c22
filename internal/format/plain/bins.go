package plain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/model"
)

// A BinSet is a per-bin factor as HistFactory has them: on the same samples, and with the
// same shape of constraint, in every bin of a channel.
type BinSet struct {
	Name  string
	Shape model.ConstraintShape
	// Parameters has one entry per bin, which is nil where the factor is just 1.
	Parameters []*model.Parameter
	// Samples holds positions in the channel.
	Samples []int
}

// groupBinFactors moves a channel's per-bin factors from its samples into sets.
func (m *Model) groupBinFactors(c model.Channel) []*BinSet {
	var sets []*BinSet
	byKey := make(map[string][]*BinSet)
	for bin := range c.Bins() {
		names, users := binFactorUsers(c, bin)
		for _, name := range names {
			p := m.byName[name]
			if p.Fixed && p.Init == 1 && p.Constraint.Shape == model.Unconstrained {
				continue
			}
			setName := setOf(name, bin)
			key := fmt.Sprint(setName, p.Constraint.Shape, users[name])
			i := slices.IndexFunc(byKey[key], func(set *BinSet) bool { return set.Parameters[bin] == nil })
			if i < 0 {
				set := &BinSet{setName, p.Constraint.Shape, make([]*model.Parameter, c.Bins()), users[name]}
				i, sets, byKey[key] = len(byKey[key]), append(sets, set), append(byKey[key], set)
			}
			byKey[key][i].Parameters[bin] = p
		}
	}
	for i := range c.Samples {
		c.Samples[i].BinFactors = nil
	}
	return sets
}

// setOf returns the name of a bin's parameter without the bin: x for x[3], and for Combine's x_bin3.
func setOf(name string, bin int) string {
	set, _, isElement := model.SplitElement(name)
	mark := "_bin" + strconv.Itoa(bin)
	if at := strings.LastIndex(name+"_", mark+"_"); !isElement && at > 0 {
		return name[:at] + name[at+len(mark):]
	}
	return set
}

// binFactorUsers returns the parameters that multiply a bin, and the samples that each multiplies.
func binFactorUsers(c model.Channel, bin int) (names []string, users map[string][]int) {
	users = make(map[string][]int)
	for i, s := range c.Samples {
		for _, f := range s.BinFactors {
			if name := f.Parameters[bin]; name != "" {
				if users[name] = append(users[name], i); len(users[name]) == 1 {
					names = append(names, name)
				}
			}
		}
	}
	return names, users
}

// replaceBinErrors turns each additive error x*e into a factor 1 + x*e/yield on the samples
// that share it. The two agree while the samples keep their nominal yields.
func (m *Model) replaceBinErrors(c *model.Channel) {
	yields, variances := make(map[string]float64), make(map[string]float64)
	var names []string
	for _, s := range c.Samples {
		for _, e := range s.BinErrors {
			for bin, name := range e.Parameters {
				if _, seen := yields[name]; !seen && name != "" {
					names = append(names, name)
				}
				yields[name] += s.Yields[bin]
				variances[name] += e.Errors[bin] * e.Errors[bin]
			}
		}
	}
	for _, name := range names {
		p := m.byName[name]
		if relative := math.Sqrt(variances[name]) / yields[name]; yields[name] > 0 && relative > 0 {
			factor := func(x float64) float64 { return max(1+relative*x, 0) }
			p.Init, p.Min, p.Max = factor(p.Init), factor(p.Min), factor(p.Max)
			if p.Customary != [2]float64{} {
				p.Customary = [2]float64{factor(p.Customary[0]), factor(p.Customary[1])}
			}
			p.Constraint.Observed, p.Constraint.Sigma = 1+relative*p.Constraint.Observed, relative*p.Constraint.Sigma
			m.Approximate("additive errors of single bins (autoMCStats) become factors with the same nominal error, in the channels", c.Name)
		} else {
			*p = model.Parameter{Name: name, Init: 1, Max: 1, Fixed: true}
			m.Approximate("additive errors on yields of zero or less are left out, in the channels", c.Name)
		}
	}
	for i := range c.Samples {
		s := &c.Samples[i]
		for _, e := range s.BinErrors {
			s.BinFactors = append(slices.Clip(s.BinFactors), model.BinFactor{Parameters: e.Parameters})
		}
		s.BinErrors = nil
	}
}
