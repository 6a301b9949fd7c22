// Package datacard reads the datacards of CMS Combine, with their templates and RooWorkspaces, by the rules
// of Combine's default physics model: one signal strength r that scales every signal process.
//
// Reading has three stages. parse turns the text into a card and applies its edits, without
// touching a file; once findObjects has read what they name in workspaces, newScope defines the parameters
// of all the cards that are read together; build reads a card's templates and states its likelihood as a model.
package datacard

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/model"
)

// These are Combine's names for the signal strength and for the mass.
const poi, massName = "r", "MH"

// A card is a parsed datacard.
type card struct {
	// name is that of its file. joined says that it is read with others, whose lines it may refer to.
	name   string
	joined bool
	// broadcasts are the edits that reach those others too.
	broadcasts []broadcast

	channels []channel
	columns  []column
	// processes holds their names, in the order of their first columns.
	processes []string
	// hasData tells whether there is an observation line.
	hasData bool
	shapes  map[shapeKey]*shapeRule

	nuisances []*nuisance
	// entries counts the cells that their lines fill.
	entries int
	// variables are the extArg and rateParam lines, in the card's order.
	variables []*variable
	constrs   []*constr
	groups    []group
	// flat lists the flatParam lines' names.
	flat   []string
	frozen map[string]bool
	// discrete lists the discrete lines' names.
	discrete []string
	// imported holds the variables that come from workspaces. The edits of param lines rename some, and normNames others.
	imported  []imported
	renamed   map[string]string
	normNames map[*roofit.Node]string

	// imax, jmax and kmax are the counts that the card declares.
	imax, jmax, kmax count
	// The numbers of the lines that errors in the yields are laid to.
	observationLine, rateLine int
	notes                     []string
	// outside describes the histograms that hold much in their underflow or overflow.
	outside []string
}

type channel struct {
	name     string
	observed float64
	// columns are indices into the card's.
	columns []int
	mcStats *mcStats
	// labelled is the first of its histograms that has bin labels.
	labelled *hist.Histogram
	// spectrum has the bins and the data of a channel with pdfs or unbinned data, and is otherwise nil. Its pdfs are of the observable.
	spectrum   *model.Channel
	observable *roofit.Node
}

// A column is one process in one channel.
type column struct {
	channel, process string
	signal           bool
	rate             float64
	// scales are the rateParam lines that multiply it.
	scales []*variable
	// pdf and norm, each of which may be nil, are its shape and its factor from a workspace.
	pdf, norm *roofit.Node
	// isUnit says that its templates are RooHistPdfs, which have no integrals of their own.
	isUnit bool
}

func (c *column) String() string {
	return fmt.Sprintf("process %q in channel %q", c.process, c.channel)
}

// fromTemplate, as a rate or an observation, stands for the integral of the histogram.
const fromTemplate = -1

// A line is the words of one line, without its comment.
type line struct {
	number int
	words  []string
}

// at puts a line's number before an error.
func at(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", number, err)
}

// named puts the card's name before an error.
func (c *card) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.name, err)
}

// A place is a line of one of the cards that are read together.
type place struct {
	file string
	line int
}

// cite names a place in a message about this card.
func (c *card) cite(p place) string {
	if p.file == c.name {
		return fmt.Sprint("line ", p.line)
	}
	return fmt.Sprintf("line %d of %s", p.line, p.file)
}

func note(number int, format string, args ...any) string {
	return fmt.Sprintf("datacard line %d: ", number) + fmt.Sprintf(format, args...)
}

func (c *card) notef(number int, format string, args ...any) {
	c.notes = append(c.notes, note(number, format, args...))
}

// Matches tells whether a text is meant to be a datacard.
func Matches(text []byte) bool {
	for l := range lines(text) {
		switch strings.ToLower(l.words[0]) {
		case "imax", "jmax", "kmax", "shapes", "observation", "process":
			if len(l.words) > 1 && !strings.ContainsAny(l.words[1][:1], ":=") {
				return true
			}
		}
	}
	return false
}

// The largest card: its bytes, its lines other than comments, the words of one, and the cells that are not empty.
const (
	maxSize    = 256 << 20
	maxLines   = 200_000
	maxWords   = 500_000
	maxEntries = 10_000_000
)

func parse(name string, text []byte, joined bool) (*card, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("a datacard may have at most %d MiB", maxSize>>20)
	}
	c := &card{name: name, joined: joined, shapes: map[shapeKey]*shapeRule{}, frozen: map[string]bool{}, renamed: map[string]string{}}
	h := header{card: c}
	read := 0
	for l := range lines(text) {
		var err error
		switch read++; {
		case read > maxLines || len(l.words) > maxWords || c.entries > maxEntries:
			err = fmt.Errorf("the card passes the limit of %d lines, %d words in one, or %d entries of nuisances", maxLines, maxWords, maxEntries)
		case strings.EqualFold(l.words[0], "shapes") && !isStatement(l):
			err = c.readShapes(l)
		case c.rateLine == 0:
			err = h.read(l)
		default:
			err = c.readStatement(l)
		}
		if err != nil {
			return nil, at(l.number, err)
		}
	}
	return c, c.checkComplete()
}

// lines yields the lines that are more than comments and rules. Their words last until the next line.
func lines(text []byte) iter.Seq[line] {
	return func(yield func(line) bool) {
		end := []byte("\n")
		if !bytes.Contains(text, end) {
			end = []byte("\r")
		}
		var l line
		for row := range bytes.SplitSeq(text, end) {
			l.number++
			row, _, _ = bytes.Cut(row, []byte("#"))
			if row = bytes.TrimSpace(row); bytes.HasPrefix(row, []byte("--")) || !bytes.ContainsFunc(row, isAlphanumeric) {
				continue
			}
			l.words = l.words[:0]
			for word := range strings.FieldsSeq(string(row)) {
				if l.words = append(l.words, word); len(l.words) > maxWords {
					break
				}
			}
			if !yield(l) {
				return
			}
		}
	}
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
