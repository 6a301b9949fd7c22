package study

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// summarise gathers what the points have to say.
func (r *GridResult) summarise() {
	for _, p := range r.Points {
		if p.Error != "" {
			r.Failed++
			continue
		}
		r.Method, r.Expected, r.ToyFits = max(r.Method, p.Method), p.Expected, r.ToyFits+p.ToyFits
	}
	for _, l := range r.Regions {
		r.ToyFits += l.ToyFits
	}
	r.gatherNotes()
	if r.Failed > 0 && len(r.Axes) > 0 {
		r.note("the contours are found without the points that failed")
	}
}

// gatherNotes moves to the grid the notes that all fitted points share. Of the others it repeats the most frequent.
func (r *GridResult) gatherNotes() {
	const mostRepeated = 10
	var notes []string
	points, fitted := make(map[string][]string), 0
	shared := make(map[string]int) // by how many fitted points
	for _, p := range r.Points {
		for _, note := range p.Notes {
			if points[note] == nil {
				notes = append(notes, note)
			}
			points[note] = append(points[note], p.Name)
			if p.fitted() {
				shared[note]++
			}
		}
		if p.fitted() {
			fitted++
		}
	}
	common := func(note string) bool { return shared[note] == fitted }
	slices.SortStableFunc(notes, func(a, b string) int { return len(points[b]) - len(points[a]) })
	repeated := 0
	for _, note := range notes {
		switch {
		case common(note):
			r.Notes = append(r.Notes, note)
			continue
		case repeated < mostRepeated:
			r.note("at %s: %s", suggest.List(points[note]), note)
		}
		repeated++
	}
	if repeated > mostRepeated {
		r.note("%d more notes stand with their points in the full result", repeated-mostRepeated)
	}
	for i := range r.Points {
		r.Points[i].Notes = slices.DeleteFunc(r.Points[i].Notes, common)
	}
}

func (r *GridResult) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
