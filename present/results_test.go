package present

import (
	"context"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

var asymptotic = infer.Options{Method: infer.Asymptotic}

// must is for the calculations that the tests present, whose own tests lie elsewhere.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// resonance has an excess in a signal region, a control region, and pulled parameters.
func resonance() *model.Model {
	return must(load.Model("../examples/resonance/analysis.yaml", load.Options{Point: "1200"}))
}

func exampleGrid(name string) *model.Grid {
	return must(load.Grid("../examples/"+name+"/analysis.yaml", load.Options{Separately: true}))
}

func gridOf(grid *model.Grid) *study.GridResult {
	return must(study.Grid(context.Background(), grid, study.GridOptions{Options: asymptotic}))
}

// Results that several tests share, and must not change.
var (
	fitted = sync.OnceValue(func() *infer.FitResult {
		return must(infer.Fit(context.Background(), resonance(), infer.FitOptions{Profile: []string{"*"}}))
	})
	ranked = sync.OnceValue(func() *infer.RankResult {
		return must(infer.Rank(context.Background(), resonance(), infer.RankOptions{}))
	})
	scanned = sync.OnceValue(func() *infer.ScanResult {
		return must(infer.Scan(context.Background(), resonance(), infer.ScanOptions{Points: 9}))
	})
	scannedPlane = sync.OnceValue(func() *infer.ScanResult {
		return must(infer.Scan(context.Background(), resonance(), infer.ScanOptions{Y: infer.ScanRange{Name: "luminosity"}, Points: 7}))
	})
	massScan  = sync.OnceValue(func() *study.GridResult { return gridOf(exampleGrid("resonance")) })
	massPlane = sync.OnceValue(func() *study.GridResult { return gridOf(exampleGrid("stop")) })
	reached   = sync.OnceValue(func() *study.ReachResult {
		return must(study.Reach(context.Background(), resonance(), study.ReachOptions{Options: asymptotic, Luminosity: 140, Steps: 3}))
	})
	massReached = sync.OnceValue(func() *study.GridReachResult { return reachOf("resonance") })
	cutScan     = sync.OnceValue(func() *study.CutsResult {
		signal, background := must(load.Histogram("1,3,6,4")), must(load.Histogram("900,120,14,3"))
		return must(study.Cuts(signal, background, study.CutOptions{BackgroundError: 0.1}))
	})
)

func reachOf(name string) *study.GridReachResult {
	return must(study.GridReach(context.Background(), exampleGrid(name), study.ReachOptions{Options: asymptotic, To: 200, Steps: 2}))
}

// field returns, for each item, the number at a path of its JSON, such as "limit_exp.2".
func field[T any](items []T, path string) []float64 {
	var values []float64
	for _, item := range items {
		var value any
		if err := json.Unmarshal(must(jsonio.Marshal(item)), &value); err != nil {
			panic(err)
		}
		for key := range strings.SplitSeq(path, ".") {
			if list, ok := value.([]any); ok {
				value = list[must(strconv.Atoi(key))]
			} else if member, ok := value.(map[string]any)[key]; ok {
				value = member
			} else {
				panic("no key " + path)
			}
		}
		if value == nil {
			value = math.NaN()
		}
		values = append(values, value.(float64))
	}
	return values
}

func times(factor float64, values []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(values)), factor, values)
}

// same requires that there are numbers, and that they agree. JSON's null stands for the infinities too.
func same(t *testing.T, what string, got, want []float64) {
	t.Helper()
	agree := func(a, b float64) bool {
		return math.Abs(a-b) <= 1e-9*math.Abs(b) || math.IsNaN(b) && !(math.Abs(a) < math.Inf(1)) || a == b
	}
	if len(want) == 0 || !slices.EqualFunc(got, want, agree) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
