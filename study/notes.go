package study

import (
	"fmt"
	"slices"
	"strings"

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

func (r *GridResult) noteApproximations() {
	var approximate []string
	for _, p := range r.Points {
		if p.ApproximateTest || p.ApproximateLimit {
			approximate = append(approximate, p.Name)
		}
	}
	if approximate != nil {
		r.note("at %s, the events are too few for the asymptotic formulae, but toys could change no conclusion; "+
			"those figures are marked as approximate, and --everywhere throws toys there too", suggest.List(approximate))
	}
}

// gatherNotes moves to the grid the notes that all fitted points share, and gives it one example of each other kind.
// Notes are of one kind if they differ only in their numbers.
func (r *GridResult) gatherNotes() {
	var kinds []string
	examples, points, counts := make(map[string]string), make(map[string][]string), make(map[string]int)
	for _, p := range r.Points {
		for _, note := range p.Notes {
			kind := strings.Join(strings.FieldsFunc(note, func(c rune) bool { return strings.ContainsRune("0123456789.+-e", c) }), "")
			if points[kind] == nil {
				kinds, examples[kind] = append(kinds, kind), note
			}
			points[kind] = append(points[kind], p.Name)
			counts[note]++
		}
	}
	common := func(note string) bool {
		return note != unseenNote && counts[note] == len(r.Points)-r.Failed-counts[unseenNote]
	}
	for _, p := range r.Points {
		r.Notes = union(r.Notes, slices.DeleteFunc(slices.Clone(p.Notes), func(note string) bool { return !common(note) }))
	}
	for _, kind := range kinds {
		switch note, names := examples[kind], points[kind]; {
		case common(note):
		case len(names) == 1:
			r.note("at %q: %s", names[0], note)
		default:
			r.note("at %q: %s (and likewise at %d more points)", names[0], note, len(names)-1)
		}
	}
	for i := range r.Points {
		r.Points[i].Notes = slices.DeleteFunc(r.Points[i].Notes, common)
	}
}

func (r *GridResult) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
