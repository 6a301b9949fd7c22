package present

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
)

// heightDecimals suits values of -2 delta ln L.
const heightDecimals = 2

// choicesText names the function that each discrete parameter picks, and says how far the others lie above it.
func choicesText(choices []infer.Choice) (t Text) {
	if len(choices) == 0 {
		return nil
	}
	t.Row("Index", "Best fit", "Others, with -2 delta ln L")
	for _, c := range choices {
		var others []string
		for k, name := range c.Functions {
			if height := c.TwiceDeltaNLL[k]; name != c.Chosen && isNumber(height) {
				others = append(others, fmt.Sprintf("%s %s", name, round.Decimals(height, heightDecimals)))
			}
		}
		t.Row(c.Index, c.Chosen, either(c.Fixed, "(fixed)", strings.Join(others, ", ")))
	}
	return t
}

// continuous lists the parameters of a fit that a text shows: neither the discrete ones, nor those that no fit has put to use.
func continuous(r *infer.FitResult) []int {
	return only(indexed(len(r.Parameters), func(i int) int { return i }), func(i int) bool {
		if r.WithoutSignal != nil {
			return !r.Parameters[i].Unchosen || !r.WithoutSignal[i].Unchosen
		}
		return !r.Parameters[i].Unchosen && r.Parameters[i].Choice == ""
	})
}

// valueCell shows a fitted parameter's value.
func valueCell(p infer.FittedParameter) string {
	return either(p.Unchosen, "-", cmp.Or(p.Choice, measured(p.Value, p.Error)))
}
