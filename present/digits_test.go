package present

import "testing"

func TestANarrowIntervalKeepsItsDigits(t *testing.T) {
	mass := [2]float64{5.279213, 5.279797}
	for got, want := range map[string]string{
		fromTo(mass):                        "5.27921 to 5.2798",
		pieceText(mass, [2]float64{}):       "between 5.27921 and 5.2798",
		fromTo([2]float64{0.98351, 1.2662}): "0.9835 to 1.266",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
