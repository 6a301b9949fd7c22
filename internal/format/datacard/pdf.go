package datacard

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/model"
)

// addWorkspaceObjects gives the processes of a channel their pdfs and their PDF_norms.
func (c *card) addWorkspaceObjects(t *roofit.Translator, ch *channel, processes []process) error {
	if ch.spectrum != nil {
		t.Observe(ch.observable, roofit.Axis{Name: ch.observable.Name, Edges: ch.spectrum.Edges})
	}
	for _, i := range ch.columns {
		p := &processes[i]
		if p.Yields == nil {
			continue
		}
		var err error
		if p.column.pdf != nil {
			err = p.addDensity(t, ch.spectrum)
		} else if p.column.norm != nil {
			p.scaleTemplates(t.Scale(&p.Sample, p.column.norm))
		}
		if t.Err() != nil {
			err = t.Err()
		}
		if err != nil {
			return at(p.templates.rule.line, fmt.Errorf("%v: %w", p.column, err))
		}
	}
	return nil
}

func (p *process) scaleTemplates(constant float64) {
	floats.Scale(constant, p.Yields)
	for _, shape := range p.Shapes {
		floats.Scale(constant, shape.Up)
		floats.Scale(constant, shape.Down)
	}
}

func (p *process) addDensity(t *roofit.Translator, spectrum *model.Channel) error {
	pdf, norm := p.column.pdf, p.column.norm
	if p.Density = new(t.Density(pdf)); t.Err() != nil {
		return nil
	}
	if len(p.morphs) > 0 {
		if err := p.morphBins(t); err != nil {
			return err
		}
	}
	if norm != nil {
		p.Density.Extended = len(p.morphs) == 0 && roofit.IsSumOfBins(norm, pdf) && roofit.SameEdges(p.Density.Edges, spectrum.Edges)
	}
	if norm != nil && !p.Density.Extended {
		p.Yields[0] *= t.Scale(&p.Sample, norm)
	}
	roofit.Spread(&p.Sample, spectrum)
	return nil
}

// morphBins applies shape nuisances to a RooParametricHist. Each multiplies a bin f by 1 + shift/f, where the
// shifts are from where the bins start to a RooDataHist. The change of their sum is a log-normal, as for a template.
func (p *process) morphBins(t *roofit.Translator) error {
	if e := p.morphs[0]; p.column.pdf.Class != "RooParametricHist" {
		return fmt.Errorf("%s %q on line %d morphs %v, and only histograms can be morphed; give the pdf a variable with a param line", e.kind, e.name, e.line, p.column.pdf)
	}
	bins := p.Density.Arguments
	starts, morphed := make([]float64, len(bins)), slices.Clone(bins)
	for i, bin := range bins {
		starts[i], morphed[i].Expression = t.Start(bin), "("+bin.Expression+")"
	}
	for _, e := range p.morphs {
		var sides [2][]float64
		for k, side := range []string{"Down", "Up"} {
			h, err := p.templates.read(e.systematic+side, false)
			if err != nil {
				return err
			}
			if sides[k] = h.Sums; e.value != 1 || e.isLogShape() || len(h.Sums) != len(bins) {
				return fmt.Errorf("%s %q on line %d must be a shape with the entry 1, and its histograms need %d bins", e.kind, e.name, e.line, len(bins))
			}
		}
		for i, bin := range bins {
			f, x := &morphed[i], "x"+strconv.Itoa(len(morphed[i].Parameters))
			down, up := sides[0][i]-starts[i], sides[1][i]-starts[i]
			f.Parameters = append(slices.Clip(f.Parameters), e.name)
			f.Expression += fmt.Sprintf("*(1+%s/(%s))", roofit.ShiftExpression(x, down, up), bin.Expression)
		}
		down, up := floats.Sum(sides[0])/floats.Sum(starts), floats.Sum(sides[1])/floats.Sum(starts)
		if max(math.Abs(down-1), math.Abs(up-1)) >= negligible {
			p.addLogNormal(e.name, down, up)
		}
	}
	p.Density.Arguments = morphed
	return nil
}
