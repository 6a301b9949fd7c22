package infer

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// pairedChannels has two systematics in each of many channels, which both shift its two bins by the same size. With 1e4 events in each,
// the Hessian of a pair is 1 + w in its diagonal and w off it, where w is 2 size^2/1e4. So their correlation is -w/(1 + w).
func pairedChannels(n int, size func(channel int) float64) *model.Model {
	m := controlled(90, 240)
	for c := range n {
		background := model.Sample{Name: "background", Yields: []float64{1e4, 1e4}}
		for _, name := range []string{fmt.Sprint("a", c), fmt.Sprint("b", c)} {
			m.Parameters = append(m.Parameters, model.Systematic(name))
			up, down := 1e4+size(c), 1e4-size(c)
			background.Shapes = append(background.Shapes, model.Shape{Parameter: name, Up: []float64{up, up}, Down: []float64{down, down}})
		}
		m.Channels = append(m.Channels, model.Channel{Name: fmt.Sprint("c", c), Data: []float64{1e4, 1e4}, Samples: []model.Sample{background}})
	}
	return m
}

func TestALargeFitKeepsTheStrongestCorrelations(t *testing.T) {
	const n = 501
	size := func(channel int) float64 { return float64(1 + channel*7%n) }
	r := diagnosed(t, Fit, pairedChannels(n, size), FitOptions{Method: Asymptotic, Correlations: []string{"?1"}})
	c := r.Correlation
	if len(r.Parameters) != 2*n+2 || c.Among != 2*n+2 || len(c.Names) > 100 {
		t.Fatalf("%d parameters have the correlations of %d among %d", len(r.Parameters), len(c.Names), c.Among)
	}
	check := func(first, second string, want float64) {
		i, j := slices.Index(c.Names, first), slices.Index(c.Names, second)
		if i < 0 || j < 0 {
			t.Fatalf("%s or %s is not in %q", first, second, c.Names)
		}
		within(t, "the correlation of "+first, c.Matrix[i][j], want, 1e-5)
	}
	check("mu", "k", -math.Sqrt(240.0/16/(90+240.0/16)))
	for channel := range n {
		if w := 2 * size(channel) * size(channel) / 1e4; size(channel) > n-10 || channel == 1 {
			check(fmt.Sprint("a", channel), fmt.Sprint("b", channel), -w/(1+w))
		}
	}
}
