package load

import (
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/format/points"
)

func TestMassList(t *testing.T) {
	for text, want := range map[string][]float64{
		"": nil, "heavy": nil, "125.0": {125}, "200, 400": {200, 400}, "0.1:0.3:0.1,7": {0.1, 0.2, 0.3, 7}, "100:250:100": {100, 200},
	} {
		if got, err := massList(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
		}
	}
}

func FuzzMassList(f *testing.F) {
	f.Add("200:600:100,750")
	f.Add("-1e308:1e308:1e308")
	f.Fuzz(func(t *testing.T, text string) {
		masses, _ := massList(text)
		if len(masses) > points.Max+len(text) || slices.ContainsFunc(masses, func(mass float64) bool { return !finite.Is(mass) }) {
			t.Errorf("%q gives %d masses, or one that is not finite", text, len(masses))
		}
	})
}
