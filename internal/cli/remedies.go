package cli

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// remedies maps the words by which the library's errors and notes name a remedy to the flags that apply it.
// An option goes by the name of its Go field: "the option POI", or with a value "the option Method = nuts".
var remedies = map[string]string{
	"the option Axes":            "--axes",
	"the option Channels":        "--channels",
	"the option Correlations":    "--correlations",
	"the option CrossSections":   "--cross-sections",
	"the option NormalisedTo":    "--normalised-to",
	"the option DropChannels":    "--drop-channels",
	"the option Fix":             "--fix",
	"the option Luminosity":      "--lumi",
	"the option Mass":            "--mass",
	"the option Measurement":     "--measurement",
	"the option Method":          "--method",
	"the option MinBackground":   "--min-background",
	"the option Mu":              "--test-poi",
	"the option Null":            "--null",
	"the option Only":            "--only",
	"the option POI":             "--poi",
	"the option Parameters":      "--parameters",
	"the option Patches":         "--patch",
	"the option Patchset":        "--patchset",
	"the option Edge":            "--edge",
	"the option PerPoint":        "--per-point",
	"the option PerChannel":      "--per-channel",
	"the option Regions":         "--region",
	"the option Point":           "--point",
	"the option Prior.Max":       "--prior-max",
	"the option Prior.Min":       "--prior-min",
	"the option RefitAll":        "--refit-all",
	"the option Rename":          "--rename-parameter",
	"the option Scales":          "--scale",
	"the option Separate":        "--separate",
	"the option ShapeTests":      "--shape-tests",
	"the option Shrink":          "--shrink",
	"the option Signal":          "--signal",
	"the option SignalTable":     "--signal-table",
	"the option Statistic":       "--test-stat",
	"the option Toys":            "--toys",
	"the option Bounds":          "--bounds",
	"the option Set":             "--set",
	"the option Work.Shard":      "--shard",
	"infer.Asimov with a signal": "--asimov 1",
	"infer.Functions":            "wilks functions",
	"infer.Asimov":               "--asimov",
	"model.Grid.Where":           "--where",
	"model.FromHistograms":       "--signal, --background and --data",
	"hist.Histogram.Rebin":       "--rebin",
	"present.ParameterTable":     "--table or --json",
	"present.Showing":            "--show",
	"export.HS3":                 "--to hs3",
}

// withFlags words a message of the library for the command line.
func withFlags(message string) string { return remedyReplacer().Replace(message) }

var remedyReplacer = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	// In falling order, a name comes before any shorter one that it begins with.
	for _, words := range slices.Backward(slices.Sorted(maps.Keys(remedies))) {
		pairs = append(pairs, words+" = ", remedies[words]+" ", words, remedies[words])
	}
	return strings.NewReplacer(pairs...)
})
