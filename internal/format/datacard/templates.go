package datacard

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/model"
)

// dataName is the process whose histogram holds the observed counts.
const dataName = "data_obs"

type shapeKey struct{ process, channel string }

// A shapeRule is a shapes line: the patterns of a file and of the histograms in it.
type shapeRule struct {
	line                  int
	file, nominal, varied string
}

// isFake reports whether the rule stands for one bin and no histogram.
func (r *shapeRule) isFake() bool { return r.nominal == "" }

func (c *card) readShapes(l line) error {
	if len(l.words) < 4 || len(l.words) == 4 && !strings.EqualFold(l.words[3], "FAKE") {
		return errors.New("write shapes PROCESS CHANNEL FILE HISTOGRAM [VARIATION], or shapes PROCESS CHANNEL FAKE")
	}
	key := shapeKey{l.words[1], l.words[2]}
	if earlier := c.shapes[key]; earlier != nil {
		return fmt.Errorf("line %d gives the shapes of process %q in channel %q already; remove one", earlier.line, key.process, key.channel)
	}
	var patterns [3]string
	copy(patterns[:], l.words[3:])
	c.shapes[key] = &shapeRule{l.number, patterns[0], patterns[1], patterns[2]}
	return nil
}

// shapeRule returns the line that applies. One that names the channel beats one that names the process.
func (c *card) shapeRule(process, channel string) (*shapeRule, error) {
	if len(c.shapes) == 0 {
		return &shapeRule{}, nil
	}
	for _, key := range [...]shapeKey{{process, channel}, {"*", channel}, {process, "*"}, {"*", "*"}} {
		if rule := c.shapes[key]; rule != nil {
			return rule, nil
		}
	}
	return nil, at(c.rateLine, fmt.Errorf("no shapes line covers %q in channel %q; add one, or \"shapes * %s FAKE\" for a counting channel", process, channel, channel))
}

// A library reads the histograms of one card at one mass. It is safe for concurrent use.
type library struct {
	*Reader
	folder, mass string

	mutex sync.Mutex
	files map[string]*shapeFile
	// bins holds the number in each channel that has been read, and allBins their sum.
	bins    map[string]int
	allBins int
}

func (r *Reader) newLibrary(cardPath, mass string) *library {
	return &library{Reader: r, folder: filepath.Dir(cardPath), mass: mass, files: map[string]*shapeFile{}, bins: map[string]int{}}
}

func (l *library) close() {
	for _, f := range l.files {
		if !f.kept {
			f.Close()
		}
	}
	clear(l.files)
}

// paths returns where to look for a file: as in Combine, in the working directory and then beside the card, unless Beside is set.
func (l *library) paths(name string) []string {
	switch beside := filepath.Join(l.folder, name); {
	case filepath.IsAbs(name):
		return []string{name}
	case l.Beside:
		return []string{beside, filepath.Clean(name)}
	default:
		return []string{filepath.Clean(name), beside}
	}
}

func (l *library) open(name string) (*shapeFile, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if f := l.files[name]; f != nil {
		return f, nil
	}
	if kind, _, _ := strings.Cut(filepath.Ext(name), ":"); slices.Contains([]string{".csv", ".json", ".html", ".pkl", ".xlsx", ".h5", ".parquet"}, kind) {
		return nil, fmt.Errorf("%q holds templates as a data frame, which is not supported; write them to a ROOT file as TH1", name)
	}
	for _, path := range append(l.paths(name), l.paths(os.ExpandEnv(name))...) { // ROOT expands $CMSSW_BASE and the like.
		if files.IsRegular(path) {
			f, err := l.file(path)
			if err == nil {
				l.files[name] = f
			}
			return f, err
		}
	}
	return nil, fmt.Errorf("there is no file %q in the working directory or beside the card", name)
}

// count refuses a card with too many bins before all its histograms are in memory.
func (l *library) count(channel string, bins int) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.bins[channel] == 0 {
		l.bins[channel], l.allBins = bins, l.allBins+bins
	}
	return model.CheckSize(l.allBins, 0)
}

// A templateSet finds the histograms of one process in one channel.
type templateSet struct {
	*library
	rule *shapeRule
	shapeKey
}

