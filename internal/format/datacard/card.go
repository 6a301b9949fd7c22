// Package datacard reads the datacards of CMS Combine, with their TH1 templates, by the rules
// of Combine's default physics model: one signal strength r that scales every signal process.
//
// Reading has two stages. parse turns the text into a card and applies its edits, without
// touching a file; build reads the templates and states the likelihood as a model.
package datacard

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/model"
)

// poi is Combine's name for the signal strength.
const poi = "r"

// A card is a parsed datacard.
type card struct {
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
	groups    []group
	// flat lists the flatParam lines' names.
	flat   []string
	frozen map[string]bool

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
}

// A column is one process in one channel.
type column struct {
	channel, process string
	signal           bool
	rate             float64
	// scales are the rateParam lines that multiply it.
	scales []*variable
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

// Read returns the model that a card's text states. Templates are looked for beside path,
// and mass, which may be empty, replaces $MASS. Errors name the file and the line.
func Read(path string, text []byte, mass string) (*model.Model, error) {
	c, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(path), err)
	}
	source := newLibrary(path, mass)
	defer source.close()
	m, err := c.build(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(path), err)
	}
	return m, nil
}

// The largest card: its bytes, its lines other than comments, the words of one, and the cells that are not empty.
const (
	maxSize    = 256 << 20
	maxLines   = 200_000
	maxWords   = 500_000
	maxEntries = 10_000_000
)

func parse(text []byte) (*card, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("a datacard may have at most %d MiB", maxSize>>20)
	}
	c := &card{shapes: map[shapeKey]*shapeRule{}, frozen: map[string]bool{}}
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
