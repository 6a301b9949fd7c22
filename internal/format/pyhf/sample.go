package pyhf

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/huge"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// pyhf's types of modifier.
const (
	histosys    = "histosys"
	lumi        = "lumi"
	normfactor  = "normfactor"
	normsys     = "normsys"
	shapefactor = "shapefactor"
	shapesys    = "shapesys"
	staterror   = "staterror"
)

// A sample is as much of a model.Sample as can be known without the others.
// Every model that is patched from one workspace shares its samples.
type sample struct {
	model.Sample
	// hasLumi says that the factor named lumi is of that type, and not a normfactor.
	hasLumi bool
	perBin  []binModifier
}

// A binModifier is a staterror, a shapesys or a shapefactor.
type binModifier struct {
	name, kind string
	errors     []float64
}

// A modifier holds any type's data, which in most files come before the type.
type modifier struct {
	name, kind     []byte
	hi, lo         float64
	hiData, loData []float64
	list           []float64
	has            keySet
}

// A keySet records the keys of a sample or a modifier that have been read.
type keySet uint

const (
	hasName keySet = 1 << iota
	hasType
	hasData
	hasModifiers
	hasList // the data are a list
	hasHi
	hasLo
	hasHiData
	hasLoData
)

func (set *keySet) add(s *jsondoc.Scanner, bit keySet, key []byte) {
	if *set&bit != 0 {
		s.Failf("the key %q appears twice; remove one", key)
	}
	*set |= bit
}

// A decoder reads samples, which are nearly all of a workspace. Fresh memory is
// what costs most in a short run, so it allocates only what the model keeps.
type decoder struct {
	names  map[string]string
	block  []float64 // the unused part of the latest block of numbers
	kept   int       // the count of numbers in all blocks
	list   []float64
	rates  []model.Rate
	shapes []model.Shape
}

func newDecoder() *decoder { return &decoder{names: make(map[string]string)} }

func (d *decoder) sample(s *jsondoc.Scanner) *sample {
	out := new(sample)
	d.rates, d.shapes = d.rates[:0], d.shapes[:0]
	var has keySet
	for key := range s.Object() {
		switch string(key) {
		case "name":
			has.add(s, hasName, key)
			out.Name = d.intern(s.Bytes())
		case "data":
			has.add(s, hasData, key)
			out.Yields = d.numbers(s)
		case "modifiers":
			has.add(s, hasModifiers, key)
			for range s.List() {
				var m modifier
				d.modifier(s, &m)
				d.attach(s, &m, out)
			}
		default:
			s.Failf("%s", jsondoc.UnknownKey(string(key), "name", "data", "modifiers"))
		}
	}
	if has&hasName == 0 || has&hasData == 0 {
		s.Failf(`a sample needs a "name" and "data"`)
	}
	out.Rates, out.Shapes = append(out.Rates, d.rates...), append(out.Shapes, d.shapes...)
	out.Factors, out.Rates, out.Shapes = slices.Clip(out.Factors), slices.Clip(out.Rates), slices.Clip(out.Shapes)
	return out
}

func (d *decoder) modifier(s *jsondoc.Scanner, m *modifier) {
	for key := range s.Object() {
		switch string(key) {
		case "name":
			m.has.add(s, hasName, key)
			m.name = s.Bytes()
		case "type":
			m.has.add(s, hasType, key)
			m.kind = s.Bytes()
		case "data":
			m.has.add(s, hasData, key)
			d.modifierData(s, m)
		default:
			s.Failf("%s", jsondoc.UnknownKey(string(key), "name", "type", "data"))
		}
	}
	if len(m.name) == 0 || m.has&hasType == 0 {
		s.Failf(`a modifier needs a "name" and a "type"`)
	}
}

func (d *decoder) modifierData(s *jsondoc.Scanner, m *modifier) {
	if s.Peek() != '{' {
		if !s.Word("null") {
			m.has, m.list = m.has|hasList, d.numbers(s)
		}
		return
	}
	for key := range s.Object() {
		switch string(key) {
		case "hi":
			m.has.add(s, hasHi, key)
			m.hi = s.Number()
		case "lo":
			m.has.add(s, hasLo, key)
			m.lo = s.Number()
		case "hi_data":
			m.has.add(s, hasHiData, key)
			m.hiData = d.numbers(s)
		case "lo_data":
			m.has.add(s, hasLoData, key)
			m.loData = d.numbers(s)
		default:
			s.Failf("%s", jsondoc.UnknownKey(string(key), "hi", "lo", "hi_data", "lo_data"))
		}
	}
}

// attach adds a modifier to a sample, if its data suit its type.
func (d *decoder) attach(s *jsondoc.Scanner, m *modifier, out *sample) {
	name := d.intern(m.name)
	want, wanted := keySet(0), "null"
	switch string(m.kind) {
	case histosys:
		want, wanted = hasHiData|hasLoData, `{"hi_data": [...], "lo_data": [...]}`
		d.shapes = append(d.shapes, model.Shape{Parameter: name, Up: m.hiData, Down: m.loData})
	case normsys:
		want, wanted = hasHi|hasLo, `{"hi": ..., "lo": ...}`
		d.rates = append(d.rates, model.Rate{Parameter: name, Up: m.hi, Down: m.lo})
	case lumi:
		if out.hasLumi = true; name != lumi {
			s.Failf(`modifier %q: one of type lumi must be named "lumi"`, name)
		}
		fallthrough
	case normfactor:
		out.Factors = append(out.Factors, model.Factor{Parameter: name})
	case staterror, shapesys:
		want, wanted = hasList, "a list with one error per bin"
		fallthrough
	case shapefactor:
		out.perBin = append(out.perBin, binModifier{name, d.intern(m.kind), m.list})
	default:
		kinds := []string{histosys, lumi, normfactor, normsys, shapefactor, shapesys, staterror}
		s.Failf("modifier %q has the unknown type %q; %s", name, m.kind, suggest.Phrase(string(m.kind), kinds))
	}
	if m.has&^(hasName|hasType|hasData) != want {
		s.Failf("modifier %q: the data of a %s must be %s", name, m.kind, wanted)
	}
}

// intern returns the one copy of a name.
func (d *decoder) intern(text []byte) string {
	name, ok := d.names[string(text)]
	if !ok {
		name = string(text)
		d.names[name] = name
	}
	return name
}

// numbers reads a list into a block that many lists share.
func (d *decoder) numbers(s *jsondoc.Scanner) []float64 {
	d.list = s.AppendNumbers(d.list[:0])
	n := len(d.list)
	if n > model.MaxBins {
		s.Failf("%v", model.CheckSize(n, 0))
		return nil
	}
	if n > len(d.block) {
		// Blocks grow with the workspace, so that a small one takes little memory and a large one huge pages.
		const least, most = 1 << 10, huge.Size / 8
		d.block = huge.Make[float64](max(n, min(d.kept, most), least))
	}
	d.kept += n
	numbers := d.block[:n:n]
	copy(numbers, d.list)
	d.block = d.block[n:]
	return numbers
}
