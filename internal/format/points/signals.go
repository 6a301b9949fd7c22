package points

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A signalTable has a row per point: its coordinates, and its yields in a model's bins.
type signalTable struct {
	*pointColumns
	coordinates []int
	// yields holds, by channel, the column of each bin or -1. sources holds the errors of those columns.
	yields  map[string][]int
	sources map[int][]series.Source
	// points has each row's cross section and its errors.
	points []model.Point
}

// ReadSignals returns the grid of a table of yields. Each point adds them to a background-only model, as a signal like the one given.
func ReadSignals(path string, background *model.Model, like model.Signal) (*model.Grid, error) {
	columns, err := readPointTable(path)
	if err != nil {
		return nil, err
	}
	if columns.Rows() > Max {
		return nil, fmt.Errorf("%s: there are more than the limit of %d signal points", path, Max)
	}
	t := &signalTable{pointColumns: columns, yields: map[string][]int{}, sources: map[int][]series.Source{}}
	if err := t.assignColumns(background); err != nil {
		return nil, err
	}
	background = t.noteChannelsWithoutSignal(background)
	grid := &model.Grid{CrossSectionUnit: t.unit}
	for _, column := range t.coordinates {
		grid.Labels = append(grid.Labels, t.Names()[column])
	}
	names := map[string]bool{}
	for row := range t.Rows() {
		point, yields, err := t.point(row)
		if err != nil {
			return nil, err
		}
		if names[point.Name] {
			return nil, t.Errorf(row, "the point %q appears twice", point.Name)
		}
		signal := model.Signal{Yields: yields, Norm: like.Norm, POI: like.POI}
		point.Model = func() (*model.Model, error) { return background.WithSignal(signal) }
		grid.Points, names[point.Name] = append(grid.Points, point), true
	}
	return grid, nil
}

// assignColumns finds the yields, then their errors and the cross section's, and then the coordinates.
func (t *signalTable) assignColumns(background *model.Model) error {
	var headings []string
	for _, c := range background.Channels {
		if c.Bins() == 1 {
			headings = append(headings, c.Name)
		} else {
			headings = append(headings, model.Element(c.Name, 0))
		}
	}
	yields, err := t.findYields(background)
	if err != nil {
		return fmt.Errorf("%s: %w", t.path, err)
	}
	others, err := t.readErrors(yields)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.findCoordinates(others, yields, headings), t.requireWholeChannels(background, headings)); err != nil {
		return fmt.Errorf("%s: %w", t.path, err)
	}
	return nil
}

var (
	eventsUnit = lazy.Regexp(`(?i) *[\[(](events|counts|entries)[\])]$`)
	// massSplitting matches coordinates that could pass for errors, and usualCoordinate all that need not come first.
	massSplitting   = lazy.Regexp(`(?i)^(d|delta|δ)[_ ]?(m(ass)?\d*|m[_ (].*)?( *[\[(].*)?$`)
	usualCoordinate = lazy.Regexp(`^[mM]([^a-z]|$)|(?i:mass|^c?_?tau|lifetime|width|coupling|^tan|[\[(]([kmgt]?ev|[mcuµ]m|[npf]s)[\])]$)`)
)

// findYields returns the columns that name a bin, without regard to case and spacing where that leaves no doubt.
func (t *signalTable) findYields(background *model.Model) (columns []int, err error) {
	exact, folded := map[string]*model.Channel{}, map[string]*model.Channel{}
	for i := range background.Channels {
		c := &background.Channels[i]
		exact[c.Name] = c
		if _, isShared := folded[table.Fold(c.Name)]; isShared {
			folded[table.Fold(c.Name)] = nil
		} else {
			folded[table.Fold(c.Name)] = c
		}
	}
	for column, heading := range t.Names() {
		name, bin, indexed := model.SplitElement(eventsUnit().ReplaceAllString(heading, ""))
		c := cmp.Or(exact[name], folded[table.Fold(name)])
		if whole := exact[heading]; whole != nil {
			c, bin, indexed = whole, 0, false
		}
		if c == nil {
			continue
		}
		n := c.Bins()
		if !indexed && n > 1 || bin >= n {
			return nil, fmt.Errorf("column %q is no bin of channel %q, whose bins are %s to %s", heading, c.Name, model.Element(c.Name, 0), model.Element(c.Name, n-1))
		}
		if t.yields[c.Name] == nil {
			t.yields[c.Name] = slices.Repeat([]int{-1}, n)
		}
		if t.yields[c.Name][bin] >= 0 {
			return nil, fmt.Errorf("column %q appears twice", heading)
		}
		t.yields[c.Name][bin] = column
		columns = append(columns, column)
	}
	return columns, nil
}

