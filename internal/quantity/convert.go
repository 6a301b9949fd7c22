package quantity

import "strings"

var gigaElectronVolts = map[string]float64{"ev": 1e-9, "kev": 1e-6, "mev": 1e-3, "gev": 1, "tev": 1e3}

// Factor returns what turns a value in one unit of energy or of cross section into another. It is 0 if they measure different things.
func Factor(from, to string) float64 {
	from, to = strings.ToLower(from), strings.ToLower(to)
	if from == to {
		return 1
	}
	for _, sizes := range []map[string]float64{gigaElectronVolts, picobarns} {
		if sizes[from] > 0 && sizes[to] > 0 {
			return sizes[from] / sizes[to]
		}
	}
	return 0
}
