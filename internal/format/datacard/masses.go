package datacard

import (
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/analysis"
)

// Masses returns each number that, in place of $MASS, names the template of some process in a card. It also
// tells whether the card depends on the mass at all, as it may through MH. The order is arbitrary, and a mass may repeat.
func (r *Reader) Masses(source Source) (masses []string, depends bool, err error) {
	c, err := source.parse(true)
	if err != nil {
		return nil, false, err
	}
	depends = deck{c}.mentioned()[massName]
	templates := r.newLibrary(source.Path, "{mass}")
	defer templates.close()
	// Of two processes, sig and sig2, the second claims sig2200: its mass is the shorter.
	claims := map[[2]string]string{}
	names := map[*shapeFile][]string{}
	for _, col := range c.columns {
		rule, err := c.shapeRule(col.process, col.channel)
		if err != nil || rule.isFake() || col.rate == 0 { // Reading the card reports any fault.
			continue
		}
		depends = depends || strings.Contains(rule.file+rule.nominal, "$MASS")
		set := templateSet{templates, rule, shapeKey{col.process, col.channel}}
		file, _ := set.expand(rule.file, "") // There is a mass.
		name, _ := set.expand(rule.nominal, "")
		for _, known := range templates.matchingFiles(file) {
			path, name := analysis.Expand(file, known), strings.TrimLeft(analysis.Expand(name, known), "/")
			matches := []map[string]string{known}
			if analysis.Placeholders(name) != nil {
				f, err := templates.open(path)
				if err != nil {
					return nil, true, c.named(at(rule.line, err))
				}
				if names[f] == nil {
					for _, o := range f.Objects() {
						names[f] = append(names[f], o.Name)
					}
				}
				matches = analysis.Match(name, names[f], known)
			}
			for _, values := range matches {
				key := [2]string{path, analysis.Expand(name, values)}
				if earlier, claimed := claims[key]; !claimed || len(values["mass"]) < len(earlier) {
					claims[key] = values["mass"]
				}
			}
		}
	}
	for _, mass := range claims {
		masses = append(masses, mass)
	}
	return slices.DeleteFunc(masses, func(mass string) bool { return mass == "" }), depends, nil
}

// matchingFiles returns the placeholders' values in each file that a pattern matches, in the first place that has any.
func (l *library) matchingFiles(pattern string) []map[string]string {
	for _, path := range l.paths(pattern) {
		if matches := analysis.MatchFiles(path); matches != nil {
			return matches
		}
	}
	return nil
}
