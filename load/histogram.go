package load

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/model"
)

// Histogram reads one histogram, given as any of
//
//	12,11                                     numbers, one per bin
//	file.root:dir/name                        a TH1, or a TH2 or TH3 unrolled; dir may be a TList or THStack
//	file.root:tree/branch:bins=20,0,1000      a flat tree or RNTuple, also with :edges=0,100,300, :weight=w and :cut=n>=4
//	file.csv:column                           a table's column
//	file.yoda:/path  file.saf:name  file.yaml:name
//
// The format is told by the contents. Ending with :density multiplies each bin by its width,
// and with :counts takes values as they are; one is required where a file leaves that open.
// Ending with :unlabelled drops the labels of bins, which are then matched by position,
// and with :poisson replaces the stored errors by those of counts.
func Histogram(spec string) (*hist.Histogram, error) {
	var r Reader
	defer r.Close()
	return r.Histogram(spec)
}

// A Reader reads histograms, opening each file once. The zero value is ready.
// One goroutine at a time may use it.
type Reader struct {
	// Dir is the folder that relative paths start from.
	Dir string

	roots root.Cache
	// sources has an entry for each file that was opened; that of a ROOT file in roots is nil.
	sources map[string]*source
	// uses says what some histograms are for, and patterns the same for all that match.
	uses, patterns map[string]table.Use
}

// Close releases the files.
func (r *Reader) Close() {
	r.roots.Close()
	r.sources = nil
}

// Histogram is as the function of that name.
func (r *Reader) Histogram(spec string) (*hist.Histogram, error) { return r.read(spec, false) }

// Sample is Histogram for a signal or a background. It refuses one beside which its file may hold uncertainties that
// would be passed over, as YODA's other event weights are. Ending the spec with :nominal leaves them out.
func (r *Reader) Sample(spec string) (*hist.Histogram, error) { return r.read(spec, true) }

func (r *Reader) read(spec string, isSample bool) (*hist.Histogram, error) {
	if numbers, err := quantity.List(spec); err == nil {
		return &hist.Histogram{Sums: numbers}, nil
	}
	if h, found := files.InMemory[*hist.Histogram](spec); found {
		return new(*h), nil // Callers rename it.
	}
	src, address, err := r.locate(spec)
	if err != nil {
		return nil, err
	}
	name, settings, err := cutSettings(address)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", spec, err)
	}
	s, err := src.read(name, settings)
	if err != nil {
		return nil, err
	}
	h, err := settings.contents(s)
	if err == nil && isSample && !settings.nominal {
		err = src.checkRelatives(name, s)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %q: %w", src.name, s.Name, err)
	}
	if settings.poisson {
		h.Variances, h.Systematics = h.Sums, nil
		h.Underflow.Variance, h.Overflow.Variance = h.Underflow.Sum, h.Overflow.Sum
	}
	return h, nil
}

// Covariance reads a background's covariance between bins: a square table of numbers, a table
// with a row per pair of bins as HEPData has them, or a TH2. thirdMoments is a histogram, or empty.
func (r *Reader) Covariance(matrix, thirdMoments string) (*model.Covariance, error) {
	c, err := r.matrix(matrix)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.Labels, isBinName) {
		c.Labels = nil
	}
	if thirdMoments == "" {
		return c, nil
	}
	moments, err := r.Histogram(thirdMoments)
	if err == nil {
		moments, err = moments.InOrderOf(&hist.Histogram{Name: "covariance", Labels: c.Labels, Sums: make([]float64, len(c.Matrix))})
	}
	if err != nil {
		return nil, err
	}
	c.ThirdMoments = moments.Sums
	return c, nil
}

func (r *Reader) matrix(spec string) (*model.Covariance, error) {
	if c, found := files.InMemory[*model.Covariance](spec); found {
		return new(*c), nil
	}
	src, name, err := r.locate(spec)
	if err != nil {
		return nil, err
	}
	name, unlabelled := strings.CutSuffix(":"+name, ":unlabelled")
	c := new(model.Covariance)
	c.Matrix, c.Labels, err = src.matrix(strings.TrimPrefix(name, ":"))
	if unlabelled {
		c.Labels = nil
	}
	return c, err
}

// isBinName tells a label such as "SR1" from one that only counts or measures, such as "2.5" or "bin 3".
func isBinName(label string) bool {
	return strings.ContainsFunc(strings.TrimPrefix(strings.ToLower(label), "bin"), unicode.IsLetter)
}

// locate opens the file that a spec begins with, and returns what follows its colon.
func (r *Reader) locate(spec string) (src *source, address string, err error) {
	path, address, err := cutPath(spec, func(path string) bool {
		_, known := r.sources[r.resolve(path)]
		return known || isFile(r.resolve(path))
	})
	if err == nil {
		src, err = r.open(r.resolve(path))
	}
	return src, address, err
}

// cutPath splits a spec after its shortest prefix that is a file, as both parts may hold colons.
// If none is, it splits at the first colon, and opening the path says what is wrong.
func cutPath(spec string, exists func(path string) bool) (path, rest string, err error) {
	for end := 1; end <= len(spec); end++ {
		if path = spec[:end]; (end == len(spec) || spec[end] == ':') && (path == "-" || exists(path)) {
			return path, spec[min(end+1, len(spec)):], nil
		}
	}
	path, rest, named := strings.Cut(spec, ":")
	switch _, err := quantity.List(spec); {
	case !named && (spec == "" || strings.Contains(spec, ",") || strings.ContainsAny(spec[:1], "0123456789+-")):
		return "", "", fmt.Errorf("%q is neither a file nor a list of numbers such as 12,11.5: %w", spec, err)
	case path == "":
		return "", "", fmt.Errorf("%q belongs to no file; give it as FILE:NAME, or as numbers", rest)
	}
	return path, rest, nil
}

