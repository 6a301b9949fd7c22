package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// An option is a key of a style that takes one line of text. Flags and files share these.
type option struct {
	key    string
	isList bool // a file may give its value as a list
	set    func(s *Style, text string) error
}

// Set gives a value to a key of a style file, such as "x_range", that needs only one line.
func (s *Style) Set(key, text string) error {
	for _, o := range options() {
		if o.key == key {
			return o.set(s, text)
		}
	}
	return fmt.Errorf("a style has no key %q that takes one line", key)
}

func options() []option {
	list := []option{
		{"preset", false, into(func(s *Style) *string { return &s.Preset }, oneOf("preset", Presets))},
		{"title", false, into(func(s *Style) *string { return &s.Title }, asTyped)},
		{"x_label", false, into(func(s *Style) *string { return &s.XLabel }, asTyped)},
		{"y_label", false, into(func(s *Style) *string { return &s.YLabel }, asTyped)},
		{"units", true, into(func(s *Style) *[]string { return &s.Units }, parseUnits)},
		{"size", true, setSize},
		{"experiment", false, into(func(s *Style) *string { return &s.Experiment }, asTyped)},
		{"status", false, into(func(s *Style) *string { return &s.Status }, asTyped)},
		{"energy", false, into(func(s *Style) *string { return &s.Energy }, parseEnergy)},
		{"luminosity", false, into(func(s *Style) *float64 { return &s.Luminosity }, parseLuminosity)},
		{"legend", false, into(func(s *Style) *string { return &s.Legend.Place }, oneOf("place", Places))},
		{"legend_title", false, into(func(s *Style) *string { return &s.Legend.Title }, asTyped)},
		{"legend_columns", false, into(func(s *Style) *int { return &s.Legend.Columns }, parseColumns)},
		{"per_width", false, into(func(s *Style) *float64 { return &s.PerWidth }, parseWidth)},
	}
	for i, name := range []string{"x", "y", "z", "lower"} {
		axis := func(s *Style) *AxisStyle { return [...]*AxisStyle{&s.X, &s.Y, &s.Z, &s.Lower}[i] }
		list = append(list,
			option{name + "_range", true, func(s *Style, text string) error { return axis(s).setRange(text) }},
			option{name + "_scale", false, func(s *Style, text string) error { return axis(s).setScale(text) }})
	}
	return list
}

// into returns the function that parses a text into a field.
func into[T any](field func(*Style) *T, parse func(string) (T, error)) func(*Style, string) error {
	return func(s *Style, text string) (err error) {
		*field(s), err = parse(text)
		return err
	}
}

func asTyped(text string) (string, error) { return text, nil }

func oneOf(kind string, words []string) func(string) (string, error) {
	return func(text string) (string, error) {
		word := strings.ReplaceAll(strings.ToLower(text), " ", "-")
		if !slices.Contains(words, word) {
			return "", fmt.Errorf("there is no %s %q; %s", kind, text, suggest.Phrase(text, words))
		}
		return word, nil
	}
}

func (a *AxisStyle) setRange(text string) error {
	r, err := quantity.Range(text)
	if err != nil {
		return err
	}
	if !math.IsInf(r.Low, 0) {
		a.Min = &r.Low
	}
	if !math.IsInf(r.High, 0) {
		a.Max = &r.High
	}
	return a.check()
}

func (a *AxisStyle) setScale(text string) error {
	word, err := oneOf("scale", []string{"linear", "log"})(text)
	if err != nil {
		return err
	}
	a.Log = new(word == "log")
	return a.check()
}

func (a *AxisStyle) check() error {
	if a.Log != nil && *a.Log && (a.Min != nil && *a.Min <= 0 || a.Max != nil && *a.Max <= 0) {
		return errors.New("the range of a logarithmic axis must lie above zero")
	}
	return nil
}

func parseUnits(text string) ([]string, error) {
	units := strings.Fields(strings.ReplaceAll(text, ",", " "))
	for _, unit := range units {
		if !slices.Contains(quantity.Units, unit) {
			return nil, fmt.Errorf("there is no unit %q; %s", unit, suggest.Phrase(unit, quantity.Units))
		}
	}
	return units, nil
}

func setSize(s *Style, text string) error {
	const smallest, largest = 72, 2000
	size, err := quantity.List(text)
	if err != nil || len(size) != 2 || slices.Min(size) < smallest || slices.Max(size) > largest {
		return fmt.Errorf("%q is not a width and a height from %d to %d points, such as 360,270", text, smallest, largest)
	}
	s.Width, s.Height = size[0], size[1]
	return nil
}

// parseEnergy takes a bare number to be in TeV.
func parseEnergy(text string) (string, error) {
	if _, err := quantity.Number(text); err == nil {
		text += " TeV"
	}
	return text, nil
}

// parseLuminosity takes a bare number to be in 1/fb.
func parseLuminosity(text string) (float64, error) {
	if x, err := quantity.Number(text); err == nil && x > 0 {
		return x, nil
	}
	perPicobarn, err := quantity.Luminosity(text)
	return perPicobarn / 1000, err
}

func parseColumns(text string) (int, error) {
	const most = 10
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("%q is not a whole number from 1 to %d", text, most)
	}
	return n, nil
}

func parseWidth(text string) (float64, error) {
	x, err := quantity.Number(text)
	if err != nil || x <= 0 {
		return 0, fmt.Errorf("%q is not a width above zero in the unit of the x axis, such as 10", text)
	}
	return x, nil
}

func parseEdges(text string) ([]float64, error) {
	edges, err := quantity.List(text)
	if err == nil && (len(edges) < 2 || !slices.IsSorted(edges) || len(slices.Compact(slices.Clone(edges))) < len(edges)) {
		err = errors.New("give two or more numbers that increase")
	}
	return edges, err
}

func parseDash(text string) (*Dash, error) {
	names := []string{Solid: "solid", Dashed: "dashed", Dotted: "dotted", DashDotted: "dash-dotted"}
	word, err := oneOf("line", names)(text)
	return new(Dash(slices.Index(names, word))), err
}

// ParseColor reads a colour as #rgb, #rrggbb or #rrggbbaa, or by a name of CSS. The plainest names give the colours of the Palette.
func ParseColor(text string) (Color, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if digits, isHex := strings.CutPrefix(name, "#"); isHex {
		if len(digits) == 3 {
			digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
		}
		if len(digits) == 6 {
			digits += "ff"
		}
		c, err := strconv.ParseUint(digits, 16, 32)
		if err != nil || len(digits) != 8 {
			return 0, fmt.Errorf("%q is not a colour such as '#3f90da'", text)
		}
		return Color(c), nil
	}
	if c, ok := map[string]Color{"blue": Blue, "orange": Orange, "red": Red, "purple": Purple, "gray": Gray, "grey": Gray}[name]; ok {
		return c, nil
	}
	c, ok := colornames.Map[name]
	if !ok {
		return 0, fmt.Errorf("there is no colour %q; %s", text, suggest.Phrase(name, colornames.Names))
	}
	return Color(c.R)<<24 | Color(c.G)<<16 | Color(c.B)<<8 | 0xff, nil
}
