// Package analysis parses the analysis file, a YAML description of a search in terms of
// histograms and densities, and writes a first draft of one. It opens no histogram itself, but asks its Inputs.
package analysis

import (
	"bytes"

	"github.com/wilks-hep/wilks/internal/yamldoc"
	"github.com/wilks-hep/wilks/model"
)

// Version is that of the format. It changes when a key goes or changes its meaning.
const Version = 1

// A File is a parsed analysis file, in which every name of a channel or sample is known to exist.
type File struct {
	// Luminosity is in inverse picobarns, or 0 where it is not stated.
	Luminosity  float64
	Channels    []Channel
	Backgrounds []Sample
	// Signals is empty in a background-only file.
	Signals     []Signal
	Systematics []Systematic
	// Parameters holds those that the file declares, and any others that a scale or POIs names.
	Parameters []model.Parameter
	// Coordinates names those of them that stand for the coordinates of the signals' points.
	Coordinates []string
	// POIs names the parameters of interest. Empty means mu.
	POIs []string
	// Overlapping names the channels that share events with one another.
	Overlapping []string
	// Validation names those that are predicted but not fitted.
	Validation []string
}

// A Line is a place in the file.
type Line = yamldoc.Line

// A Source is one or more histograms to add, each as load.Histogram takes it, with placeholders.
type Source struct {
	Line
	Specs []string
}

// Sources holds a sample's Source in each channel where it has one.
type Sources map[string]Source

// A Channel is a region. Each Source is optional.
type Channel struct {
	Line
	Name                                            string
	Data, BackgroundError, Covariance, ThirdMoments Source
	Options                                         model.RegionOptions
	// Unbinned says that the Data are events. Edges, unless they are nil, are the channel's own bins.
	Unbinned   bool
	Edges      []float64
	Observable string
}

// A Sample is a process and how to normalise it.
type Sample struct {
	Line
	Name       string
	Histograms Sources
	// Weighted says that the histograms hold expected events. If not, each weight is multiplied
	// by CrossSection (in picobarns) times the luminosity over Generated. KFactor applies in both cases.
	Weighted              bool
	CrossSection, KFactor float64
	Generated             Generated
	Free                  []string
	// Scale multiplies the sample, a signal in place of mu. It is nil if there is none.
	Scale *model.Formula

	// Densities takes the place of Histograms. At most one of the three that follow gives their events, by channel.
	Densities            map[string]*model.Density
	Yields, Efficiencies map[string]*Amount
	YieldTables          Sources
	// FreeByChannel gives each channel a factor of its own, whose name begins with the one in Free.
	FreeByChannel bool
}

// isIn reports whether the sample has a histogram or a density in a channel.
func (s Sample) isIn(channel string) bool {
	_, present := s.Histograms[channel]
	return present || s.Densities[channel] != nil
}

// An Amount is a number, or a formula of a point's coordinates.
type Amount struct {
	Line
	Formula model.Formula
}

// Generated is the sum of weights before any cut: a number, or a bin of a cutflow, counted from 1.
type Generated struct {
	Sum     float64
	Cutflow Source
	Bin     int
}

// A Signal is a Sample with one or more points.
type Signal struct {
	Sample
	// CrossSections is the path of a table, if there is one.
	CrossSections Source
	// TheoryUp and TheoryDown are the relative uncertainties of points that have none of their own.
	TheoryUp, TheoryDown float64
	// Labels names the coordinates. Points is nil if they are to be found from the Histograms' placeholders.
	Labels []string
	Points []Point
	// Units has that of each label which states one.
	Units map[string]string
}

// A Point is a signal hypothesis.
type Point struct {
	// Sample is the signal's, with the point's own settings. Its Name is the point's, or empty.
	Sample
	// Coordinates holds the text for each label's placeholder.
	Coordinates []string
}

// A Systematic moves some samples in some channels by a rate, a shape or both.
type Systematic struct {
	Line
	Name              string
	Samples, Channels []string
	// Rate is nil if there is none, and so may Up and Down be.
	Rate     *model.Rate
	Up, Down Sources
}

// Detect reports whether a line of text begins with one of the file's main keys.
func Detect(text []byte) bool {
	for line := range bytes.Lines(text) {
		for _, key := range []string{"version:", "channels:", "backgrounds:"} {
			if bytes.HasPrefix(line, []byte(key)) {
				return true
			}
		}
	}
	return false
}
