package histfactory

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

// A place is the file and the folder in which an element looks for its histograms unless it says otherwise.
type place struct{ file, folder string }

func (p place) within(e *element) place {
	return place{e.get("InputFile", p.file), e.get("HistoPath", p.folder)}
}

// A channelBuilder reads the samples of one channel.
type channelBuilder struct {
	*builder
	name string
	// first is the first histogram read, whose bins all others must have.
	first *hist.Histogram
	// The samples that take part in the statistical error, and their sums in each bin.
	pooled            []int
	yields, variances []float64
}

func (b *builder) addChannel(e *element) {
	if e.name != "Channel" {
		e.failf("an <Input> must hold a <Channel>")
	}
	c := &channelBuilder{builder: b, name: e.need("Name")}
	channel, at := model.Channel{Name: c.name}, place{}.within(e)
	for i, sample := range e.all("Sample") {
		channel.Samples = append(channel.Samples, c.sample(sample, at.within(sample), i))
	}
	if data := e.all("Data"); len(data) > 0 && data[0].get("HistoName", "") != "" { // Any others are extra data sets, which ROOT does not fit.
		h := c.contents(data[0], at.within(data[0]))
		if h.ExceedsPoisson() {
			c.notef("the data of channel %q store larger errors than counts have, but as in ROOT they are taken as counts; if they are weighted, the errors of the result are too small", c.name)
		}
		channel.Data = h.Sums
	}
	if e.file.err != nil {
		return
	}
	if c.first != nil {
		channel.Edges = c.first.Edges
	}
	c.addStatError(e, &channel)
	b.model.Channels = append(b.model.Channels, channel)
}

// histogram reads one of the channel's histograms. After an error it returns an empty one.
func (c *channelBuilder) histogram(e *element, at place, name string) *hist.Histogram {
	if at.file == "" {
		e.failf("it needs an InputFile, here or on an element around it")
	}
	// TDirectory::GetPath, from which ROOT writes a HistoPath, puts the file before the folder.
	if file, folder, found := strings.Cut(at.folder, ".root:"); found {
		if at.folder = folder; path.Base(file+".root") != path.Base(at.file) {
			e.failf("HistoPath names the file %q, but InputFile is %q; make them agree", file+".root", at.file)
		}
	}
	if e.file.err != nil {
		return new(hist.Histogram)
	}
	h, err := c.files.Histogram(at.file, strings.TrimPrefix(path.Join(at.folder, name), "/"))
	if err == nil {
		if c.first == nil {
			c.first, c.bins = h, c.bins+len(h.Sums)
		}
		err = cmp.Or(h.SameBins(c.first), model.CheckSize(c.bins, 0))
	}
	if err != nil {
		e.failf("%w", err)
		return new(hist.Histogram)
	}
	return h
}

// contents reads the histogram of a <Sample> or of the <Data>, and notes what its bins leave out.
func (c *channelBuilder) contents(e *element, at place) *hist.Histogram {
	h := c.histogram(e, at, e.need("HistoName"))
	if share := h.Outside(); share != "" {
		c.outside = append(c.outside, fmt.Sprintf("%q in channel %q has %s", h.Name, c.name, share))
	}
	return h
}

func (c *channelBuilder) sample(e *element, at place, position int) model.Sample {
	nominal := c.contents(e, at)
	s := model.Sample{Name: e.need("Name"), Yields: nominal.Sums, Factors: []model.Factor{{Parameter: lumi}}}
	if !e.flag("NormalizeByTheory", true) && !slices.Contains(c.dataDriven, s.Name) {
		c.dataDriven = append(c.dataDriven, s.Name)
	}
	for _, m := range e.children {
		switch m.name {
		case "NormFactor":
			c.addNormFactor(m, &s)
		case "OverallSys":
			c.addOverallSys(m, &s)
		case "HistoSys":
			c.addHistoSys(m, at, &s)
		case "ShapeSys":
			c.addShapeSys(m, at, &s)
		case "ShapeFactor":
			c.addShapeFactor(m, at, &s)
		case "StatError":
			c.pool(m, at, nominal, position)
		}
	}
	return s
}

func (b *builder) addNormFactor(e *element, s *model.Sample) {
	name := e.need("Name")
	if f, ok := b.functions[name]; ok {
		s.Formulas = append(s.Formulas, f)
		return
	}
	if e.flag("Const", false) {
		b.notef(`Const on the NormFactor %q is ignored, as by the versions of ROOT that accept it; a <ParamSetting Const="True"> or the option Fix holds it`, name)
	}
	p := model.Parameter{Name: name, Init: e.number("Val"), Min: e.number("Low"), Max: e.number("High")}
	if first := b.parameter(b.define(p)); first.Min != p.Min || first.Max != p.Max {
		b.notef("%q is defined more than once, with different ranges; as in ROOT, the first counts", name)
	}
	s.MultiplyBy(name)
}

