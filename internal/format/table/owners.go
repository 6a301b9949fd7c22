package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/quantity"
)

// An errorColumn holds an error of a column of values.
type errorColumn struct {
	column int
	sense  sense
	// name is what its heading says of the source, such as "jes". It may be empty.
	name string
	// owners are the columns that its heading names or, if it names none, the one that it follows.
	owners []int
	// placed is true in that second case.
	placed bool
}

// Errors tells which columns of a table hold the errors of which.
type Errors struct {
	// NeedUnits refuses an error that is neither relative nor in a unit of cross section.
	NeedUnits bool

	table *Table
	// values are the columns that are no errors, and samples says which of them are "signal", "background" or "data".
	values  []int
	samples map[int]string
	// named and abbreviated find the values by their whole names, and by shorter ones.
	named, abbreviated map[string][]int
	of                 map[int][]errorColumn
	isError            map[int]bool
	// unclear lists the errors that may belong to others than their owners.
	unclear []errorColumn
}

// Errors looks among some columns for the errors of others. Only the name of a cross section may be abbreviated.
// A value of -1 stands for a cross section that the table lacks.
func (t *Table) Errors(values, among []int) *Errors {
	return t.findErrors(values, among, func(column int) bool { return quantity.Picobarns(t.Unit(column)) > 0 })
}

// histogramErrors tells the values from the errors by the headings alone.
func (t *Table) histogramErrors() *Errors {
	var values, among []int
	for column, name := range t.names {
		if column == t.low || column == t.high || isLabel(name) || IsRemark(name) {
			continue
		}
		among = append(among, column)
		if !senseOf(t.words(column)).has(surelyError) && t.isNumeric(column) && (t.written == nil || t.written[column] != "") {
			values = append(values, column)
		}
	}
	return t.findErrors(values, among, nil)
}

// ErrorsAmong finds the errors among columns that another format holds side by side, by whether their heading IsError.
// Their numbers have decimal points.
func ErrorsAmong(headings []string, columns [][]string) (*Errors, error) {
	t := &Table{Header: Header{source: "the table", marks: marks{point: true}, written: headings}, columns: columns}
	if err := t.setNames(len(columns), nil); err != nil {
		return nil, err
	}
	byRole := map[bool][]int{}
	for i, heading := range headings {
		byRole[IsError(heading)] = append(byRole[IsError(heading)], i)
	}
	return t.findErrors(byRole[false], byRole[true], nil), nil
}

// words returns those of a column's heading, which the caller must not change.
func (t *Table) words(column int) []string {
	if t.headings == nil {
		t.headings = make([][]string, len(t.names))
	}
	if t.headings[column] == nil {
		t.headings[column] = wordsOf(t.names[column], func(word string) bool { return t.index[word] != nil })
	}
	return t.headings[column]
}

// findErrors lets the name of every value be abbreviated, unless mayAbbreviate says which.
func (t *Table) findErrors(values, among []int, mayAbbreviate func(column int) bool) *Errors {
	e := &Errors{table: t, values: slices.Sorted(slices.Values(values)), samples: map[int]string{}, of: map[int][]errorColumn{},
		named: map[string][]int{}, abbreviated: map[string][]int{}, isError: map[int]bool{}}
	among = slices.DeleteFunc(slices.Clone(among), func(column int) bool { return !senseOf(t.words(column)).has(hintOfError) })
	for _, column := range values {
		if column < 0 || len(among) == 0 {
			continue
		}
		key := strings.Join(t.words(column), "")
		e.named[key] = append(e.named[key], column)
		if mayAbbreviate == nil || mayAbbreviate(column) {
			e.abbreviate(column)
		}
	}
	e.assign(among)
	return e
}

