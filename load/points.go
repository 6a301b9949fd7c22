package load

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/analysis"
	"github.com/wilks-hep/wilks/internal/format/points"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A variant is a part at one of its signal points.
type variant struct {
	model.Point
	read func() (*document, error)
}

// open reads a part, and lists its signal points.
func (j *join) open(p *part) (err error) {
	if p.isPattern {
		return j.match(p)
	}
	if p.doc, err = j.parse(p.path, p.text); err != nil {
		return err
	}
	grid := p.doc.grid
	if grid == nil || len(grid.Points) == 1 && len(grid.Labels) == 0 {
		return nil
	}
	p.labels = grid.Labels
	for _, point := range grid.Points {
		p.add(variant{point, func() (*document, error) { return &document{name: p.doc.name, model: point.Model}, nil }})
	}
	return nil
}

// match finds the files of a pattern. Each is read when its point is needed.
func (j *join) match(p *part) (err error) {
	p.labels = distinct(analysis.Placeholders(p.path))
	for _, texts := range analysis.MatchFiles(p.path) {
		v := variant{read: func() (*document, error) { return j.parse(analysis.Expand(p.path, texts), nil) }}
		var names []string
		for _, label := range p.labels {
			value, _ := analysis.Coordinate(texts[label]) // It matched as a number.
			v.Values, names = append(v.Values, value), append(names, texts[label])
		}
		v.Name = strings.Join(names, "_")
		if twin := p.byKey[pointKey(v.Point)]; twin != nil {
			return fmt.Errorf("%s: the files of %q and %q have the same coordinates; remove one", p.path, twin[0].Name, v.Name)
		}
		p.add(v)
	}
	if p.variants == nil {
		return fmt.Errorf("no file matches %q with numbers in its placeholders", p.path)
	}
	var first error
	for _, v := range p.variants { // A damaged file fails at its own point.
		if p.doc, err = v.read(); err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

func (p *part) add(v variant) {
	if p.byKey == nil {
		p.byKey = map[string][]variant{}
	}
	key := pointKey(v.Point)
	p.variants, p.byKey[key] = append(p.variants, v), append(p.byKey[key], v)
}

// pointKey is the same for points of the same coordinates, or, if those are not numbers, of the same name.
func pointKey(p model.Point) string {
	if len(p.Values) == 0 || slices.ContainsFunc(p.Values, math.IsNaN) {
		return p.Name
	}
	return fmt.Sprint(p.Values)
}

// variant returns the part at a point of the whole, whose coordinates have some labels. The name tells apart points of one place.
func (p *part) variant(labels []string, at model.Point) (variant, error) {
	own := model.Point{Name: at.Name}
	for _, label := range p.labels {
		own.Values = append(own.Values, at.Values[slices.Index(labels, label)])
	}
	found := p.byKey[pointKey(own)]
	if len(found) == 1 {
		return found[0], nil
	}
	if i := slices.IndexFunc(found, func(v variant) bool { return v.Name == at.Name }); i >= 0 {
		return found[i], nil
	}
	return variant{}, fmt.Errorf("%s: it has nothing for the point %q; add it, or leave that point out", files.Name(p.path), at.Name)
}

// at returns the part's document at a point.
func (p *part) at(labels []string, at model.Point) (*document, error) {
	if p.variants == nil {
		return p.doc, nil
	}
	v, err := p.variant(labels, at)
	if err != nil {
		return nil, err
	}
	return v.read()
}

// grid returns the points of all the parts that have every coordinate, or nil if no part has any.
// A point that one of them lacks fails, since a result from fewer files would pass for that of all.
func (j *join) grid() (*model.Grid, error) {
	varied := slices.DeleteFunc(slices.Clone(j.parts), func(p *part) bool { return p.variants == nil })
	if len(varied) == 0 {
		return nil, nil
	}
	widest := slices.MaxFunc(varied, func(a, b *part) int { return len(a.labels) - len(b.labels) })
	grid := &model.Grid{Labels: widest.labels}
	if stated := widest.doc.grid; !widest.isPattern {
		grid.Units, grid.CrossSectionUnit = stated.Units, stated.CrossSectionUnit
		if len(j.parts) == 1 {
			grid.Luminosity = stated.Luminosity
		}
	}
	owners := map[string]*part{}
	for _, p := range varied {
		if slices.ContainsFunc(p.labels, func(label string) bool { return !slices.Contains(grid.Labels, label) }) {
			return nil, fmt.Errorf("the coordinates are %s in %s but %s in %s; name them alike",
				suggest.List(grid.Labels), widest.path, suggest.List(p.labels), p.path)
		}
		grid.OwnData = grid.OwnData || p.isPattern
		if len(p.labels) < len(grid.Labels) {
			continue
		}
		for _, v := range p.variants {
			point := v.Point
			point.Values = nil
			for _, label := range grid.Labels {
				point.Values = append(point.Values, v.Values[slices.Index(p.labels, label)])
			}
			if key := pointKey(point); cmp.Or(owners[key], p) == p {
				owners[key], grid.Points = p, append(grid.Points, point)
			}
		}
	}
	if grid.OwnData {
		slices.SortStableFunc(grid.Points, func(a, b model.Point) int { return slices.Compare(a.Values, b.Values) })
	}
	for i := range grid.Points {
		point := &grid.Points[i]
		for _, p := range varied { // A cross section stands only if all agree on it.
			if v, err := p.variant(grid.Labels, *point); err == nil && v.CrossSection != point.CrossSection {
				point.CrossSection, point.TheoryUp, point.TheoryDown = 0, 0, 0
			}
		}
	}
	return grid, inFile(j.name, j.finish(grid))
}

// finish keeps the points of the masses that the options give, and sets their models. A coordinate "mass" is a card's $MASS.
func (j *join) finish(grid *model.Grid) error {
	masses, err := massList(j.opts.Mass)
	if err != nil {
		return err
	}
	axis := slices.IndexFunc(grid.Labels, func(label string) bool { return strings.EqualFold(label, massLabel) || label == "MH" })
	if axis < 0 && len(masses) > 1 {
		return fmt.Errorf("the points' coordinates are %s, so the option Mass can be one number only; name a coordinate %q", suggest.List(grid.Labels), massLabel)
	}
	if axis >= 0 && masses != nil {
		for _, mass := range masses {
			if !slices.ContainsFunc(grid.Points, func(p model.Point) bool { return p.Values[axis] == mass }) {
				return fmt.Errorf("there is no signal point with the mass %g", mass)
			}
		}
		grid.Points = slices.DeleteFunc(grid.Points, func(p model.Point) bool { return !slices.Contains(masses, p.Values[axis]) })
	}
	for i, point := range grid.Points {
		mass := j.opts.Mass
		if axis >= 0 {
			mass = massText(point.Values[axis])
		}
		grid.Points[i].Model = func() (*model.Model, error) { return j.model(grid.Labels, point, mass) }
	}
	return nil
}

const massLabel = "mass"

func massText(mass float64) string { return strconv.FormatFloat(mass, 'f', -1, 64) }

// massGrid returns the masses that the options give, or else those that any card has templates for. It is nil if no card depends on the mass.
func (j *join) massGrid() (*model.Grid, error) {
	masses, err := massList(j.opts.Mass)
	if err != nil {
		return nil, inFile(j.name, err)
	}
	depends := false
	for _, p := range j.parts {
		if p.doc.card == nil {
			continue
		}
		found, does, err := j.cards.Masses(*p.doc.card)
		if err != nil {
			return nil, err
		}
		depends = depends || does
		for _, text := range found {
			if mass, err := quantity.Number(text); err == nil && j.opts.Mass == "" {
				masses = append(masses, mass)
			}
		}
	}
	switch {
	case !depends:
		return nil, nil
	case masses == nil:
		return nil, fmt.Errorf("%s: no masses were found; give them as numbers with the option Mass", j.name)
	}
	slices.Sort(masses)
	grid := &model.Grid{Labels: []string{massLabel}, OwnData: true}
	for _, mass := range slices.Compact(masses) {
		grid.Points = append(grid.Points, model.Point{Name: massText(mass), Values: []float64{mass}})
	}
	return grid, j.finish(grid)
}

// massList reads numbers and ranges LOW:HIGH:STEP, with commas between them. A single word that is no number gives none.
func massList(text string) (masses []float64, err error) {
	for item := range strings.SplitSeq(text, ",") {
		numbers, err := quantity.List(strings.ReplaceAll(item, ":", ","))
		switch {
		case err != nil && !strings.ContainsAny(text, ",:"):
			return nil, nil
		case err == nil && !strings.Contains(item, ":"):
			masses = append(masses, numbers...)
			continue
		case err != nil || len(numbers) != 3 || numbers[1] < numbers[0] || numbers[2] <= 0:
			return nil, fmt.Errorf("%q is neither a mass nor a range with a step; write the option Mass as 200,400,600 or as 200:600:100", item)
		}
		const slack, digits = 1e-9, 12 // A decimal step is not exact in binary.
		low, step := numbers[0], numbers[2]
		steps := math.Floor((numbers[1]-low)/step + slack)
		if steps+float64(len(masses)) >= points.Max {
			return nil, fmt.Errorf("there are more than the limit of %d masses; take a longer step", points.Max)
		}
		for i := range int(steps) + 1 {
			mass, _ := strconv.ParseFloat(strconv.FormatFloat(low+float64(i)*step, 'g', digits, 64), 64) // It is a number.
			masses = append(masses, mass)
		}
	}
	return masses, nil
}

// addCrossSections gives the points their theory's cross sections, and makes mu = 1 stand for those.
func (o Options) addCrossSections(grid *model.Grid) error {
	switch {
	case o.CrossSections == "" && o.NormalisedTo == "":
		return nil
	case o.CrossSections == "":
		return errors.New("the option NormalisedTo goes with the option CrossSections")
	case slices.ContainsFunc(grid.Points, func(p model.Point) bool { return p.CrossSection != 0 }):
		return errors.New("the points have cross sections already; leave out the option CrossSections")
	case o.NormalisedTo == "":
		return errors.New("the signals may be normalised to the table's cross sections, or all to one such as 1 pb; " +
			"say which with the option NormalisedTo = table or the option NormalisedTo = 1pb")
	}
	if err := points.ReadCrossSections(o.CrossSections, grid); err != nil || o.NormalisedTo == "table" {
		return err
	}
	reference, err := quantity.CrossSection(o.NormalisedTo)
	if err != nil {
		return fmt.Errorf("the option NormalisedTo is not \"table\", and %w", err)
	}
	for i, point := range grid.Points {
		grid.Points[i].Model = func() (*model.Model, error) {
			m, err := point.Model()
			if err != nil {
				return nil, err
			}
			return m.WithSignalTimes(point.CrossSection / reference)
		}
	}
	return nil
}