func (t templateSet) expand(pattern, systematic string) (string, error) {
	if t.mass == "" && strings.Contains(pattern, "$MASS") {
		return "", fmt.Errorf("%q uses $MASS; give its value with the option Mass", pattern)
	}
	for _, pair := range [...][2]string{{"$PROCESS", t.process}, {"$CHANNEL", t.channel}, {"$SYSTEMATIC", systematic}, {"$MASS", t.mass}} {
		pattern = strings.ReplaceAll(pattern, pair[0], pair[1])
	}
	return pattern, nil
}

// locate returns the place of the nominal histogram, or of a variation such as "jesUp".
func (t templateSet) locate(systematic string) (f *shapeFile, name string, err error) {
	pattern := t.rule.nominal
	if systematic != "" {
		pattern = t.rule.varied
	}
	file, err := t.expand(t.rule.file, systematic)
	if err == nil {
		name, err = t.expand(pattern, systematic)
	}
	if err == nil {
		f, err = t.open(file)
	}
	if err != nil || f.Class(name) != "" {
		return f, name, err
	}
	if container, _, ok := strings.Cut(name, ":"); ok && f.Class(container) != "" && !f.isInWorkspace(name) {
		return nil, "", fmt.Errorf("%q is part of a %q, which is not supported; put a RooDataSet or a RooDataHist into a RooWorkspace", name, f.Class(container))
	}
	if strings.Contains(name, "$") {
		return nil, "", fmt.Errorf("%q has a keyword other than $CHANNEL, $PROCESS, $SYSTEMATIC and $MASS, which is not supported; write its value", name)
	}
	return f, name, nil
}

// has reports whether a variation's histogram exists.
func (t templateSet) has(systematic string) (bool, error) {
	if t.rule.varied == "" {
		return false, nil
	}
	f, name, err := t.locate(systematic)
	if err != nil || !f.isInWorkspace(name) {
		return err == nil && f.Class(name) != "", err
	}
	w, object, err := f.workspace(name)
	return err == nil && w.Has(object), err
}

// read returns a histogram, without its variances unless they are wanted: real files have NaN among those that Combine never uses.
// Data keep those that show them to be weighted.
func (t templateSet) read(systematic string, variances bool) (*hist.Histogram, error) {
	if systematic != "" && t.rule.varied == "" {
		return nil, fmt.Errorf("the shapes line %d has no pattern for variations; add one, such as $PROCESS_$SYSTEMATIC", t.rule.line)
	}
	f, name, err := t.locate(systematic)
	if err = cmp.Or(err, t.count(t.channel, 0)); err != nil {
		return nil, err
	}
	stored, err := f.stored(name)
	if err != nil {
		return nil, err
	}
	h := &stored.Histogram
	if t.process != dataName { // Combine fits all bins of the data.
		if err := checkZoom(&stored); err != nil {
			return nil, err
		}
	}
	if !variances && (t.process != dataName || !h.ExceedsPoisson() || h.Validate() != nil) {
		h.Variances = nil
	}
	return h, cmp.Or(h.Validate(), t.count(t.channel, len(h.Sums)))
}

// checkZoom refuses a template whose saved axis range changes its integral. Combine takes the rate
// and the size of a variation from within the range, but the shape from all bins.
func checkZoom(h *root.Stored) error {
	if h.Zoom == nil {
		return nil
	}
	cells := slices.Concat([]float64{h.Underflow.Sum}, h.Sums, []float64{h.Overflow.Sum})
	within, all := 0.0, h.Total().Sum
	for bin, sum := range cells {
		if bin >= h.Zoom.First && bin <= h.Zoom.Last {
			within += sum
		}
	}
	const rounding = 1e-6 // Templates pass through single precision.
	if math.Abs(within-all) <= rounding*math.Abs(all) {
		return nil
	}
	return fmt.Errorf("the histogram %q was saved with an axis range, bins %d to %d, over which Combine sums it to %g, while all its bins hold %g; "+
		"call GetXaxis()->SetRange() before writing it, or remove the bins that are not meant", h.Name, h.Zoom.First, h.Zoom.Last, within, all)
}