// abbreviate lets the start of a column's name, or any word of it, stand for it. It notes what sample the name tells of.
func (e *Errors) abbreviate(column int) {
	const longest = 12
	words := e.table.words(column)
	if s := senseOf(words); len(words) > 1 && s.has(up|down|perhapsError) && !s.has(ends) {
		return // It may itself be an error.
	}
	short := []string{bare(e.table.names[column])}
	key := strings.Join(words, "")
	for n := 1; n < min(len(key), longest); n++ {
		short = append(short, key[:n])
	}
	for _, word := range words {
		sample := sampleOf(word)
		short = append(short, sample)
		if sample == "signal" || sample == "background" || sample == "data" {
			e.samples[column] = sample
		}
	}
	slices.Sort(short)
	for _, name := range slices.Compact(short) {
		e.abbreviated[name] = append(e.abbreviated[name], column)
	}
}

// assign gives each error to the column that it names or follows, and lists those that leave a doubt.
func (e *Errors) assign(among []int) {
	var found []errorColumn
	for _, column := range among {
		if c, isError := e.parse(column); isError {
			found = append(found, c)
			e.isError[column] = true
		}
	}
	possible := e.values // These include the likes of "sigma", which may have errors of their own.
	e.values = slices.DeleteFunc(slices.Clone(possible), func(column int) bool { return e.isError[column] })
	predictions := slices.DeleteFunc(slices.Clone(e.values), func(column int) bool { return e.samples[column] == "data" })
	for _, c := range found {
		isClear := len(c.owners) == 1
		switch {
		case c.owners != nil:
		case len(predictions) == 1 && c.name != "":
			if isClear = c.sense.has(systematic|cause) && !strings.Contains(c.name, "["); isClear {
				c.owners = predictions
			}
		case c.name == "":
			c.owners, c.placed = before(e.values, c.column), true
			if c.owners == nil && len(e.values) == 1 {
				c.owners = e.values
			}
			isClear = c.owners != nil && e.isWellPlaced(c, predictions)
			if nearer := before(possible, c.column); nearer != nil && e.isError[nearer[0]] {
				e.of[nearer[0]] = append(e.of[nearer[0]], c)
			}
		}
		if len(c.owners) == 1 {
			e.of[c.owners[0]] = append(e.of[c.owners[0]], c)
		}
		if !isClear {
			e.unclear = append(e.unclear, c)
		}
	}
}

// before returns the last of some rising columns that comes before another, or nil.
func before(columns []int, column int) []int {
	i, _ := slices.BinarySearch(columns, column)
	if i == 0 {
		return nil
	}
	return columns[i-1 : i]
}

// isWellPlaced reports whether an error that names no column can only be that of the one before it.
// One that follows all the predictions could be that of any, and one beside the data that of the background.
func (e *Errors) isWellPlaced(c errorColumn, predictions []int) bool {
	switch e.samples[c.owners[0]] {
	case "background":
		return true
	case "data":
		counts, err := e.table.Numbers(c.owners[0])
		if err != nil {
			return false
		}
		sizes, err := e.read(c, counts)
		return err == nil && !c.sense.has(systematic) && (c.sense.has(up|down) || arePoisson(sizes, counts))
	}
	return c.column < predictions[len(predictions)-1]
}

// parse reads a heading, and reports whether it is that of an error.
func (e *Errors) parse(column int) (c errorColumn, isError bool) {
	words := e.table.words(column)
	owners, rest := e.findOwners(column, slices.Clone(words))
	c = errorColumn{column: column, owners: owners, sense: senseOf(rest)}
	rest = slices.DeleteFunc(rest, func(word string) bool { return vocabulary[word]&^cause != 0 })
	c.name = strings.Join(rest, "_")
	if c.sense.has(simulation) && c.name == "" && !c.sense.has(systematic) && c.sense.has(anyError) {
		c.sense |= statistical
	}
	switch s := c.sense; {
	case owners == nil && c.name == "x": // the half width of the bins
		return c, false
	case s.has(surelyError):
		return c, owners != nil || e.table.HasDigits(column)
	case s.has(ends) && !s.has(cause|perhapsError) || strings.Contains(e.table.names[column], "/"): // SR_high, dN/dx
		return c, false
	}
	isPlain := c.name == "" && c.sense.has(perhapsError|up|down)
	isSource := c.sense.has(up|down) && !c.sense.has(signed|ends) || c.sense.has(cause) && c.sense.has(up|down|percent|relative)
	return c, (owners != nil || isPlain || isSource) && e.table.HasDigits(column)
}

