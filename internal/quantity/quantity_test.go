package quantity

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/hist"
)

func TestUnits(t *testing.T) {
	for _, c := range []struct {
		parse   func(string) (float64, error)
		want    float64
		good    []string
		refused []string
	}{
		{CrossSection, 0.3, []string{"0.3 pb", "300fb", "3e-4 nb"}, []string{"0.3", "pb", "-1 pb", "0,3 pb", "1 /fb"}},
		{Luminosity, 3e6, []string{"3000 /fb", "3/ab", "3 ab^-1", "3000 fb-1", "3e6 ipb"}, []string{"3000", "3000 fb", "0 /fb", "3 /kg"}},
		{Percent, 0.1, []string{"10%", "10 %"}, []string{"0.1", "-10%", "nan%", "%"}},
	} {
		for _, text := range c.good {
			if got, err := c.parse(text); err != nil || math.Abs(got/c.want-1) > 1e-15 {
				t.Errorf("%q gave %g, %v", text, got, err)
			}
		}
		for _, text := range c.refused {
			if got, err := c.parse(text); err == nil {
				t.Errorf("%q gave %g", text, got)
			}
		}
	}
}

func TestRange(t *testing.T) {
	for text, want := range map[string]hist.Range{"1,2": {Low: 1, High: 2}, "-1:": {Low: -1, High: math.Inf(1)}, "1,.inf": {Low: 1, High: math.Inf(1)}} {
		if got, err := Range(text); err != nil || *got != want {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestAPointsNameIsNoNumber(t *testing.T) {
	if x, err := Number("200_100"); err == nil {
		t.Errorf("got %g", x)
	}
	if r, err := Range("1,2_0"); err == nil {
		t.Errorf("got %v", r)
	}
}

func FuzzQuantities(f *testing.F) {
	f.Add("1,2")
	f.Add("3 ab^-1")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (float64, error){CrossSection, Luminosity, Percent} {
			if x, err := parse(text); err == nil && !(x >= 0 && x <= math.MaxFloat64) {
				t.Errorf("%q gave %g", text, x)
			}
		}
		if r, err := Range(text); err == nil && r.Low >= r.High {
			t.Errorf("%q gave %v", text, r)
		}
		_, _ = Rebin(text, new(hist.Binning))
	})
}
