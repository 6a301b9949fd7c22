package analysis

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Draft writes a commented analysis file for some histograms, guessing their roles from their names.
// What cannot be guessed is marked FIXME, which Parse refuses.
func Draft(found []Found) []byte {
	d := draft{guess: newGuess(found)}
	terms := slices.DeleteFunc(slices.Clone(d.samples), func(s *guessedSample) bool { return !s.isTerm() })
	d.samples = slices.DeleteFunc(d.samples, (*guessedSample).isTerm)
	signal := d.takeSignal()
	data := &guessedSample{}
	if i := slices.IndexFunc(d.samples, func(s *guessedSample) bool { return isData(s.name) }); i >= 0 {
		data = d.samples[i]
		d.samples = slices.DeleteFunc(d.samples, func(s *guessedSample) bool { return isData(s.name) })
	}
	all := slices.Concat(d.samples, terms)
	if signal != nil {
		all = append(all, signal)
	}
	d.line("# The roles below were guessed from the histograms' names: check each one.")
	d.line("# Paths start from this file's folder. \"wilks inspect\" on this file shows the yields.")
	d.line("version: %d", Version)
	if slices.ContainsFunc(all, (*guessedSample).needsScaling) {
		d.line("luminosity: FIXME  # such as 140 /fb")
	} else {
		d.line("# luminosity: 140 /fb  # needed to scale a sample by its cross section")
	}
	d.writeChannels(data)
	d.line("\nbackgrounds:")
	for _, s := range d.samples {
		d.line("  - name: %s", quote(s.name))
		d.writeSample(s)
		d.line("    # free: true  # lets the data set its normalisation")
	}
	if len(terms) == 0 {
		d.writeSignal(signal)
	} else {
		d.writeTerms(signal, terms)
	}
	d.writeSystematics(all)
	d.writeUnused()
	return d.text.Bytes()
}

type draft struct {
	*guess
	text bytes.Buffer
}

func (d *draft) line(format string, args ...any) { fmt.Fprintf(&d.text, format+"\n", args...) }

// quote makes a YAML scalar of any text.
func quote(text string) string {
	plain := text != "" && unicode.IsLetter(rune(text[0])) && !strings.EqualFold(text, "null") && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
	})
	if plain {
		return text
	}
	return strconv.Quote(text)
}

func (s *guessedSample) needsScaling() bool { return s.unweighted || s.cutflow != "" }

func (d *draft) writeChannels(data *guessedSample) {
	d.line("\n# Channels are fitted together, so they must share no events. List any that do under \"overlapping\".")
	d.line("channels:")
	for _, channel := range d.channels {
		d.line("  - name: %s", quote(channel))
		if spec, found := data.specs[channel]; found {
			d.line("    data: %s", quote(spec))
		} else {
			d.line("    # data: FILE:NAME  # without data, results are expected ones")
		}
		d.line("    # rebin: 2  # or new edges; also range: [LOW, HIGH] and overflow: true")
	}
}

func (d *draft) writeSample(s *guessedSample) {
	d.writeSources("    ", "histogram", s.specs, d.channels)
	if !s.needsScaling() {
		d.line("    weighted: true  # it holds expected events; if not, give cross_section and generated instead")
		return
	}
	d.line("    # This looks unscaled. If it holds expected events, replace the next two keys by \"weighted: true\".")
	if slices.ContainsFunc(slices.Collect(maps.Values(s.specs)), func(spec string) bool { return strings.Contains(spec, "{mass}") }) {
		d.line("    cross_sections: FIXME  # a table with the columns \"mass\" and \"cross_section [pb]\"")
	} else {
		d.line("    cross_section: FIXME  # such as 0.3 pb")
	}
	if s.cutflow != "" {
		d.line("    generated: {histogram: %s, bin: 1}  # the sum of weights before any cut", quote(s.cutflow))
	} else {
		d.line("    generated: FIXME  # the sum of weights before any cut")
	}
}

// writeSources writes one line if a pattern covers all the channels, and else a line per channel.
func (d *draft) writeSources(indent, key string, specs map[string]string, channels []string) {
	pattern := specs[channels[0]]
	if at := strings.LastIndex(pattern, channels[0]); len(channels) > 1 && at >= 0 {
		pattern = pattern[:at] + "{channel}" + pattern[at+len(channels[0]):]
	}
	if !slices.ContainsFunc(channels, func(channel string) bool {
		return pattern == "" || Expand(pattern, map[string]string{"channel": channel}) != specs[channel]
	}) {
		d.line("%s%s: %s", indent, key, quote(pattern))
		return
	}
	d.line("%s%s:", indent, key)
	for _, channel := range channels {
		if spec, found := specs[channel]; found {
			d.line("%s  %s: %s", indent, quote(channel), quote(spec))
		}
	}
}

func (d *draft) writeSignal(signal *guessedSample) {
	d.line("\nsignal:")
	if signal != nil {
		d.writeSample(signal)
		return
	}
	d.line("    # No name looked like a signal's. Move it here from the backgrounds. A pattern such as")
	d.line("    # \"zprime_{mass}.root:SR/mass\" gives a point for each match.")
	d.line("    histogram: FIXME")
	d.line("    weighted: true")
}

// isTerm reports whether a sample looks like one term of a yield that is a polynomial in some coefficients.
func (s *guessedSample) isTerm() bool {
	return hasWord(s.name, "interference", "interf", "lin", "linear", "quad", "quadratic") && !isData(s.name)
}

// writeTerms writes the signal as a list, whose scales are left to the user.
func (d *draft) writeTerms(signal *guessedSample, terms []*guessedSample) {
	d.line("\n# Some names look like terms in coefficients, such as interference. Declare each coefficient, and give each term its scale.")
	d.line("parameters:\n  - {name: FIXME, start: 0}  # add range: [LOW, HIGH] if it has one")
	d.line("\nsignal:")
	if signal != nil {
		d.line("  - name: %s", quote(signal.name))
		d.writeSample(signal)
		d.line("    scale: FIXME  # such as 1 or mu")
	}
	for _, s := range terms {
		d.line("  - name: %s", quote(s.name))
		d.writeSample(s)
		d.line("    scale: FIXME  # such as c, c^2 or c1*c2")
	}
}

func (d *draft) writeSystematics(samples []*guessedSample) {
	d.line("\n# Entries of one name are fully correlated. Without samples or channels, an entry applies to all.")
	if !slices.ContainsFunc(samples, func(s *guessedSample) bool { return len(s.shapes) > 0 }) {
		d.text.WriteString("# ")
	}
	d.line("systematics:")
	d.line("  # - name: luminosity")
	d.line("  #   rate: 2%%  # or {up: +2%%, down: -3%%}")
	for _, s := range samples {
		for _, name := range slices.Sorted(maps.Keys(s.shapes)) {
			up, down := s.shapes[name][0], s.shapes[name][1]
			if up == nil {
				up, down = down, nil
			}
			d.line("  - name: %s\n    samples: [%s]\n    shape:", quote(name), quote(s.name))
			d.writeSources("      ", "up", up, d.channels)
			if down != nil {
				d.writeSources("      ", "down", down, d.channels)
			}
		}
	}
}

func (d *draft) writeUnused() {
	const most = 30
	if d.unused != nil {
		d.line("\n# Histograms that are not used above:")
	}
	for _, f := range d.unused[:min(len(d.unused), most)] {
		d.line("#   %s", quote(f.spec()))
	}
	if len(d.unused) > most {
		d.line("#   and %d more", len(d.unused)-most)
	}
}
