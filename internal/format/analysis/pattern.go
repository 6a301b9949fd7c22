package analysis

import (
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// pieces splits a spec into literal text, at even positions, and the names of its {placeholders}.
// Braces between dollar signs are LaTeX, as in HEPData's names, and stay literal.
func pieces(spec string) (parts []string) {
	start, inMath := 0, false
	for i := 0; i < len(spec); i++ {
		if inMath = inMath != (spec[i] == '$'); inMath || spec[i] != '{' {
			continue
		}
		rest := strings.TrimLeftFunc(spec[i+1:], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' })
		if end := len(spec) - len(rest); end > i+1 && strings.HasPrefix(rest, "}") {
			parts, start, i = append(parts, spec[start:i], spec[i+1:end]), end+1, end
		}
	}
	return append(parts, spec[start:])
}

// Placeholders returns the names between braces in a spec.
func Placeholders(spec string) (names []string) {
	parts := pieces(spec)
	for i := 1; i < len(parts); i += 2 {
		names = append(names, parts[i])
	}
	return names
}

// Expand replaces the placeholders that have a value, and leaves the others.
func Expand(spec string, values map[string]string) string {
	return rewrite(spec, func(text string) string { return text }, func(name string) string {
		if value, found := values[name]; found {
			return value
		}
		return "{" + name + "}"
	})
}

func rewrite(spec string, literal, placeholder func(string) string) string {
	parts := pieces(spec)
	for i, part := range parts {
		if i%2 == 0 {
			parts[i] = literal(part)
		} else {
			parts[i] = placeholder(part)
		}
	}
	return strings.Join(parts, "")
}

// Glob returns a pattern for path.Match that every name matching a spec matches too.
func Glob(spec string) string {
	escape := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", `\`, `\\`)
	return rewrite(spec, escape.Replace, func(string) string { return "*" })
}

// Match returns, for each name that is the spec with numbers in its placeholders, those numbers and the known ones.
func Match(spec string, names []string, known map[string]string) (matches []map[string]string) {
	pattern, err := regexp.Compile("^" + rewrite(spec, regexp.QuoteMeta, func(string) string { return `(-?[0-9]+(?:[.p][0-9]+)?)` }) + "$")
	if err != nil {
		return nil
	}
	labels := Placeholders(spec)
	for _, name := range names {
		groups := pattern.FindStringSubmatch(name)
		if groups == nil {
			continue
		}
		values := maps.Clone(known)
		for i, label := range labels {
			values[label] = groups[i+1]
		}
		if Expand(spec, values) == name { // A placeholder that repeats must agree with itself.
			matches = append(matches, values)
		}
	}
	return matches
}

// MatchFiles is Match for the files that exist. A path without placeholders has one match, with no values.
func MatchFiles(pattern string) []map[string]string {
	if Placeholders(pattern) == nil {
		return []map[string]string{{}}
	}
	pattern = filepath.Clean(pattern)
	return Match(pattern, files.Glob(Glob(pattern)), map[string]string{})
}

// Coordinate reads the number in a placeholder, where 1p5 stands for 1.5.
func Coordinate(text string) (float64, error) {
	return quantity.Number(strings.Replace(text, "p", ".", 1))
}
