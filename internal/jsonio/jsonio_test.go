package jsonio

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

type inner struct {
	A      float64 `json:"a"`
	Hidden string  `json:"name"`
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	value := struct {
		inner
		Name    string `json:"name"`
		Skipped int    `json:"-"`
		Empty   []int  `json:"empty,omitempty"`
		Zero    inner  `json:"zero,omitzero"`
		Nil     *inner
		Map     map[string][]float64
		Time    time.Time
		Any     []any
	}{
		inner: inner{1e-300, "hidden"},
		Name:  "\"é\\\x1b\u009b\n😀",
		Map:   map[string][]float64{"b": {1, 0.1, -2e25}, "a": {0}},
		Any:   []any{true, nil, uint64(math.MaxUint64), -3, &inner{}, float32(0.1)},
	}
	ours, err := Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	theirs, _ := json.Marshal(value)
	var got, want any
	if err := json.Unmarshal(ours, &got); err != nil {
		t.Fatalf("%v in %s", err, ours)
	}
	if err := json.Unmarshal(theirs, &want); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, want %s", ours, theirs)
	}
	if strings.ContainsAny(string(ours), "\x1b\u009b") {
		t.Errorf("control codes in %q", ours)
	}
}

func TestListsKeepTheirPlaces(t *testing.T) {
	got, err := Marshal(map[string]any{"a": [][]float64{{1e-7, math.NaN()}, nil, {1e21}}, "b-0e0": "-0e0", "c": []any{1, []float64{2}, "\x7f"}, "d": [2]float64{3, 4}})
	want := `{
  "a": [
    [1e-7, null],
    [],
    [1e+21]
  ],
  "b-0e0": "-0e0",
  "c": [1,
    [2],
    "\u007f"
  ],
  "d": [3, 4]
}
`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

type result struct {
	inner
	Values []float64 `json:"values"`
	Names  []string  `json:"names"`
	Notes  []string  `json:"notes"`
}

func (r result) MarshalJSON() ([]byte, error)     { return MarshalResult(r, r.Notes) }
func (r *result) UnmarshalJSON(text []byte) error { return UnmarshalResult(text, r) }

func TestResultsGoBothWays(t *testing.T) {
	embedding := struct {
		*result
		Own int `json:"a"`
	}{&result{Values: []float64{math.NaN(), math.Inf(-1), -2}}, 7}
	got, err := MarshalResult(embedding, []string{"null"})
	want := `{
  "format_version": 1,
  "name": "",
  "values": [null, null, -2],
  "names": [],
  "a": 7,
  "notes": [
    "null"
  ]
}
`
	if err != nil || string(got) != want {
		t.Fatalf("got %s, %v", got, err)
	}
	var back result
	if err := json.Unmarshal(got, &back); err != nil || back.A != 7 || !math.IsNaN(back.Values[1]) || back.Values[2] != -2 || back.Notes[0] != "null" {
		t.Errorf("read %+v, %v", back, err)
	}
	if err := json.Unmarshal([]byte(`{"format_version": 2}`), &back); err == nil || !strings.Contains(err.Error(), "update wilks") {
		t.Errorf("a later version gives %v", err)
	}
}
