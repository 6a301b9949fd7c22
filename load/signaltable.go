package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A signalTable has a row per point: its coordinates, then its yields in a model's bins.
type signalTable struct {
	*pointColumns
	coordinates []int
	// yields and errors hold, by channel, the column of each bin or -1.
	yields, errors map[string][]int
}

// addSignalTable gives a background-only document the points of Options.SignalTable.
func (d *document) addSignalTable(opts Options) error {
	if d.model == nil || d.grid != nil {
		return fmt.Errorf("%s already has signal points; --signal-table goes with a background-only model", d.name)
	}
	background, err := d.edited(d.model, Options{})
	if err != nil {
		return err
	}
	columns, err := readPointTable(opts.SignalTable)
	if err != nil {
		return err
	}
	t := &signalTable{pointColumns: columns, yields: map[string][]int{}, errors: map[string][]int{}}
	if err := t.assignColumns(background); err != nil {
		return fmt.Errorf("%s: %w", opts.SignalTable, err)
	}
	background = t.noteChannelsWithoutSignal(background)
	d.model, d.grid = nil, new(model.Grid)
	for _, column := range t.coordinates {
		d.grid.Labels = append(d.grid.Labels, t.Names()[column])
	}
	names := map[string]bool{}
	for row := range min(t.Rows(), maxPoints+1) {
		point, yields, err := t.point(row)
		if err != nil {
			return err
		}
		if names[point.Name] {
			return t.Errorf(row, "the point %q appears twice", point.Name)
		}
		signal := model.Signal{Yields: yields, Norm: opts.Signal.Norm, POI: cmp.Or(opts.Signal.POI, opts.POI)}
		point.Model = func() (*model.Model, error) { return background.WithSignal(signal) }
		d.grid.Points, names[point.Name] = append(d.grid.Points, point), true
	}
	return nil
}

// assignColumns takes the columns before the first yield as coordinates. Any other must name
// a bin, so that a misspelt channel cannot pass for a coordinate and lose its signal.
func (t *signalTable) assignColumns(background *model.Model) error {
	bins := map[string]int{}
	var headings []string
	for _, c := range background.Channels {
		if bins[c.Name] = c.Bins(); c.Bins() == 1 {
			headings = append(headings, c.Name)
		} else {
			headings = append(headings, model.Element(c.Name, 0))
		}
	}
	for column, heading := range t.Names() {
		columns := t.yields
		if stem, isError := strings.CutSuffix(heading, "_error"); isError && bins[heading] == 0 {
			heading, columns = stem, t.errors
		}
		channel, bin, indexed := model.SplitElement(heading)
		if bins[heading] == 1 {
			channel, bin, indexed = heading, 0, true
		}
		switch n := bins[channel]; {
		case n > 0 && (!indexed || bin >= n):
			return fmt.Errorf("column %q is no bin of channel %q, whose bins are %s to %s", heading, channel, model.Element(channel, 0), model.Element(channel, n-1))
		case n > 0:
			if columns[channel] == nil {
				columns[channel] = slices.Repeat([]int{-1}, n)
			}
			if columns[channel][bin] >= 0 {
				return fmt.Errorf("column %q appears twice", t.Names()[column])
			}
			columns[channel][bin] = column
		case t.isKnown(column):
		case len(t.yields) > 0 || indexed || resembles(heading, headings):
			return fmt.Errorf("column %q names no bin of the model; %s", heading, suggest.Phrase(heading, headings))
		default:
			t.coordinates = append(t.coordinates, column)
		}
	}
	return t.requireWholeChannels(background, headings)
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
		if bin := slices.Index(t.yields[c.Name], -1); bin >= 0 || t.yields[c.Name] == nil && t.errors[c.Name] != nil {
			return fmt.Errorf("there is no column %q; a channel with signal needs every bin", model.Element(c.Name, max(bin, 0)))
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
	if point.Values, err = t.cells(row, t.coordinates); err != nil {
		return point, nil, err
	}
	if point.Name = pointName(point.Values); t.name >= 0 {
		point.Name = cmp.Or(t.Text(row, t.name), point.Name)
	}
	yields = map[string]*hist.Histogram{}
	for channel, columns := range t.yields {
		h := &hist.Histogram{Name: point.Name}
		if h.Sums, err = t.cells(row, columns); err != nil {
			return point, nil, err
		}
		if h.Variances, err = t.cells(row, t.errors[channel]); err != nil {
			return point, nil, err
		}
		for i := range h.Variances {
			h.Variances[i] *= h.Variances[i]
		}
		yields[channel] = h
	}
	err = t.setCrossSection(&point, row)
	return point, yields, err
}
