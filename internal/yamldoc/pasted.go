package yamldoc

import (
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
)

var (
	fence = lazy.Regexp("(?m)^```[a-z]*[ \r]*$")
	// spacing matches the indentation of a line, and the space after a colon.
	spacing = lazy.Regexp(`(?m)^[- \x{a0}]+|:\x{a0}+`)
)

// Unpasted undoes what copying from a web page does to YAML, keeping the lines in place:
// Markdown's fences, and no-break spaces where spaces are syntax.
func Unpasted(text string) string {
	if !strings.Contains(text, "```") && !strings.Contains(text, "\u00a0") {
		return text
	}
	return spacing().ReplaceAllStringFunc(fence().ReplaceAllString(text, ""), func(s string) string { return strings.ReplaceAll(s, "\u00a0", " ") })
}
