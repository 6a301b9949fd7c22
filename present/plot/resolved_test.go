package plot

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
)

// panelsInJSON reads a figure's JSON by its documented keys.
func panelsInJSON(t *testing.T, f Figure) []any {
	t.Helper()
	text, err := f.Encode(".json")
	if err != nil {
		t.Fatal(err)
	}
	var read struct{ Panels []any }
	if err := json.Unmarshal(text, &read); err != nil {
		t.Fatal(err)
	}
	return read.Panels
}

// member follows a path of keys and indices.
func member(value any, path ...any) any {
	for _, step := range path {
		if key, ok := step.(string); ok {
			value = value.(map[string]any)[key]
		} else {
			value = value.([]any)[step.(int)]
		}
	}
	return value
}

func expectMember(t *testing.T, want string, value any, path ...any) {
	t.Helper()
	if got := fmt.Sprint(member(value, path...)); got != want {
		t.Errorf("%v is %s, want %s", path, got, want)
	}
}

func TestJSONHasTheNumbersInTheUnitsShown(t *testing.T) {
	x := []float64{1000, 2000, 4000}
	p := panelsInJSON(t, Single(Panel{
		X: Axis{Label: "$m$", Unit: "TeV", Factor: 1e-3},
		Y: Axis{Log: true, Min: new(1.0), Max: new(1000.0)},
		Layers: []Layer{
			Band{X: x, Lo: []float64{1, 2, 3}, Hi: []float64{4, 5, 6}, Label: "Expected", Color: Green},
			Line{X: x, Y: []float64{2, 0, 4}, Name: "expected", Label: "Expected", Dash: Dashed, Width: 2 * DataLine},
			Points{X: x[:2], Y: []float64{5, 7}, Down: []float64{1, 2}, Up: []float64{3, 4}, Name: "data", Label: "Data"},
			Rule{At: 3000, Vertical: true, Text: "cut"},
		},
	}))[0]
	expectMember(t, "map[label:$m$ [TeV] log:false range:[0.925 4]]", p, "x") // Dots keep 2.5% from the frame.
	expectMember(t, "map[label: log:true range:[1 1000]]", p, "y")
	for i, want := range []string{
		"map[color:#00cc00ff kind:area name: x:[1 2 4 4 2 1] y:[4 5 6 3 2 1]]",
		"map[color:#3f90daff dash:dashed kind:line name:expected width:2 x:[1 <nil> 4] y:[2 <nil> 4]]",
		"map[color:#000000ff kind:line name:data upright:true width:0.625 x:[1 1 <nil> 2 2] y:[4 8 <nil> 5 11]]",
		"map[color:#000000ff kind:dots name:data width:1 x:[1 2] y:[5 7]]",
		"map[color:#717581ff kind:rule name: upright:true width:0.5625 x:[3]]",
	} {
		expectMember(t, want, p, "marks", i)
	}
	expectMember(t, "[map[label:Data marks:[2 3]] map[label:Expected marks:[0 1]]]", p, "legend", "entries")
	expectMember(t, "[map[color:#717581ff text:cut x:3]]", p, "texts")
}

func TestJSONOfAStackAndAMap(t *testing.T) {
	edges := []float64{0, 1, 3}
	panels := panelsInJSON(t, Gallery(
		Panel{Layers: []Layer{Stack{Edges: edges, Parts: []Part{{Y: []float64{1, 2}}, {Y: []float64{10, 20}}}}}},
		Panel{Layers: []Layer{HeatMap{X: edges, Y: []float64{5, 7}, Z: [][]float64{{0.25, math.NaN()}}, Numbers: true}}},
	))
	expectMember(t, "[0 1 1 3 3 1 1 0]", panels, 0, "marks", 1, "x")
	expectMember(t, "[11 11 22 22 2 2 1 1]", panels, 0, "marks", 1, "y")
	expectMember(t, "[0 1 3]", panels, 1, "marks", 0, "x")
	expectMember(t, "[[0.25 <nil>]]", panels, 1, "marks", 0, "z")
	expectMember(t, `$\mathrm{0.25}$`, panels, 1, "texts", 0, "text")
	expectMember(t, "0.5", panels, 1, "texts", 0, "x")
	expectMember(t, "6", panels, 1, "texts", 0, "y")
}

func TestJSONPutsAnInfinityBeyondTheFrame(t *testing.T) {
	for _, log := range []bool{false, true} {
		line := Line{X: []float64{1, 2, 3}, Y: []float64{1, 10, math.Inf(1)}}
		p := panelsInJSON(t, Single(Panel{Y: Axis{Log: log}, Layers: []Layer{line}}))[0]
		if y, ok := member(p, "marks", 0, "y", 2).(float64); !ok || y < 100*member(p, "y", "range", 1).(float64) {
			t.Errorf("with log %v the infinity is at %v", log, y)
		}
	}
}

func TestJSONHasTheRangesOfThePicture(t *testing.T) {
	for name, f := range gallery() {
		panels := panelsInJSON(t, f)
		for i, fr := range framesOf(t, f) {
			for axis, s := range map[string]scale{"x": fr.x, "y": fr.y} {
				s.factor = 0
				for end, want := range []float64{0, s.length} {
					if got := s.position(member(panels, i, axis, "range", end).(float64)); math.Abs(got-want) > 1e-9 {
						t.Errorf("%s, panel %d: an end of %s lies at %g points, want %g", name, i, axis, got, want)
					}
				}
			}
		}
	}
}