// findOwners returns the columns that some words name, and the other words.
func (e *Errors) findOwners(column int, words []string) (owners []int, rest []string) {
	isOwn := func(word string) bool { return vocabulary[word] == 0 }
	own := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !isOwn(word) })
	// The "mu" of "mu_plus" does not stand for "multijet", nor the "b" of "b_tag_syst" for the background.
	mayAbbreviate := func(word string) bool {
		return isOwn(word) && (len(word) > 1 || len(own) == 1) && (sampleOf(word) != word || senseOf(words).has(surelyError|perhapsError))
	}
	others := func(columns []int) []int {
		return slices.DeleteFunc(slices.Clone(columns[:min(len(columns), maxWords)]), func(c int) bool { return c == column })
	}
	// A word such as "total" or "mc" names a column only if no other word does.
	for _, anyWord := range []bool{false, true} {
		owners, rest = nil, nil
		for start := 0; start < len(words); {
			var found []int
			end := len(words) + 1
			for len(found) == 0 && end > start+1 {
				end--
				if anyWord || slices.ContainsFunc(words[start:end], isOwn) {
					found = others(e.named[strings.Join(words[start:end], "")])
				}
			}
			if word := words[start]; len(found) == 0 && mayAbbreviate(word) {
				found = others(e.abbreviated[sampleOf(word)])
			}
			if len(found) == 0 {
				rest = append(rest, words[start])
			}
			owners, start = append(owners, found...), end
		}
		if owners != nil {
			break
		}
	}
	if whole := others(e.named[strings.Join(own, "")]); len(owners) != 1 && len(whole) == 1 { // SR_error[0]
		return whole, slices.DeleteFunc(words, isOwn)
	}
	slices.Sort(owners)
	if slices.ContainsFunc(rest, func(word string) bool { return word[0] == '[' }) { // It is of a bin that has no column.
		return nil, words
	}
	return slices.Compact(owners), rest
}

// Holds reports whether a column is an error.
func (e *Errors) Holds(column int) bool { return e.isError[column] }

// Columns returns the columns of a value's errors.
func (e *Errors) Columns(value int) (columns []int) {
	for _, c := range e.of[value] {
		columns = append(columns, c.column)
	}
	return columns
}

// checkUnclear refuses a value that an error may or may not belong to.
func (e *Errors) checkUnclear(value int) error {
	const mostNamed = 4
	if e.isError[value] {
		return nil
	}
	for _, c := range e.unclear {
		isLike := func(own errorColumn) bool { return own.sense.has(systematic) == c.sense.has(systematic) }
		rivals := c.owners
		switch {
		case !c.placed && c.owners != nil:
			if !slices.Contains(c.owners, value) {
				continue
			}
		case e.samples[value] == "data":
			continue
		case c.owners == nil:
			rivals = e.values
		case c.owners[0] == value || e.samples[value] == "signal" || slices.ContainsFunc(e.of[value], isLike):
			continue
		default:
			rivals = []int{c.owners[0], value}
		}
		if e.table.use(c.column) > Yields {
			continue
		}
		names := make([]string, min(len(rivals), mostNamed))
		for i := range names {
			names[i] = strconv.Quote(e.name(rivals[i]))
		}
		ending := "error"
		if c.placed || c.owners == nil {
			ending = e.name(c.column)
		}
		return e.errorf(c, "may be an error of %s, or of something else; begin its name with that of its column, as in %q, or delete it",
			strings.Join(names, " or "), withoutUnit(e.name(value))+"_"+ending)
	}
	return nil
}

func (e *Errors) name(column int) string {
	if column < 0 {
		return "cross_section"
	}
	return e.table.names[column]
}
