package plot

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// With returns the figure in a style. If the style does not suit it, the figure gives that error when it is drawn.
func (f Figure) With(style Style) Figure {
	if f.Panels = slices.Clone(f.Panels); len(f.Panels) == 0 {
		return f
	}
	overlaid, fault := style.For(f.Kind, f.Panels[0].Channel).overlaysSignal(f.Panels[0])
	f.fault = cmp.Or(f.fault, fault)
	for i, p := range f.Panels {
		if overlaid && p.Unstacked != nil {
			f.Panels[i].Y, f.Panels[i].Layers = p.Unstacked.Y, p.Unstacked.Layers
		}
		f.Panels[i].Unstacked = nil
	}
	styles := make([]Style, len(f.Panels))
	for i := range f.Panels {
		p := &f.Panels[i]
		styles[i] = style.For(f.Kind, cmp.Or(p.Channel, f.Panels[0].Channel))
		if p.Channel == "" && !slices.ContainsFunc(p.Layers, isStack) {
			styles[i].Samples = nil
		}
		p.Layers = styles[i].restyleLayers(p.Layers, overlaid)
		p.nameChannels(styles[i].Channels)
	}
	first, s := &f.Panels[0], styles[0]
	first.Title, first.Caption = cmp.Or(s.Title, first.Title), slices.Concat(s.Caption, first.Caption)
	if f.Columns == 0 {
		f.fault = cmp.Or(f.fault, s.restyleStack(f.Panels))
	} else {
		for i, own := range slices.Backward(styles) {
			// What is said of the first panel's axis holds for the others only if they show the same.
			if p := f.Panels[i]; p.X.Label != first.X.Label && own.XLabel == s.XLabel {
				own.XLabel, own.X = "", AxisStyle{}
			}
			if p := f.Panels[i]; p.Y.Label != first.Y.Label && own.YLabel == s.YLabel {
				own.YLabel, own.Y = "", AxisStyle{}
			}
			f.fault = cmp.Or(f.fault, own.restyleStack(f.Panels[i:i+1]))
		}
	}
	s.addLabel(first)
	f.Width, f.Height = cmp.Or(s.Width, f.Width), cmp.Or(s.Height, f.Height)
	if f.Columns == 0 && first.Y.Categories == nil && len(first.X.Categories) < manyCategories {
		f.Width, f.Height = cmp.Or(f.Width, presets[s.Preset].width), cmp.Or(f.Height, presets[s.Preset].height)
	}
	return f
}

// manyCategories is the number from which a frame's width follows its categories.
const manyCategories = 25

// restyleStack changes the axes and legends of panels that share the first one's x axis.
func (s Style) restyleStack(panels []Panel) error {
	first := &panels[0]
	binFault := s.replaceEdges(panels)
	hasWidths := first.X.Label != BinNumber
	lostX, xFactor := first.X.restyle(s.XLabel, s.Units)
	if hasWidths {
		s.perWidth(first, xFactor)
	}
	lostY, _ := first.Y.restyle(s.YLabel, s.Units)
	for _, words := range []string{lostX, lostY} {
		if words != "" && !slices.ContainsFunc(first.Caption, func(line string) bool { return hasWords(line, words) }) {
			first.Caption = append(slices.Clip(first.Caption), words)
		}
	}
	faults := []error{binFault, first.X.limit("x", s.X), first.Y.limit("y", s.Y)}
	for i := range panels {
		p := &panels[i]
		if i > 0 {
			p.Y.restyle("", s.Units)
		}
		if i > 0 && p.Y.Per != 0 { // It is in the first panel's events per width.
			p.Y.Factor = first.Y.Factor
		}
		if i == 1 {
			faults = append(faults, p.Y.limit("lower", s.Lower))
		}
		for k, layer := range p.Layers {
			bar := field[Axis](layer, "Scale")
			bar.restyle("", s.Units)
			faults = append(faults, bar.limit("z", s.Z))
			p.Layers[k] = withField(layer, "Scale", bar)
		}
	}
	// The legend is in the first panel that has labels.
	if i := slices.IndexFunc(panels, Panel.hasLegend); i >= 0 {
		panels[i].Legend = s.Legend.over(panels[i].Legend)
	}
	return cmp.Or(faults...)
}

func (p Panel) hasLegend() bool {
	return slices.ContainsFunc(p.Layers, func(layer Layer) bool { return isStack(layer) || field[string](layer, "Label") != "" })
}

func isStack(layer Layer) bool {
	_, ok := layer.(Stack)
	return ok
}

// splitUnit parts a label from the unit in square brackets at its end, if that is a unit that can be converted.
func splitUnit(label string) (name, unit string) {
	open := strings.LastIndex(label, "[")
	if open < 0 || !strings.HasSuffix(label, "]") || !slices.Contains(quantity.Units, label[open+1:len(label)-1]) {
		return label, ""
	}
	return strings.TrimSpace(label[:open]), label[open+1 : len(label)-1]
}

