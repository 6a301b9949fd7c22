package datacard

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A header gathers the lines down to the rate line.
type header struct {
	*card
	// bins is the last bin line, and observedBins the one above the observation line.
	bins, observedBins []string
	observations       []float64
	// firstProcesses is the first of the two process lines.
	firstProcesses []string
}

// A count is what imax, jmax or kmax declares. The zero value, as for "*", declares nothing.
type count struct{ line, value int }

func (h *header) read(l line) (err error) {
	switch rest := l.words[1:]; strings.ToLower(l.words[0]) {
	case "imax":
		h.imax, err = readCount(l)
	case "jmax":
		h.jmax, err = readCount(l)
	case "kmax":
		h.kmax, err = readCount(l)
	case "bin":
		h.bins = slices.Clone(rest)
	case "observation":
		err = h.readObservations(l)
	case "process":
		err = h.readProcesses(rest)
	case "rate":
		err = h.readRates(l)
	default:
		err = checkTitle(l)
	}
	return err
}

// checkTitle lets free text stand in the header, as Combine does, unless it looks meant to count.
func checkTitle(l line) error {
	switch {
	case isStatement(l) && (slices.ContainsFunc(l.words[2:], isEntry) || l.words[0] == "nuisance" || keyword(l.words[1]) == "rateParam" || l.words[1] == "constr"):
		return fmt.Errorf("this %s line stands above the rate line, where Combine ignores it; move it below, or check that there is a rate line", l.words[1])
	case len(l.words) > 1 && strings.HasPrefix(strings.ToLower(l.words[0]), "obs") && isNumber(l.words[1]):
		return fmt.Errorf("%.40q is no keyword; write \"observation\"", l.words[0])
	}
	return nil
}

func readCount(l line) (count, error) {
	if len(l.words) > 1 {
		if l.words[1] == "*" {
			return count{}, nil
		}
		if n, err := strconv.Atoi(l.words[1]); err == nil {
			return count{l.number, n}, nil
		}
	}
	return count{}, fmt.Errorf("%s needs a whole number or *", l.words[0])
}

func (n count) check(keyword string, found int, what string) error {
	if n.line == 0 || n.value == found {
		return nil
	}
	return at(n.line, fmt.Errorf("%s is %d, but the number of %s is %d; check that the card is whole, then correct it or write *", keyword, n.value, what, found))
}

func (h *header) readObservations(l line) (err error) {
	if h.hasData || h.firstProcesses != nil && h.columns == nil {
		return errors.New("a card has one observation line, above the process lines")
	}
	if h.observations, err = numbers(l.words[1:]); err != nil {
		return err
	}
	if i := slices.IndexFunc(h.observations, func(n float64) bool { return n < 0 && n != fromTemplate }); i >= 0 {
		return fmt.Errorf("the observation %g is negative; give a count, or -1 to take it from the histogram", h.observations[i])
	}
	h.hasData, h.observationLine = true, l.number
	if h.columns == nil {
		h.observedBins, h.bins = h.bins, nil
	}
	return nil
}

func (h *header) readProcesses(words []string) error {
	switch {
	case h.columns != nil:
		return errors.New("this is a third process line; give one of names and one of numbers")
	case len(words) == 0 || len(words) != len(h.bins):
		return fmt.Errorf("it has %d processes for the %d columns of the bin line above; give both lines one entry per process and channel", len(words), len(h.bins))
	case h.firstProcesses == nil:
		h.firstProcesses = slices.Clone(words)
		return nil
	case len(words) != len(h.firstProcesses):
		return errors.New("the two process lines differ in length")
	}
	names, indices := h.firstProcesses, words
	if slices.ContainsFunc(indices, isName) {
		names, indices = indices, names
	}
	if slices.ContainsFunc(indices, isName) {
		return errors.New("one of the two process lines must hold whole numbers: 0 or less for a signal, 1 or more for a background")
	}
	return h.addColumns(names, indices)
}

func isName(word string) bool {
	_, err := strconv.Atoi(word)
	return err != nil
}

func (h *header) addColumns(names, indices []string) error {
	signal, seen := map[string]bool{}, map[[2]string]bool{}
	for i, name := range names {
		index, _ := strconv.Atoi(indices[i])
		c := column{channel: h.bins[i], process: name, signal: index <= 0}
		if earlier, ok := signal[name]; !ok {
			h.processes = append(h.processes, name)
		} else if earlier != c.signal {
			return fmt.Errorf("process %q is a signal in one channel and a background in another; rename one", name)
		}
		if seen[[2]string{c.channel, name}] {
			return fmt.Errorf("%v has two columns; rename or remove one", &c)
		}
		signal[name], seen[[2]string{c.channel, name}] = c.signal, true
		h.columns = append(h.columns, c)
	}
	return nil
}

func (h *header) readRates(l line) error {
	if h.columns == nil {
		return errors.New("the rate line needs a bin line and two process lines above it")
	}
	rates, err := numbers(l.words[1:])
	if err != nil {
		return err
	}
	if len(rates) != len(h.columns) {
		return fmt.Errorf("it has %d rates for %d columns; give one per column", len(rates), len(h.columns))
	}
	for i, rate := range rates {
		h.columns[i].rate = rate
	}
	h.rateLine = l.number
	return h.addChannels()
}

// addChannels takes the channels in the order of the observations, or else of the columns.
func (h *header) addChannels() error {
	index := map[string]int{}
	for _, name := range h.observedBins {
		if _, twice := index[name]; twice {
			return fmt.Errorf("channel %q has two observations on line %d; remove one", name, h.observationLine)
		}
		index[name], h.channels = len(h.channels), append(h.channels, channel{name: name})
	}
	for i, c := range h.columns {
		k, known := index[c.channel]
		if !known && h.observedBins != nil {
			return fmt.Errorf("channel %q has a rate but no observation; %s", c.channel, suggest.Phrase(c.channel, h.observedBins))
		} else if !known {
			k = len(h.channels)
			index[c.channel], h.channels = k, append(h.channels, channel{name: c.channel})
		}
		h.channels[k].columns = append(h.channels[k].columns, i)
	}
	if h.hasData && len(h.observations) != len(h.channels) {
		return fmt.Errorf("line %d has %d observations for %d channels; give one per channel", h.observationLine, len(h.observations), len(h.channels))
	}
	for i, n := range h.observations {
		h.channels[i].observed = n
	}
	return nil
}

// checkComplete compares the card with the counts that it declares.
func (c *card) checkComplete() error {
	if c.rateLine == 0 {
		return errors.New("there is no rate line; check that the card is whole")
	}
	if err := c.imax.check("imax", len(c.channels), "channels"); err != nil {
		return err
	}
	if err := c.jmax.check("jmax", len(c.processes)-1, "processes less one"); err != nil {
		return err
	}
	if c.kmax.value == len(c.nuisances) { // combineCards.py counts no constr line, and text2workspace.py counts each.
		return nil
	}
	return c.kmax.check("kmax", len(c.nuisances)+len(c.constrs), "nuisances")
}
