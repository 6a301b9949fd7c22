package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/export"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// An input is one size of everything that commands read: a folder of files, and the model among them.
type input struct {
	folder string
	model  *model.Model
	values int
}

func (in input) path(name string) string { return filepath.Join(in.folder, name) }

// fill puts the input into a command line.
func (in input) fill(command string) string {
	workspace := in.path("workspace.json")
	return strings.NewReplacer(
		"{}", workspace, "{labelled}", "a="+workspace+" b="+workspace, "{dir}", in.folder,
		"{signal}", "--signal "+in.path("bins.csv:signal_2500"), "{n}", fmt.Sprint(in.values),
	).Replace(command)
}

func generate(folder string) ([]input, error) {
	small, errSmall := write(filepath.Join(folder, "small"), synthetic.Size{Channels: 3, Bins: 6, Backgrounds: 3, Systematics: 25}, 12, 2000)
	large, errLarge := write(filepath.Join(folder, "large"), synthetic.Size{Channels: 16, Bins: 25, Backgrounds: 6, Systematics: 150}, 600, 2_000_000)
	return []input{small, large}, errors.Join(errSmall, errLarge)
}

func write(folder string, size synthetic.Size, points, values int) (input, error) {
	rng := mc.Stream(18, uint64(points))
	in := input{folder, synthetic.Search(rng, size), values}
	workspace, err := export.Model(in.model, export.Pyhf)
	if err != nil {
		return in, err
	}
	column := []byte("x\n")
	for range values {
		column = fmt.Appendf(column, "%.6f\n", dist.Gamma{Shape: 3, Rate: 0.5}.Rand(rng))
	}
	// A falling background in 50 bins, with a bump at each of the signal points.
	table := []byte("low,high,background,data")
	for p := range points {
		table = fmt.Appendf(table, ",signal_%d", 1000+p*3000/points)
	}
	for bin := range 50 {
		low, background := 100*float64(bin), 1e5*math.Exp(-float64(bin)/8)
		table = fmt.Appendf(table, "\n%g,%g,%.6g,%g", low, low+100, background, dist.Poisson{Mean: background}.Rand(rng))
		for p := range points {
			table = fmt.Appendf(table, ",%.6g", 100*math.Exp(-math.Pow((low-float64(1000+p*3000/points))/200, 2)))
		}
	}
	const analysis = `version: 1
channels: [{name: SR, data: "bins.csv:data"}]
backgrounds: [{name: background, histogram: "bins.csv:background", weighted: true}]
signal: {name: signal, histogram: "bins.csv:signal_{mass}", weighted: true}
systematics: [{name: rate, rate: 5%, samples: [background]}]
`
	err = os.MkdirAll(folder, 0o755)
	for name, contents := range map[string][]byte{"workspace.json": workspace.Text, "values.csv": column, "bins.csv": table, "analysis.yaml": []byte(analysis)} {
		err = errors.Join(err, os.WriteFile(in.path(name), contents, 0o644))
	}
	return in, err
}
