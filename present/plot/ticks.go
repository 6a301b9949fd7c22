package plot

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/present/internal/tex"
)

// A tick is a mark on an axis. Minor ticks are short, and most have no label.
type tick struct {
	position float64
	label    string
	minor    bool
}

// ticks returns the densest round ticks whose labels keep their distance.
func (s scale) ticks(horizontal bool) []tick {
	s.factor = 0 // ticks are at values as they are shown
	most := max(3, s.length/32)
	if horizontal {
		most = max(3, s.length/42)
	}
	if s.log && s.hi-s.lo > 0.7 {
		return s.decadeTicks(1.5*most, horizontal)
	}
	lo, hi := s.lo, s.hi
	if s.log {
		lo, hi = math.Pow(10, lo), min(math.Pow(10, hi), math.MaxFloat64)
	}
	if !(hi-lo > 1/largest) {
		return nil
	}
	for n := 3 * int(math.Floor(math.Log10((hi-lo)/most))); ; n++ {
		if (hi-lo)/roundStep(n) > most+1 {
			continue
		}
		if t := s.linearTicks(lo, hi, n); legible(t, horizontal) {
			return t
		}
	}
}

// decadeTicks labels powers of ten, and over a short range some of their multiples too.
func (s scale) decadeTicks(most float64, horizontal bool) []tick {
	decades := s.hi - s.lo
	if decades < 2.1 {
		for _, labelled := range []string{"1235", "125", "13"} {
			if t := s.logTicks(1, labelled); legible(t, horizontal) {
				return t
			}
		}
	}
	for n := 0; ; n++ {
		if decades/roundStep(n) > most {
			continue
		}
		if t := s.logTicks(int(roundStep(n)), "1"); legible(t, horizontal) {
			return t
		}
	}
}

// roundStep is term n of ..., 0.5, 1, 2, 5, 10, ..., where term 0 is 1.
func roundStep(n int) float64 {
	decade := floorDiv(n, 3)
	return [...]float64{1, 2, 5}[n-3*decade] * math.Pow10(decade)
}

func floorDiv(a, b int) int { return int(math.Floor(float64(a) / float64(b))) }

func legible(ticks []tick, horizontal bool) bool {
	end := math.Inf(-1)
	for _, t := range ticks {
		if t.label == "" {
			continue
		}
		half := 0.7 * tickSize
		if horizontal {
			half = tex.Layout(t.label, tickSize).Width/2 + 0.4*tickSize
		}
		if t.position-half < end {
			return false
		}
		end = t.position + half
	}
	return true
}

// linearTicks labels the multiples of roundStep(n), and divides each step in four or five.
func (s scale) linearTicks(lo, hi float64, n int) []tick {
	decade, parts := floorDiv(n, 3), int64(5)
	if n-3*decade == 1 {
		parts = 4
	}
	step := roundStep(n) / float64(parts)
	size := max(math.Abs(lo), math.Abs(hi))
	var ticks []tick
	for k := int64(math.Floor(lo / step)); k <= int64(math.Ceil(hi/step)); k++ {
		v := float64(k) * step
		t := tick{position: s.position(v), minor: k%parts != 0}
		if !s.shows(t.position) {
			continue
		}
		if !t.minor {
			t.label = numberLabel(v, decade, size >= 1e6 || size < 1e-3)
		}
		ticks = append(ticks, t)
	}
	return ticks
}

// logTicks labels every stride-th power of ten. With a stride of one it labels the multiples whose digits are listed.
func (s scale) logTicks(stride int, labelled string) []tick {
	plain := len(labelled) > 1 && s.lo > -3.01 && s.hi < 5
	var ticks []tick
	for decade := int(math.Floor(s.lo)); float64(decade) <= s.hi+1e-9; decade++ {
		for digit := 1; digit <= 9 && (digit == 1 || stride == 1); digit++ {
			at := (float64(decade) + math.Log10(float64(digit)) - s.lo) / (s.hi - s.lo) * s.length
			t := tick{position: at, minor: digit > 1 || decade%stride != 0}
			if !s.shows(at) || decade%max(1, stride/5) != 0 {
				continue
			}
			if decade%stride == 0 && strings.Contains(labelled, strconv.Itoa(digit)) {
				t.label = powerLabel(strconv.Itoa(digit), decade)
				if plain || decade == 0 || decade == 1 {
					t.label = numberLabel(float64(digit)*math.Pow10(decade), decade, false)
				}
			}
			ticks = append(ticks, t)
		}
	}
	return ticks
}

// numberLabel writes v, which is a multiple of 10^decade, in full or as a multiple of a power of ten.
func numberLabel(v float64, decade int, scientific bool) string {
	if v == 0 {
		return "0"
	}
	if !scientific {
		return "$" + strconv.FormatFloat(v, 'f', max(0, -decade), 64) + "$"
	}
	digits := max(0, int(math.Floor(math.Log10(math.Abs(v))+1e-9))-decade)
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits, 64), "e")
	power, _ := strconv.Atoi(exponent)
	if digits > 0 {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	return powerLabel(mantissa, power)
}

func powerLabel(mantissa string, power int) string {
	if mantissa == "1" {
		return fmt.Sprintf("$10^{%d}$", power)
	}
	return fmt.Sprintf(`$%s{\times}10^{%d}$`, mantissa, power)
}