func (c *channelBuilder) addHistoSys(e *element, at place, s *model.Sample) {
	side := func(side string) []float64 {
		at := place{e.get("HistoFile"+side, e.get("InputFile", at.file)), e.get("HistoPath"+side, at.folder)}
		return c.histogram(e, at, e.need("HistoName"+side)).Sums
	}
	s.Shapes = append(s.Shapes, model.Shape{Parameter: c.alpha(e.need("Name")), Up: side("High"), Down: side("Low")})
	s.Morph.Clip = true
}

func (c *channelBuilder) addShapeSys(e *element, at place, s *model.Sample) {
	set, shape := "gamma_"+e.need("Name"), constraintType(e, "Gaussian")
	errors := c.histogram(e, at.within(e), e.need("HistoName")).Sums
	c.addBinFactor(e, s, set, func(name string, bin int) model.Parameter { return Gamma(name, errors[bin], shape) })
}

func (c *channelBuilder) addShapeFactor(e *element, at place, s *model.Sample) {
	inits := slices.Repeat([]float64{1}, len(s.Yields))
	if name := e.get("HistoName", ""); name != "" {
		inits = c.histogram(e, at.within(e), name).Sums
	}
	c.addBinFactor(e, s, "gamma_"+e.need("Name"), func(name string, bin int) model.Parameter {
		return ShapeFactor(name, inits[bin], e.flag("Const", false))
	})
}

func (b *builder) addBinFactor(e *element, s *model.Sample, set string, parameter func(name string, bin int) model.Parameter) {
	if e.file.err != nil {
		return
	}
	names := make([]string, len(s.Yields))
	for bin := range names {
		p := parameter(model.Element(set, bin), bin)
		if names[bin] = b.define(p); b.parameter(p.Name).Constraint != p.Constraint {
			b.notef("%q is defined more than once, with different errors; as in ROOT, the first definition counts", set)
		}
	}
	if slices.ContainsFunc(s.BinFactors, func(f model.BinFactor) bool { return slices.Equal(f.Parameters, names) }) {
		e.failf("sample %q has %q twice; remove or rename one", s.Name, set)
	}
	if err := model.CheckSize(0, len(b.model.Parameters)); err != nil {
		e.failf("%w", err)
	}
	s.BinFactors = append(s.BinFactors, model.BinFactor{Parameters: names})
}

func constraintType(e *element, fallback string) model.ConstraintShape {
	shape, ok := ConstraintShape(e.get("ConstraintType", fallback))
	if !ok {
		e.failf("ConstraintType is %q; give Gaussian or Poisson", e.get("ConstraintType", ""))
	}
	return shape
}

// pool adds a sample to the channel's statistical error. Its errors are those of a histogram of
// relative errors, or else those that it stores, or else those of a plain count.
func (c *channelBuilder) pool(e *element, at place, nominal *hist.Histogram, position int) {
	if e.need("Activate"); !e.flag("Activate", false) {
		return
	}
	if slices.Contains(c.pooled, position) {
		e.failf("the sample has two; remove one")
	}
	var relative []float64
	if name := e.get("HistoName", ""); name != "" {
		at = place{cmp.Or(e.get("InputFile", ""), at.file), cmp.Or(e.get("HistoPath", ""), at.folder)}
		relative = c.histogram(e, at, name).Sums
	}
	if e.file.err != nil {
		return
	}
	if c.pooled == nil {
		c.yields, c.variances = make([]float64, len(nominal.Sums)), make([]float64, len(nominal.Sums))
	}
	c.pooled = append(c.pooled, position)
	for bin, y := range nominal.Sums {
		c.yields[bin] += y
		switch {
		case relative != nil:
			c.variances[bin] += (y * relative[bin]) * (y * relative[bin])
		case nominal.Variances != nil:
			c.variances[bin] += nominal.Variances[bin]
		default:
			c.variances[bin] += math.Abs(y)
		}
	}
}

// addStatError gives the pooled samples one factor per bin, fixed where its error is below the threshold.
func (c *channelBuilder) addStatError(e *element, channel *model.Channel) {
	const defaultThreshold = 0.05
	threshold, shape, stated := defaultThreshold, model.Poisson, false
	for _, config := range e.all("StatErrorConfig") {
		threshold, shape = config.numberOr("RelErrorThreshold", defaultThreshold), constraintType(config, "Poisson")
		stated = config.has("RelErrorThreshold")
	}
	const notable = 0.1 // of the data's variance, which widens an error by 5%
	for bin, y := range c.yields {
		switch variance := c.variances[bin]; {
		case y <= 0 && variance > 0:
			c.notef("%s", DroppedErrors(c.name))
		case !stated && math.Sqrt(variance) < threshold*y && variance > notable*y && !slices.Contains(c.belowThreshold, c.name):
			c.belowThreshold = append(c.belowThreshold, c.name)
		}
	}
	for _, position := range c.pooled {
		c.addBinFactor(e, &channel.Samples[position], "gamma_stat_"+channel.Name, func(name string, bin int) model.Parameter {
			sigma := math.Sqrt(c.variances[bin]) / c.yields[bin]
			p := Gamma(name, sigma, shape)
			p.Fixed = p.Fixed || sigma < threshold
			return p
		})
	}
}