// readErrors reads the errors of the yields and of the cross section, and returns the columns that are left.
func (t *signalTable) readErrors(yields []int) (others []int, err error) {
	var theory, among []int
	for _, column := range t.columnsBut(yields) {
		switch heading := t.Names()[column]; {
		case strings.HasPrefix(table.Fold(heading), "theory"):
			theory = append(theory, column)
		case massSplitting().MatchString(heading):
			others = append(others, column)
		default:
			among = append(among, column)
		}
	}
	values := yields
	if t.crossSection >= 0 {
		values = append(slices.Clip(values), t.crossSection)
	}
	errors := t.Errors(values, among)
	for _, column := range yields {
		sums, err := t.Numbers(column)
		if err != nil {
			return nil, err
		}
		if t.sources[column], err = errors.Sources(column, sums); err != nil {
			return nil, err
		}
	}
	t.points, theory, err = t.crossSections(append(theory, errors.Columns(t.crossSection)...))
	others = slices.Concat(others, theory, slices.DeleteFunc(among, errors.Holds))
	slices.Sort(others)
	return others, err
}

// findCoordinates takes columns of numbers for coordinates, and passes over those of text. One that comes after a yield
// must show that it is a coordinate, so that a misspelt channel cannot pass for one and lose its signal.
func (t *signalTable) findCoordinates(columns, yields []int, headings []string) error {
	// With the yields of every channel first, what follows them is no channel.
	yieldsFirst := len(t.yields) == len(headings) && t.name < 0 && len(columns) > 0 && columns[0] > yields[0]
	firstText := -1
	for _, column := range columns {
		heading := t.Names()[column]
		stem, _ := table.SplitUnit(heading)
		isPlaced := len(yields) == 0 || column < yields[0] || yieldsFirst || usualCoordinate().MatchString(heading) || massSplitting().MatchString(heading)
		switch {
		case isElement(heading) || isElement(stem) || resembles(stem, headings) || t.HasDigits(column) && !isPlaced:
			return fmt.Errorf("column %q names no bin of the model, and is not taken for a coordinate, which goes before the yields; %s",
				heading, suggest.Phrase(heading, headings))
		case !t.HasDigits(column):
			if firstText < 0 {
				firstText = column
			}
		case kFactor().MatchString(table.Fold(heading)):
			return fmt.Errorf("the yields may or may not include the factor %q; give them with it, and delete that column", heading)
		default:
			t.coordinates = append(t.coordinates, column)
		}
	}
	if t.name < 0 && t.coordinates == nil {
		t.name = firstText
	}
	return nil
}

func isElement(heading string) bool {
	_, _, indexed := model.SplitElement(heading)
	return indexed
}

func resembles(heading string, headings []string) bool {
	return slices.ContainsFunc(suggest.Nearest(heading, headings), func(near string) bool {
		return table.Fold(near) == table.Fold(heading) || len(heading) > 2 && len(near) <= len(heading)+1
	})
}

func (t *signalTable) requireWholeChannels(background *model.Model, headings []string) error {
	if len(t.yields) == 0 {
		return fmt.Errorf("no column names a bin of the model, such as %s", suggest.List(headings))
	}
	if t.name < 0 && t.coordinates == nil {
		return fmt.Errorf("the points need a column %q, or coordinates before the yields", "name")
	}
	for _, c := range background.Channels {
		if bin := slices.Index(t.yields[c.Name], -1); bin >= 0 {
			return fmt.Errorf("there is no column %q; a channel with signal needs every bin", model.Element(c.Name, bin))
		}
	}
	return nil
}

func (t *signalTable) noteChannelsWithoutSignal(background *model.Model) *model.Model {
	var without []string
	for _, c := range background.Channels {
		if t.yields[c.Name] == nil {
			without = append(without, c.Name)
		}
	}
	noted := *background
	if without != nil {
		noted.Notes = append(slices.Clip(noted.Notes), "the signal table has no yields for "+suggest.List(without)+", so there is no signal there")
	}
	return &noted
}

func (t *signalTable) point(row int) (point model.Point, yields map[string]*hist.Histogram, err error) {
	point = t.points[row]
	if point.Values, err = t.cells(row, t.coordinates); err != nil {
		return point, nil, err
	}
	if point.Name = pointName(point.Values); t.name >= 0 {
		point.Name = cmp.Or(t.Text(row, t.name), point.Name)
	}
	yields = map[string]*hist.Histogram{}
	for channel, columns := range t.yields {
		s := &series.Series{Histogram: hist.Histogram{Name: point.Name}}
		if s.Sums, err = t.cells(row, columns); err != nil {
			return point, nil, err
		}
		s.SetErrors(t.errorsIn(row, columns))
		yields[channel] = &s.Histogram
	}
	return point, yields, nil
}

// errorsIn gathers a row's errors across the bins of a channel. A bin that lacks a source is not moved by it.
func (t *signalTable) errorsIn(row int, columns []int) (sources []series.Source) {
	for bin, column := range columns {
		for _, own := range t.sources[column] {
			i := slices.IndexFunc(sources, func(s series.Source) bool { return s.Label == own.Label })
			if i < 0 {
				i = len(sources)
				sources = append(sources, series.Source{Label: own.Label, Up: make([]float64, len(columns)), Down: make([]float64, len(columns))})
			}
			sources[i].Up[bin], sources[i].Down[bin] = own.Up[row], own.Down[row]
		}
	}
	return sources
}
