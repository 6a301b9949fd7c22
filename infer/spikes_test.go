package infer

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// freePeak returns 40 evenly spaced events and some more, with a peak whose mass is free, and whose width has a lower bound.
func freePeak(narrowest float64, more ...float64) *model.Model {
	for i := range 40 {
		more = append(more, synthetic.BumpLow+1.5*(float64(i)+0.5))
	}
	m := synthetic.Bump{Bins: 10, Signal: 5, Background: 40, FreeMass: true, FreeWidth: true}.Model(0, mc.Stream(1))
	return must(setEvents(m, &model.Events{Values: more}).WithBounds("width", narrowest, 10))
}

func mentions(notes []string, words string) bool {
	return slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, words) })
}

func TestAPeakDoesNotShrinkOntoEventsInSilence(t *testing.T) {
	cluster := []float64{124.751, 124.752, 124.753}
	r := must(Fit(t.Context(), freePeak(0, cluster...), fitAsymptotically))
	if width := fittedParameter(r, "width").Value; width != synthetic.BumpWidth/5 || !mentions(r.Notes, `"width" is kept at or above 0.4`) {
		t.Errorf("the width is %v, with the notes %q", width, r.Notes)
	}
	stated := must(Test(t.Context(), freePeak(0.01, cluster...), asymptotically))
	if !mentions(stated.Notes, "shrunk a peak") || mentions(stated.Notes, "kept at or above") {
		t.Errorf("with a stated range, the notes are %q", stated.Notes)
	}
}

// So narrow a peak has no background under it, and its best width is the deviation of its own events.
func TestAFloorGivesWayToARealPeak(t *testing.T) {
	rng, peak := mc.Stream(3), make([]float64, 30)
	for i := range peak {
		peak[i] = 125.5 + 0.01*rng.NormFloat64()
	}
	_, deviation := stat.PopMeanStdDev(peak, nil)
	r := must(Fit(t.Context(), freePeak(math.Inf(-1), peak...), fitAsymptotically))
	expectNear(t, "the width", fittedParameter(r, "width").Value, deviation, 0.01)
	if mentions(r.Notes, "kept at or above") || mentions(r.Notes, "shrunk a peak") {
		t.Errorf("the notes are %q", r.Notes)
	}
}
