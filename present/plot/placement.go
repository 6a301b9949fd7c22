package plot

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/present/internal/canvas"
)

const (
	keyInset     = majorTick + 4 // between a key and the frame
	keyClearance = 5             // between a key and the data
	headroomStep = 0.04          // of the frame's height
	maxHeadroom  = 0.5
)

// placeKeys finds room for the caption and the legend where they hide no data, raising the top of the y axis as
// little as it must. If that is not allowed or not enough, they go beside the frame.
func (f *frame) placeKeys() {
	var choices [][]key // for each key, the shapes that it can take
	if len(f.Caption) > 0 {
		choices = append(choices, []key{newKey(captionEntries(f.Caption), 1)})
	}
	entries := legendEntries(f.marks)
	if len(entries) > 0 {
		var shapes []key
		for columns := 1; columns <= min(4, (len(entries)+1)/2); columns++ {
			shapes = append(shapes, newKey(entries, columns))
		}
		choices = append(choices, shapes)
	}
	if len(choices) == 0 || f.placeInside(choices) {
		return
	}
	if len(f.Caption) > 0 {
		f.outside = append(f.outside, choices[0][0])
	}
	if len(entries) > 0 {
		f.outside = append(f.outside, newKey(entries, int(math.Ceil(float64(len(entries))*keyRow/max(f.y.length, frameHeight)))))
	}
}

func (f *frame) placeInside(choices [][]key) bool {
	limit := maxHeadroom
	if f.Y.Max != nil || f.Y.Symmetric || len(f.Y.Categories) > 0 || slices.ContainsFunc(f.marks, func(m mark) bool { return m.kind == heatMark }) {
		limit = 0
	}
	original := f.y
	for headroom := 0.0; headroom <= limit; headroom += headroomStep {
		f.y.hi = original.lo + (original.hi-original.lo)/(1-headroom)
		data, guides := f.obstacles()
		if headroom == 0 && len(guides) > 0 && f.arrange(choices, slices.Concat(data, guides)) || f.arrange(choices, data) {
			return true
		}
	}
	f.y = original
	return false
}

// obstacles returns lines that cover the visible marks. Guides, the rules that no legend names, may be hidden if
// there is no better place.
func (f *frame) obstacles() (data, guides []canvas.Path) {
	for _, m := range f.marks {
		paths := f.project(m)
		if m.kind == ruleMark && m.label == "" && !m.upright {
			guides = append(guides, paths...)
			continue
		}
		data = append(data, paths...)
		if m.filled() {
			data = append(data, canvas.Hatch(paths, 0, keyRow)...)
		}
	}
	return data, guides
}

// arrange gives each key in turn the first free place, and reports whether all found one.
func (f *frame) arrange(choices [][]key, obstacles []canvas.Path) bool {
	var placed []key
	for i, shapes := range choices {
		k, ok := f.firstFree(shapes, obstacles, placed, i == 0 && len(f.Caption) > 0)
		if !ok {
			return false
		}
		placed = append(placed, k)
	}
	f.inside = placed
	return true
}

func (f *frame) firstFree(shapes []key, obstacles []canvas.Path, placed []key, isCaption bool) (key, bool) {
	for _, k := range shapes {
		for _, box := range f.places(k.box.Width(), k.box.Height(), placed, isCaption) {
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

// places lists where a key may go, best first. A caption belongs at the top left and a legend at the top right.
func (f *frame) places(width, height float64, placed []key, isCaption bool) []canvas.Rect {
	left, right := float64(keyInset), f.x.length-keyInset-width
	bottom, top := float64(keyInset), f.y.length-keyInset-height
	along := func(t float64) float64 { return left + t*(right-left) }
	corners := []XY{{right, top}, {left, top}}
	if isCaption {
		corners = []XY{{left, top}, {right, top}}
	}
	for _, p := range placed {
		under := p.box.Min.Y - keyClearance - 1 - height
		corners = append(corners, XY{min(p.box.Min.X, right), under})
	}
	if !isCaption || f.Y.Max != nil {
		corners = append(corners, XY{along(0.75), top}, XY{along(0.5), top}, XY{along(0.25), top},
			XY{right, bottom}, XY{left, bottom}, XY{along(0.5), bottom}, XY{right, (top + bottom) / 2}, XY{left, (top + bottom) / 2})
	}
	boxes := make([]canvas.Rect, len(corners))
	for i, c := range corners {
		boxes[i] = canvas.Box(c[0], c[1], c[0]+width, c[1]+height)
	}
	return boxes
}
