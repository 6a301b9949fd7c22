package datacard

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/model"
)

// pullSuffix names the unit Gaussian that stands for a param with two widths.
const pullSuffix = "_pull"

// A param is a Gaussian constraint whose width may differ below and above its mean.
type param struct{ mean, below, above float64 }

// pull returns how many widths a value lies from the mean.
func (p param) pull(x float64) float64 {
	if x < p.mean {
		return (x - p.mean) / p.below
	}
	return (x - p.mean) / p.above
}

// restateAsymmetricParams makes each param with two widths a formula in its pull, which is a unit
// Gaussian. The likelihood is then the same function of the yields.
func (c *card) restateAsymmetricParams() error {
	restated := map[string]param{}
	for _, n := range c.nuisances {
		if n.below == n.above {
			continue
		}
		name := n.name
		if earlier, repeated := restated[name]; repeated && earlier != n.param {
			return at(n.line, fmt.Errorf("an earlier line gives %q another constraint; make the two agree, or rename one", name))
		}
		restated[name], n.name = n.param, name+pullSuffix
		n.stated.Init, n.stated.Min, n.stated.Max = n.pull(n.stated.Init), n.pull(n.stated.Min), n.pull(n.stated.Max)
		n.stated.Constraint = model.Systematic("").Constraint
		c.variables = append(slices.DeleteFunc(c.variables, func(v *variable) bool { return v.Name == name }), &variable{
			line: n.line, Parameter: model.Parameter{Name: name}, arguments: []string{n.name},
			expression: fmt.Sprintf("(%v)+@0*(@0<0 ? %v : %v)", n.mean, n.below, n.above),
		})
		c.frozen[n.name] = c.frozen[name]
		for _, g := range c.groups {
			for i, member := range g.members {
				if member == name {
					g.members[i] = n.name
				}
			}
		}
		c.notef(n.line, "%q has two widths, so it is fitted as %q, its distance from the mean in widths; fits and likelihood ratios are "+
			"Combine's, but toys, post-fit Asimov data and priors follow the pull", name, n.name)
	}
	return nil
}
