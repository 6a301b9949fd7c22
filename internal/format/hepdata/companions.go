package hepdata

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/series"
)

// A companion is a dependent variable that holds another's error, as "Background uncertainty" does.
type companion struct {
	*variable
	// heading is its whole name, and label what is left of that without the other's.
	heading, label string
	// doubtful says that its name does not settle whose error it is.
	doubtful bool
}

const errorWords = `err(ors?)?|unc(ert(aint(y|ies))?)?|stat(istical)?|syst?(ematics?)?`

// word matches any of some lower-case words, where no letter touches them.
func word(words string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^a-z])(` + words + `)($|[^a-z])`)
}

var (
	errorWord = word(errorWords)
	dataWord  = word(`data|obs|observed`)
	sideWord  = word(`up(per)?|down|dn|low(er)?|high|plus|minus|[+-][\s)\]]*$`)
	ratioWord = word(`rel(ative)?|frac(tion(al)?)?`)
	joinWord  = word(`on|of|in|the`)
	onlyError = regexp.MustCompile(`^(` + errorWords + `|total|mc|on|of|in|the|rel(ative)?|up|down|[^a-z])+$`)
)

// pairCompanions gives each variable that is named as an error to the one that it belongs to: that with the longest
// name within its own or, if it names none, the nearest prediction before it.
func pairCompanions(variables []*variable, names map[*variable]string) {
	const mostCompared = 2000 // The search is quadratic, and no table of yields has more.
	variables = variables[:min(len(variables), mostCompared)]
	lower := map[*variable]string{}
	var yields []*variable
	for _, v := range variables {
		if lower[v] = strings.ToLower(names[v]); !errorWord.MatchString(lower[v]) {
			yields = append(yields, v)
		}
	}
	var previous *variable
	for _, v := range variables {
		name := lower[v]
		if !errorWord.MatchString(name) {
			if !dataWord.MatchString(name) {
				previous = v
			}
			continue
		}
		owner, c := previous, companion{v, names[v], name, !onlyError.MatchString(name)}
		for _, other := range yields {
			before, after, found := strings.Cut(name, lower[other])
			// What follows the name may give a cause, as in "Top JES uncertainty"; what precedes it may name another sample.
			if found && len(before+after) < len(c.label) && !startsWithLetter(after) && (before == "" || onlyError.MatchString(before)) {
				owner, c.label, c.doubtful = other, before+after, false
			}
		}
		if owner != nil {
			owner.companions = append(owner.companions, c)
		}
	}
}

func startsWithLetter(text string) bool { return text != "" && text[0] >= 'a' && text[0] <= 'z' }

// sourcesFor returns the errors that the companion gives to some values.
func (c companion) sourcesFor(values []float64) ([]series.Source, error) {
	if len(c.values) != len(values) {
		return nil, fmt.Errorf("it has %d values for %d bins", len(c.values), len(values))
	}
	label := joinWord.ReplaceAllString(ratioWord.ReplaceAllString(c.label, " "), " ")
	if series.IsPlainError(label) {
		label = series.Total
	}
	if slices.ContainsFunc(c.errors, func(stated []statedError) bool { return len(stated) > 0 }) {
		return c.band(values, label)
	}
	percent := strings.Contains(c.label+c.unit, "%")
	switch {
	case c.doubtful:
		return nil, errors.New("it could be this variable's error or another's; begin its name with that of the one it belongs to")
	case sideWord.MatchString(c.label) || !percent && ratioWord.MatchString(c.label):
		return nil, errors.New("it could be a shift, a fraction or a shifted yield; move it into the errors of the values")
	}
	s := series.Source{Label: label, Up: make([]float64, len(values)), Down: make([]float64, len(values))}
	for i, text := range c.values {
		if percent {
			text = strings.TrimSuffix(text, "%") + "%"
		}
		var err error
		if s.Up[i], s.Down[i], err = (statedError{plus: text, symmetric: true}).shifts(values[i]); err != nil {
			return nil, fmt.Errorf("bin %d: %w", i+1, err)
		}
	}
	return []series.Source{s}, nil
}

// band returns the errors of a companion that draws them about zero or about the values. Any other holds yields of its own.
func (c companion) band(values []float64, label string) ([]series.Source, error) {
	centres, err := series.Floats(c.values)
	if isBand := err == nil && (slices.Equal(centres, values) || floats.Norm(centres, 1) == 0); !isBand {
		return nil, nil
	}
	sources, err := c.sources(values)
	if len(sources) == 1 && series.IsPlainError(sources[0].Label) {
		sources[0].Label = label
	}
	return sources, err
}