func (r *Reader) resolve(path string) string {
	if path == "-" || path == "" || filepath.IsAbs(path) || r.Dir == "" || r.Dir == "." {
		return path
	}
	return r.Dir + string(filepath.Separator) + path // Not cleaned: ".." may follow a linked folder.
}

func isFile(path string) bool {
	mode, exists := files.Stat(path)
	return exists && !mode.IsDir()
}

// settings are what may follow a histogram's name, each after a colon.
type settings struct {
	counts, unlabelled, poisson, nominal bool
	// per is the width that a density is given per, or 0.
	per     float64
	filling root.Filling
}

// splitAddress splits at each colon that is not a formula's own, as those of TMath::Abs(x) and a?b:c are.
func splitAddress(address string) (parts []string) {
	start, choices := 0, 0
	for i, letter := range address {
		inFormula := start > 0 && (strings.HasPrefix(address[start:], "cut=") || strings.HasPrefix(address[start:], "weight="))
		switch {
		case letter == '?' && inFormula:
			choices++
		case letter != ':', inFormula && (address[i-1] == ':' || strings.HasPrefix(address[i:], "::")):
		case choices > 0:
			choices--
		default:
			parts, start = append(parts, address[start:i]), i+1
		}
	}
	return append(parts, address[start:])
}

func cutSettings(address string) (name string, s settings, err error) {
	parts := splitAddress(address)
	switches := map[string]*bool{"counts": &s.counts, "unlabelled": &s.unlabelled, "poisson": &s.poisson, "nominal": &s.nominal}
	for ; len(parts) > 1 && err == nil; parts = parts[:len(parts)-1] {
		switch key, value, hasValue := strings.Cut(parts[len(parts)-1], "="); {
		case switches[key] != nil && !hasValue:
			*switches[key] = true
		case key == "density" && !hasValue:
			s.per = 1
		case key == "density":
			if s.per, err = quantity.Float(value); err != nil || !(s.per > 0) || math.IsInf(s.per, 0) {
				err = errors.New("write density=WIDTH with a width above zero")
			}
		case (key == "weight" || key == "cut") && strings.TrimSpace(value) == "":
			err = fmt.Errorf("write %s= and then a branch or a formula", key)
		case key == "weight":
			s.filling.Weights = append(s.filling.Weights, value)
		case key == "cut":
			s.filling.Cuts = append(s.filling.Cuts, value)
		case (key == "edges" || key == "bins") && s.filling.Edges != nil:
			err = errors.New("give bins or edges once")
		case key == "edges":
			s.filling.Edges, err = quantity.List(value)
		case key == "bins":
			s.filling.Edges, err = uniformEdges(value)
		default:
			return strings.Join(parts, ":"), s, nil
		}
	}
	return parts[0], s, err
}

func uniformEdges(text string) ([]float64, error) {
	values, err := quantity.List(text)
	if err != nil || len(values) != 3 || values[0] != math.Round(values[0]) || values[0] < 1 || values[0] > model.MaxBins {
		return nil, fmt.Errorf("write bins=NUMBER,LOW,HIGH with 1 to %d bins", model.MaxBins)
	}
	return hist.Uniform(int(values[0]), values[1], values[2]), nil
}

// contents turns stored values into the contents of bins.
func (s settings) contents(stored *series.Series) (*hist.Histogram, error) {
	if s.unlabelled {
		stored.Labels = nil
	}
	switch {
	case s.counts && s.per > 0:
		return nil, errors.New("give :counts or :density, not both")
	case s.per > 0:
		return stored.Integrate(s.per)
	case s.counts || stored.Meaning == series.Counts:
		return &stored.Histogram, nil
	case stored.Meaning == series.Density:
		return stored.Integrate(1)
	case stored.Meaning == series.Scaled:
		return nil, errors.New("its name says that its values are multiplied by a factor; divide them by it in a copy of the file, " +
			"or after its name add :counts (:density if they are per unit of width) to keep the factor")
	}
	return nil, errors.New("its values may be divided by the bin width, and the file does not settle it; " +
		"after its name add :counts to take them as they are, or :density (:density=50 for events per 50) to multiply by the width")
}

// BackgroundError reads the error on a region's total background into its options: a percentage
// such as "20%", or a histogram with the bins of the background, whose contents are the errors.
func (r *Reader) BackgroundError(spec string, backgrounds []*hist.Histogram, options *model.RegionOptions) error {
	background, err := hist.Sum("background", backgrounds...)
	if err != nil {
		return err
	}
	if strings.HasSuffix(spec, "%") {
		fraction, err := quantity.Percent(spec)
		if options.RelativeBackgroundError = fraction; err == nil && fraction == 0 {
			options.BackgroundError = make([]float64, len(background.Sums))
		}
		return err
	}
	h, err := r.Histogram(spec)
	if err != nil {
		return err
	}
	h.Name = "background error"
	if h, err = h.InOrderOf(background); err != nil {
		return err
	}
	errs, last := slices.Clone(h.Sums), len(h.Sums)-1
	if options.Binning.Underflow {
		errs[0] = math.Copysign(math.Hypot(errs[0], h.Underflow.Sum), errs[0])
	}
	if options.Binning.Overflow {
		errs[last] = math.Copysign(math.Hypot(errs[last], h.Overflow.Sum), errs[last])
	}
	options.BackgroundError = errs
	return h.SameBins(background)
}
