package analysis

import (
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// A reading is what a histogram's file and name are taken to say.
type reading struct {
	channel, sample, variable string
	// wholeFile says that the file holds this one sample.
	wholeFile bool
}

var numbers = lazy.Regexp(`[0-9]+(?:p[0-9]+)?`)

func isBackground(name string) bool {
	return hasWord(name, "background", "backgrounds", "bkg", "ttbar", "tt", "top", "singletop", "dy", "drell", "drellyan", "qcd", "multijet",
		"wjets", "zjets", "diboson", "vv", "fakes")
}

func isRegion(name string) bool {
	lower := strings.ToLower(name)
	return hasWord(name, "region", "control", "channel", "category", "cat", "ee", "mumu", "mm", "emu", "em", "barrel", "endcap") ||
		slices.ContainsFunc(strings.Split(lower, "_"), func(word string) bool {
			return strings.HasPrefix(word, "sr") || strings.HasPrefix(word, "cr") || strings.HasPrefix(word, "vr")
		})
}

// hasLongNumber reports whether a name holds a number that could be a mass.
func hasLongNumber(name string) bool {
	return slices.ContainsFunc(numbers().FindAllString(name, -1), func(n string) bool { return len(n) > 1 })
}

// fewestPoints is how many names must differ only in their numbers to pass for signal points.
const fewestPoints = 3

// sampleScore is 1 if some names look like those of samples, -1 if like those of regions, and else 0.
func sampleScore(names map[string]bool) int {
	score := 0
	families := map[string]int{}
	for name := range names {
		form := numbers().ReplaceAllString(name, "#")
		families[form]++
		switch {
		case isRegion(name):
			score = -1
		case isData(name) || isSignal(name) || isBackground(name) || families[form] >= fewestPoints && hasLongNumber(name):
			return 1
		}
	}
	return score
}

func (f Found) path() []string { return strings.Split(strings.Trim(trimNominal(f.Name), "/"), "/") }

// A level is one part of the paths of one length, in one file or, if that is empty, in all.
type level struct {
	file        string
	depth, part int
}

// readLayout decides which part of each histogram's path names its sample. The whole file is one sample if
// other files hold the same names, or if only its own name looks like a sample's.
func readLayout(found []Found) []reading {
	files := map[string]int{} // The number of files that hold each name.
	names := map[level]map[string]bool{}
	for _, f := range found {
		files[f.Name]++
		path := f.path()
		for part, name := range path {
			for _, l := range []level{{f.File, len(path), part}, {"", len(path), part}} {
				if names[l] == nil {
					names[l] = map[string]bool{}
				}
				names[l][name] = true
			}
		}
	}
	scores := map[level]int{}
	namesSamples, sharesNames := map[string]bool{}, map[string]bool{}
	for l, set := range names {
		scores[l] = sampleScore(set)
		namesSamples[l.file] = namesSamples[l.file] || scores[l] > 0
	}
	for _, f := range found {
		sharesNames[f.File] = sharesNames[f.File] || files[f.Name] > 1
	}
	readings := make([]reading, len(found))
	for i, f := range found {
		path, stem := f.path(), f.stem()
		isOneSample := isData(stem) || !hasWord(stem, "signals", "backgrounds") && (isSignal(stem) || isBackground(stem)) && len(names[level{f.File, len(path), len(path) - 1}]) == 1
		if sharesNames[f.File] || !namesSamples[f.File] && isOneSample {
			readings[i] = readRest(stem, path, true)
			readings[i].wholeFile = true
			continue
		}
		// The file's own names outweigh those of all files. Of equals, the last part wins.
		score := func(part int) int {
			return 3*scores[level{f.File, len(path), part}] + scores[level{"", len(path), part}]
		}
		best := 0
		for part := range path {
			if score(part) >= score(best) {
				best = part
			}
		}
		sample, endsInName := path[best], best < len(path)-1
		readings[i] = readRest(sample, slices.Delete(path, best, best+1), endsInName)
	}
	return readings
}

// readRest reads a path without its sample. A folder is a channel. The histogram's own name, if the path
// ends in that, is a channel only if it looks like one: two variables of the same events must not be fitted together.
func readRest(sample string, path []string, endsInName bool) reading {
	if len(path) == 0 || len(path) == 1 && endsInName && !isRegion(path[0]) {
		return reading{channel: "SR", sample: sample, variable: strings.Join(path, "")}
	}
	at := max(slices.IndexFunc(path, isRegion), 0)
	channel := path[at]
	return reading{channel: channel, sample: sample, variable: strings.Join(slices.Delete(path, at, at+1), "/")}
}