// spelledUnit matches a unit that ends a label in any usual way: [fb], (TeV), / GeV or [$\mathrm{pb}$].
var spelledUnit = lazy.Regexp(`[\[(/][ $]*(?:\\(?:mathrm|text|textrm)\{|\\)?(\pL+)[ $})\]]*$`)

// restyle gives an axis a label, if that is not empty, and converts it to one of the units. It returns any words that the label lost, and the factor.
// A unit at the label's end is the one to convert to or, if the axis has none, the one that its values are in. A label without one keeps the axis's.
func (a *Axis) restyle(label string, units []string) (lost string, factor float64) {
	name, unit := a.Label, a.Unit
	if unit == "" {
		name, unit = splitUnit(name)
	}
	isSpelled := false
	if label != "" {
		name = label
		if found := spelledUnit().FindStringSubmatch(label); unit == "" {
			name, unit = splitUnit(label)
		} else if found != nil && slices.Contains(quantity.Units, found[1]) {
			units, isSpelled = found[1:], true
		}
	}
	if a.Categories != nil { // Their names hold any numbers.
		units = nil
	}
	unit, factor = quantity.Convert(unit, units)
	if factor == 1 && label == "" {
		return "", 1
	}
	if factor != 1 {
		a.Factor = cmp.Or(a.Factor, 1) * factor
	}
	if a.Label, a.Unit = name, unit; isSpelled || label != "" && strings.HasSuffix(name, "]") {
		a.Unit = ""
	}
	if !hasWords(a.Label, a.Qualifier) {
		return a.Qualifier, factor
	}
	return "", factor
}

// hasWords reports whether a label shows some words, however they are escaped, spaced or dotted.
func hasWords(label, words string) bool {
	bare := strings.NewReplacer(`\,`, "", `\`, "", " ", "", "~", "", ".", "", "$", "")
	return strings.Contains(bare.Replace(label), bare.Replace(words))
}

// limit sets the ends and the scale of an axis that has numbers. An end of the figure's own gives way if it no longer fits.
func (a *Axis) limit(name string, s AxisStyle) error {
	if a.Categories != nil {
		return nil
	}
	inData := func(shown *float64) *float64 { return new(*shown / cmp.Or(a.Factor, 1)) }
	if s.Log != nil {
		a.Log = *s.Log
	}
	a.isZoomed = a.isZoomed || s.Min != nil || s.Max != nil
	if s.Min != nil {
		a.Min, a.Symmetric = inData(s.Min), false
	}
	if s.Max != nil {
		a.Max, a.Symmetric = inData(s.Max), false
	}
	if a.Min != nil && a.Max != nil && *a.Min >= *a.Max && (s.Min == nil) != (s.Max == nil) {
		if s.Min == nil {
			a.Min = nil
		} else {
			a.Max = nil
		}
	}
	if end := cmp.Or(s.Min, s.Max); a.Log && end != nil && *end <= 0 {
		if s.Log != nil {
			return fmt.Errorf("the %s axis is logarithmic, so its range cannot reach %g", name, *end)
		}
		a.Log = false
	}
	return nil
}

// nameChannels puts the labels of channels in the place of their names.
func (p *Panel) nameChannels(channels []ChannelStyle) {
	labelOf := func(name string) (label string) {
		for _, c := range channels {
			if matches(c.Name, name) {
				label = cmp.Or(c.Label, label)
			}
		}
		return label
	}
	if label := labelOf(p.Channel); label != "" && len(p.Caption) > 0 {
		p.Caption = slices.Concat([]string{label}, p.Caption[1:])
	}
	p.X.Categories = slices.Clone(p.X.Categories)
	for i, name := range p.Channels[:min(len(p.Channels), len(p.X.Categories))] {
		p.X.Categories[i] = cmp.Or(labelOf(name), p.X.Categories[i])
	}
}

// field returns one of the fields that most kinds of layer have, or zero if this kind lacks it.
func field[T any](layer Layer, name string) (value T) {
	if f := reflect.Indirect(reflect.ValueOf(layer)).FieldByName(name); f.IsValid() {
		value, _ = f.Interface().(T)
	}
	return value
}

// withField returns a copy of a layer in which such a field is set, if it has it.
func withField(layer Layer, name string, value any) Layer {
	original := reflect.Indirect(reflect.ValueOf(layer))
	changed := reflect.New(original.Type()).Elem()
	changed.Set(original)
	if f := changed.FieldByName(name); f.IsValid() && f.Type() == reflect.TypeOf(value) {
		f.Set(reflect.ValueOf(value))
	}
	return changed.Interface().(Layer)
}
