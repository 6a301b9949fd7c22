// Command eft writes a seeded model of an effective field theory to a folder, as eft.yaml and templates.csv.
// peer.py scans the same files with iminuit.
//
//	go run ./internal/cmd/timing/eft [FLAGS] FOLDER
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

func main() {
	var e synthetic.EFT
	flag.IntVar(&e.Coefficients, "coefficients", 20, "the number of coefficients")
	flag.IntVar(&e.Bins, "bins", 100, "the number of bins")
	flag.IntVar(&e.Systematics, "systematics", 5, "the number of systematics")
	flag.Float64Var(&e.Events, "events", 1000, "the Standard Model's yield in the first bin")
	flag.Float64Var(&e.Interference, "interference", 0.7, "from 0, for a purely quadratic model, to 1")
	seed := flag.Uint64("seed", 1, "the seed of the templates and the data")
	flag.Parse()
	if flag.NArg() != 1 || e.Coefficients < 1 || e.Bins < 1 {
		log.Fatal("give a folder to write to, and at least one coefficient and one bin")
	}
	m, folder := e.Model(stream.New(*seed)), flag.Arg(0)
	analysis, templates := describe(m)
	err := errors.Join(
		os.MkdirAll(folder, 0o755),
		os.WriteFile(filepath.Join(folder, "eft.yaml"), analysis, 0o644),
		os.WriteFile(filepath.Join(folder, "templates.csv"), templates, 0o644))
	if err != nil {
		log.Fatal(err)
	}
}

// describe returns the analysis file of a synthetic.EFT, and the table that it refers to.
func describe(m *model.Model) (analysis, templates []byte) {
	channel := m.Channels[0]
	header, rows := "low,high", make([]string, channel.Bins())
	column := func(name string, values []float64) string {
		header += "," + name
		for bin, value := range values {
			rows[bin] += fmt.Sprintf(",%.9g", value)
		}
		return `"templates.csv:` + name + `"`
	}
	analysis = []byte("version: 1\nparameters:\n")
	for _, name := range m.POIs() {
		analysis = fmt.Appendf(analysis, "  - {name: %s, start: 0}\n", name)
	}
	analysis = fmt.Appendf(analysis, "poi: [%s]\nchannels:\n  - {name: %s, data: %s}\nbackgrounds:\n",
		strings.Join(m.POIs(), ", "), channel.Name, column("data", channel.Data))
	var names []string
	for i, s := range channel.Samples {
		scale := ""
		for _, f := range s.Formulas {
			scale = ", scale: " + strings.NewReplacer("x0", f.Parameters[0], "x1", f.Parameters[len(f.Parameters)-1]).Replace(f.Expression)
		}
		if scale != "" && channel.Samples[i-1].Formulas == nil {
			analysis = append(analysis, "signal:\n"...)
		}
		analysis = fmt.Appendf(analysis, "  - {name: %s%s, weighted: true, histogram: %s}\n", s.Name, scale, column(s.Name, s.Yields))
		names = append(names, s.Name)
	}
	for _, r := range channel.Samples[1].Rates {
		analysis = fmt.Appendf(analysis, "systematics:\n  - {name: %s, rate: %.3g%%, samples: [%s]}\n", r.Parameter, 100*(r.Up-1), strings.Join(names[1:], ", "))
	}
	for _, s := range channel.Samples[0].Shapes {
		analysis = fmt.Appendf(analysis, "  - {name: %s, shape: {up: %s}, samples: [%s]}\n", s.Parameter, column(s.Parameter, s.Up), names[0])
	}
	templates = []byte(header + "\n")
	for bin, row := range rows {
		templates = fmt.Appendf(templates, "%d,%d%s\n", bin, bin+1, row)
	}
	return analysis, templates
}
