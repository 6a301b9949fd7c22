package present

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/present/plot"
)

// A Drawing is a figure of one or more saved results.
type Drawing struct {
	Results []Labelled
	// Name is that of the figure. Empty means the usual one of the first result.
	Name string
	// Channel, unless it is empty, chooses one channel of a fit. The usual figure is then "postfit".
	Channel string
	// Show, unless it is nil, names the curves and bands to keep.
	Show []string
	// Theories and Curves are tables, as load.ReadCurve takes them: further predictions, and earlier limits or contours.
	Theories, Curves []Labelled
}

// A Labelled is a file with its words in a legend, which may hold LaTeX. Without any, it goes by its name.
type Labelled struct{ Label, Path string }

// labelsOf gives a file without a label its name, and its folder too if that is what tells it from another.
func labelsOf(list []Labelled) []string {
	stems := each(list, func(l Labelled) string {
		name := strings.TrimSuffix(filepath.Base(l.Path), ".gz")
		return either(strings.Contains(name, ":"), name, strings.TrimSuffix(name, filepath.Ext(name)))
	})
	return indexed(len(list), func(i int) string {
		isShared := len(only(stems, func(stem string) bool { return stem == stems[i] })) > 1
		return cmp.Or(list[i].Label, plot.Literal(either(isShared, filepath.Base(filepath.Dir(list[i].Path))+"/", "")+stems[i]))
	})
}

// Figure reads the files, and draws them together.
func (d Drawing) Figure() (plot.Figure, error) {
	if len(d.Results) == 0 {
		return plot.Figure{}, errors.New("there is no result to draw")
	}
	scenarios, err := d.scenarios()
	if err == nil && d.Show != nil {
		scenarios, err = Showing(d.Show, scenarios...)
	}
	if err != nil {
		return plot.Figure{}, err
	}
	figure, err := Overlay(scenarios...)
	if err != nil {
		return figure, err
	}
	tables := slices.Concat(d.Theories, d.Curves)
	references := make([]Reference, len(tables))
	for i, label := range labelsOf(tables) {
		references[i] = Reference{Label: label, IsTheory: i < len(d.Theories)}
		if references[i].Curve, err = load.ReadCurve(tables[i].Path); err != nil {
			return figure, err
		}
	}
	return WithReferences(figure, references...)
}

func (d Drawing) scenarios() ([]Scenario, error) {
	scenarios, name := make([]Scenario, len(d.Results)), cmp.Or(d.Name, either(d.Channel == "", "", "postfit"))
	for i, label := range labelsOf(d.Results) {
		saved, err := Open(d.Results[i].Path)
		if err != nil {
			return nil, err
		}
		name = cmp.Or(name, saved.figures[0].Name)
		scenarios[i].Label = either(len(d.Results) > 1, label, d.Results[i].Label)
		if d.Channel == "" {
			scenarios[i].Figure, err = saved.Figure(name)
		} else {
			scenarios[i].Figure, err = saved.ChannelFigure(name, d.Channel)
		}
		if err != nil {
			return nil, err
		}
	}
	return scenarios, nil
}

// Save writes the figure in a style to each path. One with ChannelPlaceholder gets a figure of each channel.
func (d Drawing) Save(style plot.Style, paths ...string) error {
	isByChannel := func(path string) bool { return strings.Contains(path, ChannelPlaceholder) }
	if slices.ContainsFunc(paths, isByChannel) {
		if err := d.saveChannels(style, only(paths, isByChannel)); err != nil {
			return err
		}
	}
	if paths = slices.DeleteFunc(slices.Clone(paths), isByChannel); len(paths) == 0 {
		return nil
	}
	figure, err := d.Figure()
	if err != nil {
		return err
	}
	return errors.Join(each(paths, figure.With(style).Save)...)
}

func (d Drawing) saveChannels(style plot.Style, paths []string) error {
	if d.Channel != "" {
		return errors.New("a file's name with " + ChannelPlaceholder + " asks for every channel; leave that out, or choose no channel")
	}
	if len(d.Results) != 1 || d.Show != nil || d.Theories != nil || d.Curves != nil {
		return errors.New("each channel is drawn from one result, with nothing overlaid; leave out the rest, or " + ChannelPlaceholder)
	}
	saved, err := Open(d.Results[0].Path)
	if err != nil {
		return err
	}
	figures, err := saved.ChannelFigures(d.Name)
	if err != nil {
		return err
	}
	return errors.Join(each(paths, func(path string) error { return saveChannels(figures, style, path) })...)
}
