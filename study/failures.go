package study

import (
	"fmt"
	"strings"
)

// Failures says which signal points failed, and why.
type Failures []string

// Failures lists the points that have an Error.
func (r *GridResult) Failures() (failures Failures) {
	for _, p := range r.Points {
		if p.Error != "" {
			failures = append(failures, p.Name+": "+p.Error)
		}
	}
	return failures
}

// Err returns an error that names the first few, or nil if there are none.
func (f Failures) Err() error {
	const mostShown = 10
	if len(f) == 0 {
		return nil
	}
	shown := strings.Join(f[:min(len(f), mostShown)], "\n  ")
	if len(f) > mostShown {
		shown += "\n  and more, which the JSON lists"
	}
	return fmt.Errorf("%d of the points failed:\n  %s", len(f), shown)
}
