package table

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// A sense is what some words of a heading say about an error, as a set of bits.
type sense uint

const (
	anyError sense = 1 << iota
	statistical
	systematic
	// perhapsError is for words such as "sigma", which also name other things.
	perhapsError
	// cause is for the usual sources of systematic error.
	cause
	squared
	total
	relative
	percent
	up
	down
	// signed sides, "plus" and "minus", are always shifts. Those that are ends, "high" and "low", also name regions.
	signed
	ends
	simulation
	filler
	// interval is for errors that need not be one standard deviation.
	interval

	surelyError = anyError | statistical | systematic
	hintOfError = surelyError | perhapsError | up | down | cause | relative
)

var vocabulary = senses(map[sense]string{
	anyError:                "err errs error errors unc uncs uncert uncertainty uncertainties stdev stddev stderr pm ey",
	statistical:             "stat stats statistical uncorr uncorrelated",
	statistical | squared:   "sumw2",
	anyError | squared:      "variance variances",
	perhapsError | squared:  "var",
	systematic:              "sys syst systs systematic systematics",
	perhapsError:            "sigma σ delta δ std deviation",
	perhapsError | interval: "sd se rms",
	cause:                   "theory theo lumi luminosity jes jer pdf scale alphas pileup isr fsr",
	total:                   "tot total",
	relative:                "rel relative frac fractional",
	percent:                 "% pct percent",
	up:                      "up",
	down:                    "down dn dw",
	up | signed:             "plus +",
	down | signed:           "minus -",
	up | ends:               "hi high upper pos",
	down | ends:             "lo low lower neg",
	simulation:              "mc",
	filler:                  "abs absolute standard dev of on in the bin yield yields events count counts content value n y",
	interval:                "band ci cl 90 95 99",
})

func senses(lists map[sense]string) map[string]sense {
	words := map[string]sense{}
	for s, list := range lists {
		for word := range strings.FieldsSeq(list) {
			words[word] = s
		}
	}
	return words
}

func (s sense) has(some sense) bool { return s&some != 0 }

func senseOf(words []string) (s sense) {
	for _, word := range words {
		s |= vocabulary[word]
	}
	return s
}

// sampleOf spells out the usual abbreviations, and returns any other word as it is.
func sampleOf(word string) string {
	switch word {
	case "b", "bg", "bkg", "bkgs", "bkgd", "bgd", "bkgr", "bck", "bckg", "back", "backgrounds", "nb", "nbkg":
		return "background"
	case "s", "sig", "sgn", "signals", "ns", "nsig":
		return "signal"
	case "obs", "observed", "nobs", "ndata":
		return "data"
	case "xs", "xsec":
		return "section"
	}
	return word
}

// maxWords bounds the quadratic search for a column's name within another's.
const maxWords = 24

var (
	camelCase = lazy.Regexp(`(\p{Ll})(\p{Lu})`)
	// differential matches the start of "dB".
	differential = lazy.Regexp(`^d(\p{Lu})`)
	// spellings are replaced in a heading before it is cut into words.
	spellings = strings.NewReplacer("+/-", " pm ", "+-", " pm ", "±", " pm ", "−", "-", "sum w2", "sumw2", "sum_w2", "sumw2",
		"1sigma", "sigma", "1 sigma", "sigma", "1σ", "σ", "δ", " δ ", "σ", " σ ")
	// wordPattern matches an index, a word, or a sign that joins no two words.
	wordPattern = lazy.Regexp(`\[\d+\]|[\pL\pN]+|%|\B[+-]|[+-]\B`)
	// errorEnding and affix cut a word that was written without a break, as "bkgerrup" and "dbkg".
	errorEnding = lazy.Regexp(`^(.*?)(errors?|err|uncertainty|uncert|unc|syst?|stat|sumw2|variance|sigma)(up|down|dn|plus|minus|hi|high|lo|low|rel|\d+)?$`)
	affix       = lazy.Regexp(`^(error|err|unc|stat|syst|sys|sigma|delta|rel|d)?(.+?)(up|down)?$`)
)

// wordsOf cuts a heading into lower-case words, without a unit other than percent. isName tells the names of columns.
func wordsOf(heading string, isName func(string) bool) (words []string) {
	if _, unit := SplitUnit(heading); vocabulary[unit] != percent {
		heading = withoutUnit(heading)
	}
	if strings.ContainsFunc(heading, unicode.IsUpper) {
		heading = differential().ReplaceAllString(heading, "delta $1")
		heading = camelCase().ReplaceAllString(heading, "$1 $2")
	}
	heading = spellings.Replace(strings.ToLower(heading))
	for _, word := range wordPattern().FindAllString(heading, maxWords) {
		words = append(words, unglue(word, isName)...)
	}
	return words
}

// withoutUnit takes a unit that is known as one off a heading, and leaves the likes of "SR[0]" and "top (stat)".
func withoutUnit(heading string) string {
	if name, unit := SplitUnit(heading); unit != "" && (knownUnit().MatchString(unit) || plainUnit().MatchString(unit)) {
		return name
	}
	return heading
}

// longestName bounds the work on each beginning of a name.
const longestName = 60

func unglue(word string, isName func(string) bool) []string {
	if vocabulary[word] != 0 || len(word) > longestName || strings.Trim(word, "0123456789") == "" || slices.Contains([]string{"func", "trunc", "covariance"}, word) {
		return []string{word}
	}
	parts := []string{word}
	if m := errorEnding().FindStringSubmatch(word); m != nil {
		parts = append(unglue(m[1], isName), m[2], m[3])
	} else if m := affix().FindStringSubmatch(word); m != nil && (isName(m[2]) || sampleOf(m[2]) != m[2] || vocabulary[m[2]] == cause) {
		parts = m[1:]
		if parts[0] == "d" {
			parts[0] = "delta"
		}
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// IsError reports whether a heading has a word that names nothing but an error. A sign of ± may be a particle's charge.
func IsError(heading string) bool {
	words := wordsOf(heading, func(string) bool { return false })
	return senseOf(slices.DeleteFunc(words, func(word string) bool { return word == "pm" })).has(surelyError)
}

// IsRemark reports whether a heading is that of a column of remarks.
func IsRemark(heading string) bool {
	return slices.Contains([]string{"remark", "comment", "note", "description", "reference", "source"}, strings.TrimSuffix(bare(heading), "s"))
}
