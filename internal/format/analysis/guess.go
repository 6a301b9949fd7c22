package analysis

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Found is a histogram for a draft to consider.
type Found struct {
	// File is the path from the analysis file's folder.
	File, Name string
	// Unweighted says that the contents look like simulated events, not expected ones.
	Unweighted bool
}

func (f Found) spec() string { return f.File + ":" + f.Name }

func (f Found) stem() string {
	stem, _, _ := strings.Cut(path.Base(f.File), ".")
	return stem
}

// A guess sorts histograms into channels and samples by their names.
type guess struct {
	channels []string
	samples  []*guessedSample
	// cutflows holds each file's cutflows.
	cutflows map[string][]Found
	// unused holds the histograms that have no place.
	unused []Found
}

type guessedSample struct {
	name       string
	unweighted bool
	// specs holds the histogram in each channel, and shapes the two sides of each systematic likewise.
	specs  map[string]string
	shapes map[string][2]map[string]string
	// cutflow is the likeliest source of the generated weight, if there is one.
	cutflow string
}

func hasWord(name string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}

func isData(name string) bool { return hasWord(name, "data", "obs", "observed", "pseudodata") }

func isSignal(name string) bool {
	return hasWord(name, "signal", "signals", "sig", "zprime", "wprime", "zp", "wp", "susy", "bsm")
}

func newGuess(found []Found) *guess {
	g := &guess{cutflows: map[string][]Found{}}
	var nominal, varied []Found
	for _, f := range found {
		switch _, side := cutSide(f.Name); {
		case strings.HasPrefix(f.Name, "/") && strings.HasSuffix(f.Name, "]"): // YODA's other event weights.
			g.unused = append(g.unused, f)
		case hasWord(f.Name, "cutflow", "cutflows", "evtcount"):
			g.cutflows[f.File] = append(g.cutflows[f.File], f)
		case side >= 0:
			varied = append(varied, f)
		case hasWord(f.Name, "error", "errors", "err", "unc", "uncertainty", "stat", "syst", "sumw", "raw", "xsec"):
			g.unused = append(g.unused, f)
		default:
			nominal = append(nominal, f)
		}
	}
	placed := g.placeAll(nominal)
	for _, f := range varied {
		if !placeVariation(f, placed) {
			g.unused = append(g.unused, f)
		}
	}
	return g
}

type place struct {
	sample  *guessedSample
	channel string
}

func trimNominal(name string) string {
	if cut := len(name) - len("_nominal"); cut > 0 && strings.EqualFold(name[cut+1:], "nominal") {
		return name[:cut]
	}
	return name
}

// placeAll gives each sample one histogram in each channel: that of the variable which the most samples have there.
// It returns the place of each by its spec.
func (g *guess) placeAll(found []Found) map[string]place {
	readings := readLayout(found)
	type variable struct{ channel, name string }
	uses, first := map[variable]int{}, map[variable]int{}
	for i, r := range slices.Backward(readings) {
		uses[variable{r.channel, r.variable}]++
		first[variable{r.channel, r.variable}] = i
	}
	chosen := map[place]int{}
	places := make([]place, len(found))
	for i, r := range readings {
		places[i] = g.place(found[i], r)
		earlier, taken := chosen[places[i]]
		own, other := variable{r.channel, r.variable}, variable{r.channel, readings[earlier].variable}
		if !taken || cmp.Or(uses[own]-uses[other], first[other]-first[own]) > 0 {
			chosen[places[i]] = i
		}
	}
	placed := map[string]place{}
	for i, at := range places {
		f := found[i]
		if chosen[at] != i {
			g.unused = append(g.unused, f) // Another variable of the same events.
			continue
		}
		at.sample.specs[at.channel], at.sample.unweighted = f.spec(), at.sample.unweighted || f.Unweighted
		placed[trimNominal(f.spec())] = at
	}
	return placed
}

