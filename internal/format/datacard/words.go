package datacard

import (
	"fmt"
	"path"
	"strings"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// number reads a finite number.
func number(word string) (float64, error) {
	x, err := quantity.Float(strings.Replace(word, "−", "-", 1))
	switch {
	case err == nil && finite.Is(x):
		return x, nil
	case strings.Contains(word, ","):
		return 0, fmt.Errorf("%.40q is not a number; write a decimal point, no commas, and spaces between columns", word)
	}
	return 0, fmt.Errorf("%.40q is not a finite number", word)
}

func isNumber(word string) bool {
	_, err := number(word)
	return err == nil
}

func numbers(words []string) ([]float64, error) {
	values := make([]float64, len(words))
	for i, word := range words {
		var err error
		if values[i], err = number(word); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// isDash reports whether a word is the "-" of an empty cell, as typed or as a word processor leaves it.
func isDash(word string) bool {
	return word == "-" || strings.Trim(word, "-–—−") == ""
}

// bounds reads "[low,high]", which spaces may have cut into several words.
func bounds(words []string) (low, high float64, err error) {
	text := strings.Join(words, "")
	inner, opened := strings.CutPrefix(text, "[")
	inner, closed := strings.CutSuffix(inner, "]")
	first, second, _ := strings.Cut(inner, ",")
	low, errLow := quantity.Float(first)
	high, errHigh := quantity.Float(second)
	if !opened || !closed || errLow != nil || errHigh != nil || !(low <= high) {
		return 0, 0, fmt.Errorf("%.40q is not a range; write [low,high]", text)
	}
	return low, high, nil
}

// matchesWildcard reports whether a name is a pattern itself, or matches it as in a shell.
func matchesWildcard(pattern, name string) bool {
	if pattern == "*" || pattern == name {
		return true
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return false
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name) // A faulty pattern matches nothing.
	return matched
}
