package jsonout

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

func TestNonFiniteAndMerged(t *testing.T) {
	got, err := Marshal(Merged{
		map[string]any{"a": []float64{math.NaN(), math.Inf(-1), 2}, "none": []string(nil)},
		&inner{Hidden: "x"},
	})
	want := "{\n  \"a\": [null, null, 2],\n  \"none\": [],\n  \"name\": \"x\"\n}\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