// place adds the channel and the sample of a reading, if they are new.
func (g *guess) place(f Found, r reading) place {
	channel, name := r.channel, r.sample
	if !slices.Contains(g.channels, channel) {
		g.channels = append(g.channels, channel)
	}
	i := slices.IndexFunc(g.samples, func(s *guessedSample) bool { return s.name == name })
	if i < 0 {
		i = len(g.samples)
		g.samples = append(g.samples, &guessedSample{
			name: name, specs: map[string]string{}, shapes: map[string][2]map[string]string{}, cutflow: g.cutflowOf(f, name, r.wholeFile),
		})
	}
	return place{g.samples[i], channel}
}

func (g *guess) cutflowOf(f Found, sample string, filePerSample bool) string {
	for _, cutflow := range g.cutflows[f.File] {
		if filePerSample || slices.Contains(strings.Split(cutflow.Name, "/"), sample) {
			return cutflow.spec()
		}
	}
	return ""
}

// cutSide takes the ending off a variation's name. The side is 0 for up, 1 for down and -1 for neither.
func cutSide(name string) (stem string, side int) {
	for i, ending := range []string{"_up", "_down", "_Up", "_Down", "Up", "Down", "_UP", "_DOWN"} {
		if stem, found := strings.CutSuffix(name, ending); found {
			return stem, i % 2
		}
	}
	return name, -1
}

// placeVariation gives a variation to the sample whose own name is the longest start of its name.
func placeVariation(f Found, placed map[string]place) bool {
	stem, side := cutSide(f.spec())
	for end := len(stem) - 2; end > 0; end-- {
		at, found := placed[stem[:end]]
		if !found || stem[end] != '_' && stem[end] != '/' {
			continue
		}
		name := cmp.Or(strings.Trim(stem[end:], "_/"), "shape")
		sides := at.sample.shapes[name]
		if sides[side] == nil {
			sides[side] = map[string]string{}
		}
		sides[side][at.channel], at.sample.shapes[name] = f.spec(), sides
		return true
	}
	return false
}

// takeSignal removes the signal from the samples and returns it, or nil. Samples whose names differ only in
// numbers of several digits are its points; the numbers become placeholders.
func (g *guess) takeSignal() *guessedSample {
	families := map[string][]*guessedSample{}
	for _, s := range g.samples {
		form := numbers().ReplaceAllString(s.name, "#")
		families[form] = append(families[form], s)
	}
	var family []*guessedSample
	for _, s := range g.samples {
		members := families[numbers().ReplaceAllString(s.name, "#")]
		isSeries := len(members) >= fewestPoints && hasLongNumber(s.name) && !isBackground(s.name) // Not slices such as DY_HT200.
		if !isData(s.name) && (isSignal(s.name) || isSeries) && len(members) > len(family) {
			family = members
		}
	}
	if family == nil {
		return nil
	}
	// No other signal may pass for a background.
	g.samples = slices.DeleteFunc(g.samples, func(s *guessedSample) bool {
		if isSignal(s.name) && !isData(s.name) && !slices.Contains(family, s) {
			for _, channel := range g.channels {
				if file, name, found := strings.Cut(s.specs[channel], ":"); found {
					g.unused = append(g.unused, Found{File: file, Name: name})
				}
			}
			return true
		}
		return slices.Contains(family, s)
	})
	return family[0].generalised(family)
}

// generalised replaces the numbers in which a family's names differ by placeholders.
func (s *guessedSample) generalised(family []*guessedSample) *guessedSample {
	position, labels := -1, []string{"{mass}", "{mass2}", "{mass3}", "{mass4}"}
	pattern := numbers().ReplaceAllStringFunc(s.name, func(number string) string {
		position++
		varies := slices.ContainsFunc(family, func(other *guessedSample) bool {
			return numbers().FindAllString(other.name, -1)[position] != number
		})
		if varies && len(labels) > 0 {
			number, labels = labels[0], labels[1:]
		}
		return number
	})
	generalise := func(specs map[string]string) {
		for channel, spec := range specs {
			specs[channel] = strings.ReplaceAll(spec, s.name, pattern)
		}
	}
	generalise(s.specs)
	for _, sides := range s.shapes {
		generalise(sides[0])
		generalise(sides[1])
	}
	s.cutflow, s.name = strings.ReplaceAll(s.cutflow, s.name, pattern), "signal"
	return s
}
