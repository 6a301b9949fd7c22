// Package lazy puts off work that most runs never need, which keeps the program's start short.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles an expression on first use.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
