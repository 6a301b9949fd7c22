package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// rankedAsLarge ranks a model as if refits were dear.
func rankedAsLarge(t *testing.T, m *model.Model, options RankOptions) *RankResult {
	t.Helper()
	c, err := Compile(m)
	if err != nil {
		t.Fatal(err)
	}
	r, err := c.rank(t.Context(), options, 0)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func impactOf(r Ranking, name string) Impact {
	return r.Impacts[slices.IndexFunc(r.Impacts, func(i Impact) bool { return i.Name == name })]
}

// manyShifts has one bin that expects 10 mu + 1e4 + the sum of k a_k for k up to n. So a_k moves mu by -k/10, and keeps its constraint's error.
func manyShifts(n int) *model.Model {
	m := shifted(10100)
	m.Parameters = m.Parameters[:1]
	background := &m.Channels[0].Samples[1]
	background.Yields, background.Shapes = []float64{1e4}, nil
	for k := 1; k <= n; k++ {
		addShift(m, fmt.Sprint("a", k), float64(k), -float64(k))
	}
	m.Parameters[0].Min, m.Parameters[0].Max = math.Inf(-1), math.Inf(1)
	return m
}

func addShift(m *model.Model, name string, up, down float64) {
	background := &m.Channels[0].Samples[1]
	m.Parameters = append(m.Parameters, model.Systematic(name))
	background.Shapes = append(background.Shapes, model.Shape{Parameter: name, Up: []float64{1e4 + up}, Down: []float64{1e4 + down}})
}

func TestSmallImpactsAreEstimated(t *testing.T) {
	const n = 60
	r := rankedAsLarge(t, manyShifts(n), RankOptions{Top: 25})
	for row, impact := range r.Impacts {
		want := float64(n-row) / 10
		within(t, impact.Name+"'s post-fit impact", impact.PostFit.Down, want, 2e-3)
		within(t, impact.Name+"'s pre-fit impact", impact.PreFit.Up, -want, 2e-3)
		within(t, impact.Name+"'s upper value", impact.PreFit.At[1], 1, 1e-4)
		if impact.Estimated != (row >= 25) {
			t.Errorf("row %d is %+v", row, impact)
		}
	}
	if !strings.Contains(strings.Join(r.Notes, "\n"), "25 parameters were refitted") {
		t.Errorf("the notes are %q", r.Notes)
	}
	for _, all := range []*RankResult{rankedAsLarge(t, manyShifts(n), RankOptions{RefitAll: true}), diagnosed(t, Rank, manyShifts(n), RankOptions{})} {
		if slices.ContainsFunc(all.Impacts, func(i Impact) bool { return i.Estimated }) {
			t.Error("an impact is estimated although all are to be refitted")
		}
	}
}

func TestImpactsWithoutACovarianceAreNotMissed(t *testing.T) {
	m := manyShifts(60)
	addShift(m, "one-sided", 90, 90)
	addShift(m, "bounded", 80, -80)
	m.Parameters[len(m.Parameters)-1].Max = 0
	m.Parameters[len(m.Parameters)-1].Constraint.Observed = 0.1
	r := rankedAsLarge(t, m, RankOptions{})
	first, second := r.Impacts[0], r.Impacts[1]
	if first.Name != "one-sided" || second.Name != "bounded" || first.Estimated || second.Estimated {
		t.Fatalf("the largest impacts are %+v and %+v", first, second)
	}
	within(t, "the one-sided impact upwards", first.PostFit.Up, -9, 0.01)
	within(t, "the one-sided impact downwards", first.PostFit.Down, -9, 0.01)
	within(t, "the impact away from the bound", second.PostFit.Down, 8*(math.Sqrt(1.01)-0.1), 0.01)
}

// At its bound the signal strength would be -5 if it could, so only shifts of more than 50 events move it.
func TestEstimatesAtABound(t *testing.T) {
	m := manyShifts(60)
	m.Parameters[0].Min, m.Channels[0].Data[0] = 0, 9950
	checkAgainstRefits(t, "at a bound", m, 0.01)
}

func TestEstimatesWithDegenerateParameters(t *testing.T) {
	m := manyShifts(40)
	twice := scaled("top", "k1", 200)
	twice.MultiplyBy("k2")
	m.Parameters = append(m.Parameters, model.Normalisation("k1"), model.Normalisation("k2"))
	m.Channels = append(m.Channels, model.Channel{Name: "CR", Data: []float64{240}, Samples: []model.Sample{twice}})
	r := rankedAsLarge(t, m, RankOptions{})
	if impact := impactOf(r.Ranking, "a3"); !impact.Estimated || impactOf(r.Ranking, "k1").Estimated {
		t.Errorf("a3 has the impact %+v", impact)
	}
	within(t, "a3's impact", impactOf(r.Ranking, "a3").PostFit.Up, -0.3, 1e-3)
}

func TestALargeModelWithoutACovarianceAsksBeforeRefitting(t *testing.T) {
	m := manyShifts(30)
	m.Parameters = append(m.Parameters, model.Normalisation("k"))
	m.Channels[0].Samples[0].MultiplyBy("k")
	if r := rankedAsLarge(t, m, RankOptions{}); len(r.Impacts) > 0 || r.Global != nil || !strings.Contains(strings.Join(r.Notes, "\n"), "there are no impacts") {
		t.Errorf("there are %d impacts, and the notes %q", len(r.Impacts), r.Notes)
	}
}

// checkAgainstRefits allows the estimates an error, as a share of the least impact at the top.
func checkAgainstRefits(t *testing.T, what string, m *model.Model, share float64) {
	t.Helper()
	all := diagnosed(t, Rank, m, RankOptions{RefitAll: true}).Rankings()
	for n, r := range rankedAsLarge(t, m, RankOptions{}).Rankings() {
		least, estimated := max(all[n].Impacts[leastTop-1].size(), 1e-3*all[n].Total.Up), 0
		for row, got := range r.Impacts {
			want := impactOf(all[n], got.Name)
			if !got.Estimated {
				within(t, what+": the refit of "+got.Name, got.size(), want.size(), 0)
				continue
			}
			estimated++
			if row < leastTop || want.size() > (1+nearTie)*least {
				t.Errorf("%s: %s belongs at the top, with %+v", what, got.Name, want.PostFit)
			}
			within(t, what+": the error of "+got.Name, size(got.PostFit.Down-want.PostFit.Down, got.PostFit.Up-want.PostFit.Up), 0, share*least)
		}
		if estimated == 0 {
			t.Errorf("%s: nothing is estimated", what)
		}
	}
}

func randomCombination(t *testing.T, seed uint64) *model.Model {
	t.Helper()
	m, err := synthetic.Combination(stream.New(seed), synthetic.Random, 6)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEstimatesAgreeWithRefits(t *testing.T) {
	for seed := range uint64(3) {
		checkAgainstRefits(t, fmt.Sprint("seed ", seed), randomCombination(t, seed), 0.5)
	}
}

func TestEstimatesForASecondParameterAtItsBound(t *testing.T) {
	m := manyShifts(60)
	m.OtherPOIs, m.Parameters = []string{"nu"}, append(m.Parameters, model.Normalisation("nu"))
	background := model.Sample{Name: "background", Yields: []float64{1e4}}
	for k := 1; k <= 10; k++ {
		size := 10 * float64(k)
		background.Shapes = append(background.Shapes, model.Shape{Parameter: fmt.Sprint("a", k), Up: []float64{1e4 + size}, Down: []float64{1e4 - size}})
	}
	m.Channels = append(m.Channels, model.Channel{Name: "other", Data: []float64{9950}, Samples: []model.Sample{scaled("second", "nu", 10), background}})
	checkAgainstRefits(t, "two parameters", m, 0.05)
}

func TestEstimatesDoNotDependOnThreads(t *testing.T) {
	m := randomCombination(t, 9)
	if jsonOf(t, rankedAsLarge(t, m, RankOptions{Threads: 1})) != jsonOf(t, rankedAsLarge(t, m, RankOptions{Threads: 3})) {
		t.Error("the results differ")
	}
}

func TestOnlyTheLargestOfManyGroupsAreHeld(t *testing.T) {
	const n = 50
	m := manyShifts(n)
	for i := range m.Parameters {
		m.Parameters[i].Groups = []string{m.Parameters[i].Name}
	}
	r := rankedAsLarge(t, m, RankOptions{})
	for row, group := range r.Groups {
		want := float64(n-row) / 10
		within(t, group.Name+"'s global impact", group.Global, want, 1e-4)
		if row < 30 {
			within(t, group.Name+"'s uncertainty", group.Up, want, 0.01*want)
		} else if !math.IsNaN(group.Up) {
			t.Errorf("the group %+v was held", group)
		}
	}
}
