package suggest

import "fmt"

// IgnoredSettings returns the notes for a file's settings of parameters that its model lacks.
// The first few each name the nearest parameter; one more note covers the rest.
func IgnoredSettings(unknown, parameters []string) []string {
	var notes []string
	for _, name := range unknown[:min(len(unknown), maxListed)] {
		note := fmt.Sprintf("the settings for %q are ignored, as the model has no such parameter", name)
		if nearest := Nearest(name, parameters); len(nearest) > 0 {
			note += fmt.Sprintf("; the nearest is %q", nearest[0])
		}
		notes = append(notes, note)
	}
	if len(unknown) > maxListed {
		notes = append(notes, "so are the settings for "+List(unknown[maxListed:]))
	}
	return notes
}
