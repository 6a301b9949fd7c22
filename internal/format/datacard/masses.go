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
	templates := r.newLibrary(source.Path, "{mass}")
	defer templates.close()
	readings := map[[2]string][]string{} // by file and histogram
	holders, columns := map[string]int{}, 0
	for _, col := range c.columns {
		rule, err := c.shapeRule(col.process, col.channel)
		if err != nil || col.rate == 0 || !strings.Contains(rule.file+rule.nominal, "$MASS") { // Reading the card reports any fault.
			continue
		}
		columns++
		err = templateSet{templates, rule, shapeKey{col.process, col.channel}}.eachMass(func(histogram [2]string, mass string) {
			holders[mass]++
			readings[histogram] = append(readings[histogram], mass)
		})
		if err != nil {
			return nil, true, c.named(at(rule.line, err))
		}
	}
	for _, found := range readings {
		// With the processes s and s2, s250 may have the mass 250 or 50. It counts for one that every process has.
		if slices.Min(found) != slices.Max(found) {
			found = slices.DeleteFunc(found, func(mass string) bool { return holders[mass] < columns })
		}
		masses = append(masses, found...)
	}
	return masses, columns > 0 || deck{c}.mentioned()[massName] || c.importsMass(templates), nil
}

// importsMass reports whether MH is among the variables that a card takes from workspaces. Reading the card reports any fault.
func (c *card) importsMass(source *library) bool {
	if c.findObjects(source) == nil {
		deck{c}.listImported()
	}
	return slices.ContainsFunc(c.imported, func(v imported) bool { return v.name == massName })
}

// eachMass visits the file and name of each nominal histogram that has a number in place of {mass}.
func (t templateSet) eachMass(visit func(histogram [2]string, mass string)) error {
	file, _ := t.expand(t.rule.file, "") // There is a mass.
	nominal, _ := t.expand(t.rule.nominal, "")
	container, _, _ := strings.Cut(nominal, ":")
	for _, known := range t.matchingFiles(file) {
		path, name := analysis.Expand(file, known), strings.TrimLeft(analysis.Expand(nominal, known), "/")
		matches := []map[string]string{known}
		if analysis.Placeholders(name) != nil {
			f, err := t.open(path)
			if err != nil {
				return err
			}
			matches = analysis.Match(name, slices.Concat(f.names(), f.namesIn(container)), known)
		}
		for _, values := range matches {
			visit([2]string{path, analysis.Expand(name, values)}, values["mass"])
		}
	}
	return nil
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
