package roofit

import (
	"math"

	"github.com/wilks-hep/wilks/model"
)

func (t *Translator) isCount(n *Node) bool {
	return (n.Class == "RooPoisson" || n.Class == "SimplePoissonConstraint") && t.isObservable(t.argument(n, "x"))
}

// counts makes a channel of each Poisson term. Any other term is a constraint, whose measurement is among the data.
func (t *Translator) counts(terms []*Node, data *Data) (channels []model.Channel) {
	observed := map[string]float64{}
	for _, name := range t.observables {
		values, err := data.column(name)
		t.check(data.named(err))
		if len(values) != 1 || len(data.Weights) > 0 && data.Weights[0] != 1 {
			t.failf("it is a counting experiment, so the data %q must have one entry, without a weight", data.Name)
			return nil
		}
		observed[name] = values[0]
	}
	var counts []*Node
	for _, n := range terms {
		if t.isCount(n) {
			counts = append(counts, n)
			continue
		}
		for _, variable := range data.Observables(n) {
			t.globals[variable.Name] = observed[variable.Name]
		}
		t.AddConstraint(n)
	}
	for _, n := range counts {
		x := t.argument(n, "x")
		c := model.Channel{Name: x.Name, Data: []float64{count(n, observed[x.Name])}}
		for _, summand := range t.summands(t.argument(n, "mean")) {
			s := model.Sample{Name: summand.Name}
			s.Yields = []float64{t.scale(&s, summand)}
			c.Samples = append(c.Samples, s)
		}
		channels = append(channels, withDistinctNames(c))
	}
	return channels
}

// count returns what a RooPoisson takes an observed number for.
func count(poisson *Node, observed float64) float64 {
	if poisson.flag("noRounding") {
		return observed
	}
	return math.Floor(observed)
}
