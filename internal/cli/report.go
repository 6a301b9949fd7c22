package cli

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/progress"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/study"
)

// reporter holds the flags of wilks report.
type reporter struct {
	in                gridInput
	options           report.Options
	posterior, global bool
	title             string
	style             plot.Style
	out               output
}

func reportCommand() *cobra.Command {
	var r reporter
	cmd := &cobra.Command{
		Use:   "report [FILE...]",
		Short: "All of it as one HTML page",
		Long: `Report writes one HTML file that works offline: the result in words, the plots, sortable
tables, the notes, and what it takes to reproduce it. For one model it has the test,
the limit, the fit, the ranking and the scan; a measurement has intervals in place of
the limit. For several signal points it has the grid.`,
		Example: `  wilks report workspace.json -o report.html
  wilks report workspace.json --blind 'SR*' -o blinded.html
  wilks report analysis.yaml --global -o grid.html`,
		RunE: r.run,
	}
	r.in.register(cmd)
	r.in.data.register(cmd)
	registerExclusion(cmd, &r.options.Options)
	registerGroups(cmd, &r.options.Groups)
	registerRefitAll(cmd, &r.options.RefitAll)
	cmd.Flags().BoolVar(&r.posterior, "posterior", false, "include the posterior for a flat prior (default: if the model is small)")
	cmd.Flags().BoolVar(&r.global, "global", false, "for a grid, give the global p-value of the largest excess")
	cmd.Flags().StringVar(&r.title, "title", "", "head the page with `TEXT` (default: the file's name)")
	registerStyle(cmd, &r.style)
	r.options.SampleGroup = func(channel string, y infer.Yield) string { return present.SampleGroup(r.style, channel, y) }
	r.out.register(cmd)
	return cmd
}

func (r *reporter) run(cmd *cobra.Command, args []string) error {
	if err := cmp.Or(checkInference(cmd, r.options.Options), asUsage(checkFolderOf(r.out.file))); err != nil {
		return err
	}
	if r.out.file == "" && !r.out.isData(cmd) && isTerminal(cmd.OutOrStdout()) {
		return usageErrorf("name the page with -o, as in -o report.html")
	}
	result, failure := r.compute(cmd, args)
	if result == nil {
		return failure
	}
	defer progress.Begin(cmd.Context(), "writing")()
	r.addProvenance(cmd, &result.Provenance)
	for i, note := range result.Notes {
		result.Notes[i] = withFlags(note)
	}
	page := present.StyledReport(cmp.Or(r.title, r.defaultTitle(args)), result, r.style)
	result.Findings = page.Findings
	if r.out.json {
		return errors.Join(r.out.write(cmd, result, result.Notes, nil), failure)
	}
	printNotes(cmd, result.Notes)
	if call := callOf(cmd); call != nil {
		r.out.handOver(call, result, result.Notes, present.Text{{strings.Join(page.Findings, "\n")}})
	}
	page.LeaveOutFolders()
	html, err := page.HTML(cmd.Context(), r.options.Threads)
	if err == nil {
		err = r.out.writeBytes(cmd, html)
	}
	return errors.Join(err, failure)
}

// compute reports on a grid if the input has several points, and otherwise on its model.
func (r *reporter) compute(cmd *cobra.Command, args []string) (result *report.Result, err error) {
	var grid *model.Grid
	o := r.in.options
	must := r.global || r.in.shapesGrid() || o.Point == "" && (o.Patchset != "" || o.SignalTable != "")
	if must || o.Point == "" {
		grid, err = r.in.loadIfGrid(args, must)
	}
	isGrid := grid != nil && (must || len(grid.Points) > 1)
	switch {
	case err != nil:
		return nil, err
	case isGrid && (len(r.options.Groups) > 0 || r.posterior):
		return nil, usageErrorf("--group and --posterior are for one model; choose a signal point with --point")
	case isGrid:
		options := study.GridOptions{Options: r.options.Options, Axes: r.in.axes, Regions: r.in.regions}
		if r.global {
			options.GlobalToys = globalToys
		}
		defer showProgress(cmd, "grid", &options.Progress)()
		result, err = report.Grid(cmd.Context(), grid, options)
		return result, aboutModel(args, err)
	}
	m, err := r.in.load(args)
	if err != nil {
		return nil, err
	}
	if cmd.Flags().Changed("posterior") {
		r.options.Posterior = &r.posterior
	}
	defer showProgress(cmd, "", &r.options.Progress)()
	if m.HasBlinded() && cmd.Flags().Changed("nuisances") {
		r.options.Expectations, err = r.in.data.forExpectations(m)
	}
	if err == nil {
		result, err = report.Model(cmd.Context(), m, r.options)
	}
	return result, aboutModel(args, err)
}

func (r *reporter) defaultTitle(args []string) string {
	const mostNamed = 3
	if len(args) == 0 {
		return "A search in histograms"
	}
	var names []string
	for _, arg := range args[:min(len(args), mostNamed)] {
		names = append(names, files.Name(filepath.Base(arg)))
	}
	title := strings.Join(names, " + ")
	if len(args) > mostNamed {
		title += fmt.Sprintf(" and %d more", len(args)-mostNamed)
	}
	if point := r.in.options.Point; point != "" {
		title += ", point " + point
	}
	return title
}

// addProvenance leaves out all that could tell of blinded data: the digests of files, and counts typed as a flag.
func (r *reporter) addProvenance(cmd *cobra.Command, p *report.Provenance) {
	blinded := len(r.in.data.blind) > 0
	p.Version, p.Command = version(), "wilks"
	words := commandWords(cmd)
	for i, word := range words {
		switch {
		case blinded && strings.HasPrefix(word, "--data="):
			word = "--data=BLINDED"
		case blinded && i > 0 && words[i-1] == "--data":
			word = "BLINDED"
		}
		p.Command += " " + shellWord(word)
	}
	for _, path := range files.Inputs() {
		input := report.Input{Path: files.Name(path)}
		if !blinded && path != "-" && files.IsRegular(path) {
			input.SHA256 = fileDigest(path)
		}
		p.Inputs = append(p.Inputs, input)
	}
}

// fileDigest returns what sha256sum does, or nothing if the file can no longer be read.
func fileDigest(path string) string {
	file, err := files.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // It was only read.
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// shellWord quotes a word, unless a shell would leave it as it is.
func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%:,./@"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
