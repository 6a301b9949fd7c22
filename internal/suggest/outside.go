package suggest

import (
	"fmt"
	"strings"
)

// Outside returns a note, or none, on templates that hold much beyond their bins.
// Each description is such as `"top" has 12% in its overflow`.
func Outside(descriptions []string) []string {
	const shown = 3
	if len(descriptions) == 0 {
		return nil
	}
	note := "underflow and overflow are no part of the fit, though " + strings.Join(descriptions[:min(shown, len(descriptions))], ", ")
	if more := len(descriptions) - shown; more > 0 {
		note += fmt.Sprintf(", and the like holds for %d more", more)
	}
	return []string{note}
}
