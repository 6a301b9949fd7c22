package series

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/lazy"
)

// A Source is an error as a file lists it: a label, which may be empty, and the signed shifts of each bin.
type Source struct {
	Label    string
	Up, Down []float64
}

// Total labels a source that its format defines as the whole error.
const Total = "total"

// A role is what a source's label says of it.
type role struct {
	// independent says that the source is independent between bins.
	independent bool
	// statistical and systematic say which of those words the label has. One with both or neither may cover all others.
	statistical, systematic bool
	// general says that the label names no cause, and total that it is called a total or mixes both kinds.
	general, total bool
	// name is the label without its general words, fit for a parameter.
	name string
}

var (
	statisticalWord  = lazy.Regexp(`^((mc|data)?stat(s|istics?|istical|err|error|unc)?|poisson)[0-9]*$`)
	systematicWord   = lazy.Regexp(`^sys(t|ts|tematics?|err|terr)?$`)
	uncorrelatedWord = lazy.Regexp(`(^|[^a-z])((un|non|not)[ -]?cor|bin[ -]by[ -]bin|independent)`)
	correlatedWord   = lazy.Regexp(`^cor(r|related)?$`)
	// A word that only joins or counts others, as in "stat $\oplus$ syst" and "error_2".
	fillerWord = lazy.Regexp(`^(and|plus|oplus|otimes|pm|mathrm|text|rm|combined|overall|uncor(r|related)?)$`)
	numbered   = lazy.Regexp(`^error_?[0-9]*$`)
)

func roleOf(label string) role {
	lower := strings.ToLower(strings.TrimSpace(label))
	if lower == "" || numbered().MatchString(lower) { // HEPData's downloads call an unlabelled source "error".
		return role{independent: true, general: true}
	}
	var r role
	var causes []string
	correlated := false
	for _, word := range strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		folded := strings.ToLower(word)
		statistical := statisticalWord().MatchString(folded)
		r.statistical = r.statistical || statistical
		r.systematic = r.systematic || systematicWord().MatchString(folded)
		r.total = r.total || folded == "total" || folded == "tot"
		correlated = correlated || correlatedWord().MatchString(folded)
		if !statistical && !fillerWord().MatchString(folded) && !(hist.Systematic{Name: word}).IsGeneral() {
			causes = append(causes, word)
		}
	}
	r.general, r.name = causes == nil, strings.Join(causes, "_")
	if r.statistical && strings.HasPrefix(lower, "sys,") { // HEPData's "sys,stat" is one of the systematic errors.
		r.general = false
	}
	r.total = r.general && (r.total || r.statistical && r.systematic)
	r.independent = uncorrelatedWord().MatchString(lower) || !correlated && (r.statistical || r.general && !r.systematic)
	if r.general {
		r.name = "syst"
	}
	return r
}

// IsPlainError reports whether a label says only "error" or the like, with no kind and no cause.
func IsPlainError(label string) bool {
	r := roleOf(label)
	return r.general && r.independent && !r.statistical && !uncorrelatedWord().MatchString(strings.ToLower(label))
}

// covers reports whether a source would be a part of r, if r is a total.
func (r role) covers(part role) bool {
	switch {
	case r.statistical && !r.systematic:
		return part.statistical && !part.systematic
	case r.systematic && !r.statistical:
		return part.systematic || !part.independent
	}
	return true
}

// rank orders sources so that each total comes after its parts.
func (r role) rank() int {
	switch {
	case !r.general:
		return 0
	case r.statistical == r.systematic && r.total:
		return 4
	case r.statistical == r.systematic:
		return 3
	case r.total:
		return 2
	}
	return 1
}

type classified struct {
	role
	Source
}

func (c classified) variance(bin int) float64 { return Variance(c.Down[bin], c.Up[bin]) }

// SetErrors gives the series its errors. Statistical, uncorrelated and unlabelled sources, and a total that
// stands alone, add to the Variances; each other source is a Systematic. A total beside its parts
// counts only for what they leave unexplained.
func (s *Series) SetErrors(sources []Source) {
	all := make([]classified, len(sources))
	for i, source := range sources {
		all[i] = classified{roleOf(source.Label), source}
	}
	slices.SortStableFunc(all, func(a, b classified) int { return a.rank() - b.rank() })
	var kept []classified
	for _, c := range all {
		if c, counts := c.beside(kept); counts {
			kept = append(kept, c)
		}
	}
	s.Variances, s.Systematics = nil, nil
	uses := map[string]int{}
	for _, c := range kept {
		if !c.independent {
			if uses[c.name]++; uses[c.name] > 1 && !c.general {
				c.name = fmt.Sprint(c.name, "_", uses[c.name])
			}
			s.Systematics = append(s.Systematics, hist.Systematic{Name: c.name, Up: c.Up, Down: c.signedDown()})
			continue
		}
		if s.Variances == nil {
			s.Variances = make([]float64, len(s.Sums))
		}
		for i := range s.Variances {
			s.Variances[i] += c.variance(i)
		}
	}
}

// signedDown mends the downward shifts of a source that gives two sizes and no signs. That is one with
// no cause, or with equal sides, in which nothing ever falls. Any other may truly rise on both sides.
func (c classified) signedDown() []float64 {
	falls := func(shift float64) bool { return shift < 0 }
	if slices.ContainsFunc(c.Up, falls) || slices.ContainsFunc(c.Down, falls) || !c.general && !slices.Equal(c.Up, c.Down) {
		return c.Down
	}
	return negated(c.Down)
}

func negated(values []float64) []float64 {
	opposite := make([]float64, len(values))
	for i, x := range values {
		opposite[i] = 0 - x // Not -x, which would print as -0.
	}
	return opposite
}

// rounding is how far the square of a total may be from its parts' when all are given to two digits.
const rounding = 0.1

// beside returns what a source adds to the earlier ones, and whether that is anything. One with no cause
// that equals the sum of several others in every bin is their total, whatever it is called.
func (c classified) beside(earlier []classified) (classified, bool) {
	if !c.general {
		return c, true
	}
	parts := slices.DeleteFunc(slices.Clone(earlier), func(part classified) bool { return !c.covers(part.role) })
	if len(parts) == 0 || len(parts) == 1 && !c.total {
		return c, true
	}
	rest := make([]float64, len(c.Up))
	exceeds, fallsShort := false, false
	for i := range rest {
		whole := c.variance(i)
		left := whole
		for _, part := range parts {
			left -= part.variance(i)
		}
		rest[i] = math.Sqrt(max(left, 0))
		exceeds, fallsShort = exceeds || !(left <= rounding*whole), fallsShort || left < -rounding*whole
	}
	if !c.total {
		return c, exceeds || fallsShort
	}
	// What a total has beyond its statistical part is systematic.
	if c.statistical == c.systematic && slices.ContainsFunc(parts, func(part classified) bool { return part.statistical }) {
		c.independent = false
	}
	c.Up, c.Down = rest, negated(rest)
	return c, exceeds
}
