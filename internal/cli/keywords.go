package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/sample"
	"github.com/wilks-hep/wilks/study"
)

// servedCommands are those that Python has. The others are about files and shells.
var servedCommands = sync.OnceValue(func() map[string]func() *cobra.Command {
	served := commands()
	served["load"] = loadCommand
	maps.DeleteFunc(served, func(name string, _ func() *cobra.Command) bool { return name == "init" || name == "merge" })
	return served
})

// readingFlags say how files are read, and so mean nothing to a model that is in memory.
var readingFlags = []string{"patch", "patchset", "signal-table", "point", "measurement", "mass", "separate", "rename-parameter", "slurm"}

// histogramFlags apply to histograms as those are read.
var histogramFlags = []string{"background", "data", "background-error", "background-norm", "signal-norm", "covariance", "third-moments",
	"mc-stat", "rebin", "range", "overflow", "underflow"}

// resultsOf lists the types of result that each command may give. One that is absent gives a map, or a model's text.
var resultsOf = map[string][]any{
	"test": {infer.TestResult{}}, "limit": {infer.LimitResult{}}, "interval": {infer.IntervalResult{}}, "fit": {infer.FitResult{}},
	"rank": {infer.RankResult{}}, "scan": {infer.ScanResult{}}, "validate": {infer.ValidateResult{}}, "functions": {infer.FunctionsResult{}},
	"posterior": {bayes.Result{}}, "grid": {study.GridResult{}}, "reach": {study.ReachResult{}, study.GridReachResult{}},
	"cuts": {study.CutsResult{}}, "report": {report.Result{}}, "inspect": {load.Summary{}}, "propagate": {propagated{}},
	"data describe": {described{}, categorised{}}, "data compare": {comparison{}}, "data efficiency": {sample.Efficiency{}},
	"data fit": {distributionFit{}, peakSearch{}}, "data regress": {regressed{}}, "data bayes": {conjugatePosterior{}},
	"simulate integral": {mc.Estimate{}}, "simulate large-numbers": {runningMeans{}},
}

// A Function is a command as Python has it.
type Function struct {
	// Words name it, as in "data fit".
	Words       string
	Short, Long string
	Keywords    []Keyword
	Results     []any
}

// A Keyword is a flag as Python has it.
type Keyword struct {
	Name, Usage string
	// Type is pflag's name for the value, and Meta the word that stands for it in the Usage.
	Type, Meta string
	Default    string
	// Reads says that the command needs the model's files, and not a model in memory.
	Reads bool
}

// Functions describes the commands for the program that writes Python's side of them.
func Functions() (functions []Function) {
	var add func(cmd *cobra.Command)
	add = func(cmd *cobra.Command) {
		for _, member := range cmd.Commands() {
			add(member)
		}
		if cmd.HasSubCommands() {
			return
		}
		f := Function{Words: cmd.CommandPath(), Short: cmd.Short, Long: withKeywords(cmd.Long), Results: resultsOf[cmd.CommandPath()]}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if hasKeyword(cmd, flag) {
				meta, usage := pflag.UnquoteUsage(flag)
				reads := slices.Contains(readingFlags, flag.Name) || slices.Contains(histogramFlags, flag.Name)
				f.Keywords = append(f.Keywords, Keyword{keywordFor(flag.Name), withKeywords(usage), flag.Value.Type(), meta, flag.DefValue, reads})
			}
		})
		functions = append(functions, f)
	}
	for _, name := range slices.Sorted(maps.Keys(servedCommands())) {
		add(servedCommands()[name]())
	}
	return functions
}

// hasKeyword leaves out the flags that only say how a result is printed, or that split a run among shells.
func hasKeyword(cmd *cobra.Command, flag *pflag.Flag) bool {
	switch flag.Name {
	case "json", "shard":
		return false
	case "output-file":
		return slices.Contains([]string{"combine", "convert", "plot", "report"}, cmd.Name())
	}
	return flag.Deprecated == ""
}

// keywordFor returns a flag's name in Python, where a reserved word ends in an underscore.
func keywordFor(flag string) string {
	if flag == "from" || flag == "global" {
		return flag + "_"
	}
	return strings.ReplaceAll(flag, "-", "_")
}

var flagAndValue = lazy.Regexp(`--([a-z][a-z0-9-]*)(?: ('[^']*'|[\w.%+-]*[\w%]))?`)

// pythonRemedies allows for what only Python has. A histogram in memory has no name to add an ending to.
var pythonRemedies = strings.NewReplacer(
	"some with WithData", "some by `with_data`",
	"or add :poisson after", "or give a plain array, or add :poisson after",
	"or add :unlabelled after", "or give a plain array, or add :unlabelled after",
)

// withKeywords words a message for Python: "--method toys" becomes `method="toys"`, and "--poi" `poi`, in backquotes.
func withKeywords(message string) string {
	if message = pythonRemedies.Replace(withFlags(message)); !strings.Contains(message, "--") {
		return message
	}
	return flagAndValue().ReplaceAllStringFunc(message, func(match string) string {
		parts := flagAndValue().FindStringSubmatch(match)
		name, value := parts[1], parts[2]
		choices, isFlag := flagChoices()[name]
		_, noNumber := strconv.ParseFloat(value, 64)
		switch {
		case !isFlag:
			return match
		case noNumber == nil:
			return "`" + keywordFor(name) + "=" + value + "`"
		case strings.HasPrefix(value, "'") || slices.Contains(choices, value):
			return "`" + keywordFor(name) + `="` + strings.Trim(value, "'") + "\"`"
		}
		return "`" + keywordFor(name) + "`" + match[len("--"+name):]
	})
}

// flagChoices has an entry for every flag, with any words among which it chooses.
var flagChoices = sync.OnceValue(func() map[string][]string {
	choices := map[string][]string{}
	visitFlags(rootCommand(), func(_ *cobra.Command, flag *pflag.Flag) {
		if words := strings.Split(flag.Value.Type(), "|"); len(words) > 1 {
			choices[flag.Name] = append(choices[flag.Name], words...)
		} else if choices[flag.Name] == nil {
			choices[flag.Name] = []string{}
		}
	})
	return choices
})
