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

// Err returns a FailedPointsError, or nil if there are no failures.
func (f Failures) Err() error {
	if len(f) == 0 {
		return nil
	}
	return FailedPointsError(f)
}

// A FailedPointsError comes with a result that holds the other points.
type FailedPointsError Failures

// Error names the first few.
func (f FailedPointsError) Error() string {
	const mostShown = 10
	shown := strings.Join(f[:min(len(f), mostShown)], "\n  ")
	if len(f) > mostShown {
		shown += "\n  and more, which the JSON lists"
	}
	return fmt.Sprintf("%d of the points failed:\n  %s", len(f), shown)
}
