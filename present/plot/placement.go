package plot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/present/internal/canvas"
)

const (
	keyInset     = majorTick + 4 // between a key and the frame
	keyClearance = 5             // between a key and the data
	headroomStep = 0.04          // of the frame's height
	maxHeadroom  = 0.5
)

// Places lists where a legend can be put.
var Places = []string{"top-right", "top-left", "top", "right", "left", "bottom-right", "bottom-left", "bottom", "outside", "none"}

// A wish is a key that has no place yet.
type wish struct {
	shapes    []key // those that it can take, best first
	place     string
	isCaption bool
}

// placeKeys finds room for the caption and the legend where they hide nothing, raising the top of the y axis as
// little as it must. If that is not allowed or not enough, the legend goes beside the frame, and then the caption too.
func (f *frame) placeKeys() {
	var wishes []wish
	if len(f.Caption) > 0 {
		wishes = append(wishes, wish{shapes: []key{newKey(captionEntries(f.Caption), 1)}, isCaption: true})
	}
	if entries := f.Legend.entries(f.marks); len(entries) > 0 && f.Legend.Place != "none" {
		if f.Legend.Place != "outside" && f.placeInside(append(wishes, f.legendWish(entries))) {
			return
		}
		columns := int(math.Ceil(float64(len(entries)) * keyRow / max(f.y.length, frameHeight)))
		f.outside = append(f.outside, f.Legend.key(entries, cmp.Or(f.Legend.Columns, columns)))
	}
	if len(wishes) > 0 && !f.placeInside(wishes) {
		f.outside = slices.Insert(f.outside, 0, wishes[0].shapes[0])
	}
}

func (f *frame) legendWish(entries []entry) wish {
	const mostColumns = 4
	w := wish{place: f.Legend.Place}
	fewest, most := cmp.Or(f.Legend.Columns, 1), cmp.Or(f.Legend.Columns, min(mostColumns, (len(entries)+1)/2))
	for columns := fewest; columns <= most; columns++ {
		w.shapes = append(w.shapes, f.Legend.key(entries, columns))
	}
	return w
}

// placeInside tries the customary places with more and more room, and last any gap in the data.
// The room is added at the bottom for a legend that is asked to be there.
func (f *frame) placeInside(wishes []wish) bool {
	if first := wishes[0]; f.hasExperiment && first.isCaption && first.place == "" {
		first.place = "top-left" // which is worth more headroom
		if f.placeInside(slices.Concat([]wish{first}, wishes[1:])) {
			return true
		}
	}
	below := strings.HasPrefix(wishes[len(wishes)-1].place, "bottom")
	isFixed := !below && f.Y.Max != nil || below && (f.Y.Min != nil || !f.y.log && f.y.lo == 0)
	limit := maxHeadroom
	if isFixed || f.Y.Symmetric || len(f.Y.Categories) > 0 || slices.ContainsFunc(f.marks, func(m mark) bool { return m.kind == heatMark }) {
		limit = 0
	}
	original := f.y
	for headroom := 0.0; headroom <= limit; headroom += headroomStep {
		if span := (original.hi - original.lo) / (1 - headroom); below {
			f.y.lo = original.hi - span
		} else {
			f.y.hi = original.lo + span
		}
		if f.arrange(wishes, f.places) {
			return true
		}
	}
	f.y = original
	return (wishes[0].place == "" || !wishes[0].isCaption) && f.arrange(wishes, f.everyPlace)
}

// obstacles returns lines that cover the visible marks.
func (f *frame) obstacles() (lines []canvas.Path) {
	for _, m := range f.marks {
		paths := f.project(m)
		lines = append(lines, paths...)
		if m.filled() {
			lines = append(lines, canvas.Hatch(paths, 0, keyRow)...)
		}
	}
	return lines
}

// A placer lists the lower left corners that a key of some size may have, best first.
type placer func(w wish, size canvas.Rect, placed []key) []XY

// arrange gives each key in turn the first free place, and reports whether all found one. A key whose place is given goes first.
func (f *frame) arrange(wishes []wish, places placer) bool {
	if len(wishes) == 2 && wishes[1].place != "" {
		wishes = []wish{wishes[1], wishes[0]}
	}
	var placed []key
	obstacles := f.obstacles()
	for _, w := range wishes {
		k, ok := f.firstFree(w, places, obstacles, placed)
		if !ok {
			return false
		}
		placed = append(placed, k)
	}
	f.inside = placed
	return true
}

func (f *frame) firstFree(w wish, places placer, obstacles []canvas.Path, placed []key) (key, bool) {
	for _, k := range w.shapes {
		for _, at := range places(w, k.box, placed) {
			box := canvas.Box(at[0], at[1], at[0]+k.box.Width(), at[1]+k.box.Height())
			room := box.Grow(keyClearance)
			if f.box().Grow(1e-6-keyInset).Holds(box) &&
				!slices.ContainsFunc(placed, func(p key) bool { return p.box.Overlaps(room) }) &&
				!slices.ContainsFunc(obstacles, room.Touches) {
				k.box = box
				return k, true
			}
		}
	}
	return key{}, false
}

// corner is that of a key some fractions of the way from the left to the right, and from the bottom to the top.
func (f *frame) corner(size canvas.Rect, x, y float64) XY {
	return XY{keyInset + x*(f.x.length-2*keyInset-size.Width()), keyInset + y*(f.y.length-2*keyInset-size.Height())}
}

// fractions returns those of a place such as "top-left".
func fractions(place string) (x, y float64) {
	side := func(low, high string) float64 {
		switch {
		case strings.Contains(place, low):
			return 0
		case strings.Contains(place, high):
			return 1
		}
		return 0.5
	}
	return side("left", "right"), side("bottom", "top")
}

// places lists the customary ones. A caption belongs at the top left and a legend at the top right.
func (f *frame) places(w wish, size canvas.Rect, placed []key) []XY {
	at := func(x, y float64) XY { return f.corner(size, x, y) }
	if w.place != "" {
		return []XY{at(fractions(w.place))}
	}
	corners := []XY{at(1, 1), at(0, 1)}
	if w.isCaption {
		slices.Reverse(corners)
	}
	for _, p := range placed {
		corners = append(corners, XY{min(p.box.Min.X, at(1, 1)[0]), p.box.Min.Y - keyClearance - 1 - size.Height()})
	}
	if !w.isCaption || f.Y.Max != nil {
		corners = append(corners, at(0.75, 1), at(0.5, 1), at(0.25, 1), at(1, 0), at(0, 0), at(0.5, 0), at(1, 0.5), at(0, 0.5))
	}
	return corners
}

// everyPlace lists those of a lattice, from the top down. If a place is given, it keeps to the half of the frame about it.
func (f *frame) everyPlace(w wish, size canvas.Rect, _ []key) (corners []XY) {
	const columns, rows = 8, 32
	wantedX, wantedY := fractions(w.place)
	for row := range rows + 1 {
		for column := range columns + 1 {
			x, y := 1-float64(column)/columns, 1-float64(row)/rows
			if w.isCaption {
				x = 1 - x
			}
			if max(math.Abs(x-wantedX), math.Abs(y-wantedY)) <= 0.5 {
				corners = append(corners, f.corner(size, x, y))
			}
		}
	}
	if w.place != "" {
		wanted := f.corner(size, wantedX, wantedY)
		distance := func(p XY) float64 { return math.Hypot(p[0]-wanted[0], p[1]-wanted[1]) }
		slices.SortStableFunc(corners, func(a, b XY) int { return cmp.Compare(distance(a), distance(b)) })
	}
	return corners
}
