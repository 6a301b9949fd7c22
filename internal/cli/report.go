package cli

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/report"
	"github.com/wilks-hep/wilks/model"
)

// A reporter gathers the results of several commands into one page.
type reporter struct {
	in        gridInput
	flags     inferenceFlags
	groups    map[string][]string
	posterior bool
	global    bool
	out       output

	cmd     *cobra.Command
	options infer.Options
	page    report.Page
	results map[string]any // by command
	failure error
}

func reportCommand() *cobra.Command {
	r := reporter{results: map[string]any{}}
	cmd := &cobra.Command{
		Use:   "report [FILE]",
		Short: "All of it as one HTML page",
		Long: `Report writes one HTML file that works offline: the result in words, the plots, sortable
tables, the notes, and what it takes to reproduce it. For one model it has the test,
the limit, the fit, the ranking and the scan; for several signal points, the grid.`,
		Example: `  wilks report workspace.json -o report.html
  wilks report workspace.json --blind 'SR*' -o blinded.html
  wilks report analysis.yaml --global -o grid.html`,
		RunE: r.run,
	}
	r.in.register(cmd)
	r.in.data.register(cmd)
	r.flags.registerExclusion(cmd)
	registerGroups(cmd, &r.groups)
	cmd.Flags().BoolVar(&r.posterior, "posterior", false, "include the posterior for a flat prior (default: if the model is small)")
	cmd.Flags().BoolVar(&r.global, "global", false, "for a grid, give the global p-value of the largest excess")
	cmd.Flags().StringVar(&r.page.Title, "title", "", "head the page with `TEXT` (default: the file's name)")
	r.out.register(cmd)
	return cmd
}

func (r *reporter) run(cmd *cobra.Command, args []string) (err error) {
	r.cmd = cmd
	if r.options, err = r.flags.checkedExclusion(cmd); err != nil {
		return err
	}
	if err := r.checkDestination(); err != nil {
		return err
	}
	digest, err := r.compute(args)
	if err != nil {
		return err
	}
	r.page.Title = cmp.Or(r.page.Title, r.defaultTitle(args))
	r.page.Provenance = r.provenance(digest, files.Inputs())
	if r.out.json {
		result := struct {
			Findings []string `json:"findings"`
			report.Provenance
			Results map[string]any `json:",embed"`
		}{r.page.Findings, r.page.Provenance, r.results}
		err = r.out.write(cmd, result, r.page.Notes, nil)
		return errors.Join(err, r.failure)
	}
	printNotes(cmd, r.page.Notes)
	page, err := r.page.HTML(cmd.Context(), r.options.Threads)
	if err == nil {
		err = r.out.writeBytes(cmd, page)
	}
	return errors.Join(err, r.failure)
}

func (r *reporter) defaultTitle(args []string) string {
	switch point := r.in.options.Point; {
	case len(args) == 0:
		return "A search in histograms"
	case point != "":
		return files.Name(args[0]) + ", point " + point
	}
	return files.Name(args[0])
}

func (r *reporter) checkDestination() error {
	if r.out.file != "" {
		if err := checkFolderOf(r.out.file); err != nil {
			return usageError{err}
		}
	} else if stdout, ok := r.cmd.OutOrStdout().(*os.File); ok && !r.out.json && term.IsTerminal(int(stdout.Fd())) {
		return usageErrorf("name the page with -o, as in -o report.html")
	}
	return nil
}

// compute fills the page for a grid if the input has several points, and otherwise for its model. It returns their digest.
func (r *reporter) compute(args []string) (digest string, err error) {
	grid, err := r.grid(args)
	if err != nil {
		return "", err
	}
	if grid != nil {
		return gridDigest(grid), aboutModel(args, r.addGrid(grid))
	}
	m, err := r.in.load(args)
	if err != nil {
		return "", err
	}
	return checkpoint.Digest(m), aboutModel(args, r.addModel(m))
}

// grid returns nil if the input is one model.
func (r *reporter) grid(args []string) (*model.Grid, error) {
	o := r.in.options
	if o.Point == "" && (o.Patchset != "" || o.SignalTable != "") || r.in.shapesGrid() || r.global {
		return r.in.loadGrid(args)
	}
	// Only the file can tell, and only a regular one can be read again.
	if o.Point != "" || len(args) == 0 || slices.ContainsFunc(append([]string{args[0]}, o.Patches...), isStream) {
		return nil, nil
	}
	if grid, _ := r.in.loadGrid(args); grid != nil && len(grid.Points) > 1 {
		return grid, nil
	}
	return nil, nil
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err != nil || !info.Mode().IsRegular()
}

func (r *reporter) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.page.Notes, note) {
			r.page.Notes = append(r.page.Notes, note)
		}
	}
}

func (r *reporter) find(format string, args ...any) {
	r.page.Findings = append(r.page.Findings, fmt.Sprintf(format, args...))
}

// listing returns what a command would print.
func listing(describe func(*text)) string {
	t := newText()
	describe(t)
	return strings.Trim(string(t.bytes()), "\n")
}

// provenance leaves out all that could tell of blinded data: the digests of files, and counts typed as a flag.
func (r *reporter) provenance(digest string, paths []string) report.Provenance {
	blinded := len(r.in.data.blind) > 0
	p := report.Provenance{Version: version(), Seed: r.options.Seed, Model: digest, Command: "wilks"}
	words := r.cmd.Context().Value(argumentsKey{}).([]string)
	for i, word := range words {
		switch {
		case blinded && strings.HasPrefix(word, "--data="):
			word = "--data=BLINDED"
		case blinded && i > 0 && words[i-1] == "--data":
			word = "BLINDED"
		}
		p.Command += " " + shellWord(word)
	}
	for _, path := range paths {
		input := report.Input{Path: files.Name(path)}
		if !blinded && !isStream(path) {
			input.SHA256 = fileDigest(path)
		}
		p.Inputs = append(p.Inputs, input)
	}
	return p
}

// fileDigest returns what sha256sum does, or nothing if the file can no longer be read.
func fileDigest(path string) string {
	file, err := os.Open(path)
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
