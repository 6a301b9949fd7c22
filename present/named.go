package present

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
)

// A Kind is a type of result, with its figures and tables. The first of each is the usual one.
type Kind struct {
	Name    string
	Figures []NamedFigure
	Tables  []NamedTable
	is      func(result any) bool
}

// A NamedFigure is a figure of one Kind. Its methods take a result of that kind.
type NamedFigure struct {
	Name string
	// About says what is drawn, as in "the pulls and constraints".
	About string

	draw     func(result any) plot.Figure
	channels func(result any) []ChannelFigure // nil unless each channel has a figure too
	lacks    lack
	ownAxes  func(result any) axes // those that show another quantity than the kind's first figure; nil is none
}

// A NamedTable is a table of one Kind.
type NamedTable struct {
	Name, About string

	build func(result any) table.Table
	lacks lack
}

// A ChannelFigure is the figure of one channel.
type ChannelFigure struct {
	Channel string
	plot.Figure
}

type axes struct{ x, y bool }

// A lack says what a result is missing and how to get it, or nothing if it is complete. Nil stands for one that never is.
type lack func(result any) string

func (l lack) in(result any) error {
	if l == nil || l(result) == "" {
		return nil
	}
	return errors.New(l(result))
}

func is[R any](result any) bool {
	_, ok := result.(R)
	return ok
}

// of fits a function of one type of result into the list of all.
func of[R, V any](f func(R) V) func(any) V {
	return func(result any) V { return f(result.(R)) }
}

// Draw returns the figure. If the result lacks something, the figure says so or is empty.
func (f NamedFigure) Draw(result any) plot.Figure { return f.draw(result) }

// Check says what the result lacks for the figure, if anything.
func (f NamedFigure) Check(result any) error { return f.lacks.in(result) }

// ByChannel reports whether each channel has a figure of its own.
func (f NamedFigure) ByChannel() bool { return f.channels != nil }

// SharedStyle returns the part of a style, written for the kind's first figure, that suits this one.
func (f NamedFigure) SharedStyle(result any, style plot.Style) plot.Style {
	if f.ownAxes == nil {
		return style
	}
	own := f.ownAxes(result)
	if own.x {
		style.XLabel, style.X = "", plot.AxisStyle{}
	}
	if own.y {
		style.YLabel, style.Y = "", plot.AxisStyle{}
	}
	return style
}

// ChannelPlaceholder in a file's name asks for a figure of each channel.
const ChannelPlaceholder = "{channel}"

// Save writes the figure in a style, or that of each channel if it has those and the path has ChannelPlaceholder.
func (f NamedFigure) Save(result any, style plot.Style, path string) error {
	if !f.ByChannel() || !strings.Contains(path, ChannelPlaceholder) {
		return f.Draw(result).With(style).Save(path)
	}
	return saveChannels(f.channels(result), style, path)
}

func saveChannels(figures []ChannelFigure, style plot.Style, path string) error {
	for i, name := range fileNames(each(figures, func(c ChannelFigure) string { return c.Channel })) {
		if err := figures[i].With(style).Save(strings.ReplaceAll(path, ChannelPlaceholder, name)); err != nil {
			return err
		}
	}
	return nil
}

// fileNames returns names that stay within a folder, and differ even where case does not count.
func fileNames(channels []string) []string {
	names, taken := make([]string, len(channels)), map[string]bool{}
	for i, channel := range channels {
		names[i] = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
				return r
			}
			return '_'
		}, channel)
		for taken[strings.ToLower(names[i])] {
			names[i] += fmt.Sprint("_", i+1)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}

// Build returns the table, or says what the result lacks for it.
func (t NamedTable) Build(result any) (table.Table, error) {
	if err := t.lacks.in(result); err != nil {
		return nil, err
	}
	return t.build(result), nil
}
