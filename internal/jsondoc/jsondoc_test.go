package jsondoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func parse(t *testing.T, text string, depth int) *Node {
	t.Helper()
	n, err := Parse("test.json", []byte(text), depth)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := random.NormFloat64() * math.Pow(10, float64(random.IntN(16)-6))
		text := strconv.FormatFloat(x, "feg"[random.IntN(3)], random.IntN(21), 64)
		want, _ := strconv.ParseFloat(text, 64)
		s := NewScanner("", []byte(text))
		if got := s.Number(); got != want || s.Finish() != nil {
			t.Fatalf("%s reads as %v (%v)", text, got, s.Finish())
		}
	}
}

// Long numbers that lie halfway between two floats round to the even one, and their neighbours to the nearest.
func TestListsOfNumbersBreakTiesToEven(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := []string{"-0", "0.0", "9999999999999999999", "18446744073709551616", "1e2", "1E2"}
	for range 1000 {
		n := 1<<52 + random.Uint64N(1<<52)
		texts = append(texts, fmt.Sprint(n, ".5"), fmt.Sprint(n, ".499"), fmt.Sprint(n, ".501"), fmt.Sprint(2*n+1), fmt.Sprint(n/2, ".25"))
	}
	s := NewScanner("", []byte("["+strings.Join(texts, ",")+"]"))
	got := s.AppendNumbers(nil)
	if err := s.Finish(); err != nil || len(got) != len(texts) {
		t.Fatalf("%d numbers (%v)", len(got), err)
	}
	for i, text := range texts {
		if want, _ := strconv.ParseFloat(text, 64); math.Float64bits(got[i]) != math.Float64bits(want) {
			t.Errorf("%s reads as %v, want %v", text, got[i], want)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"[1,-2.50,3e1, 0.1234567890123456789 ,4]", "[01,2]", "[1.,2]", "[-,2]", "[.5,2]", "[1,]", "[1,2"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s := NewScanner("", text)
		got := s.AppendNumbers(nil)
		var want []float64
		isList := json.Unmarshal(text, &want) == nil && !bytes.Contains(text, []byte("null"))
		if err := s.Finish(); isList && (err != nil || !slices.Equal(got, want)) || err == nil && !json.Valid(text) && !bytes.ContainsAny(text, "NI") {
			t.Fatalf("%q reads as %v (%v)", text, got, err)
		}
	})
}

func TestErrorsNameThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"a\": [1,\n   null]}": "expected a number, found null (test.json:3:4)",
		`{"a": [1, "2"]}`:            "found a string (test.json:1:11)",
		`{"a": [1, 2`:                "cut short",
		`{"a": [1,]}`:                "expected a value, found ']'",
		`{"a": [01]}`:                "expected ',' or ']'",
		`{"a": []} x`:                "expected the end of the file",
		`{"b": []}`:                  `unknown key "b"`,
		`{"a": [], "a": []}`:         "appears twice",
		`{}`:                         `the key "a" is missing`,
		strings.Repeat("[", 1e6):     "limit of 100",
	} {
		n, err := Parse("test.json", []byte(text), 0)
		if err == nil {
			v := Walk(n)
			v.Only("a").Need("a").Numbers()
			err = v.Err()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %s", text, err, want)
		}
	}
}

func TestCanonicalIsWhatPythonWrites(t *testing.T) {
	text := `{"b":[1,1.0,1E2,-0,-0.0,1e-5,0.0001,1e16,123456789012345678,0.10],"a":"\u00e9\/\n\u0001","B":{"z":null,"y":true}}`
	want := `{"B": {"y": true, "z": null}, "a": "é/\n\u0001", "b": [1, 1.0, 100.0, 0, -0.0, 1e-05, 0.0001, 1e+16, 123456789012345678, 0.1]}`
	if got := parse(t, text, 1).Canonical(); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func applyAll(n *Node, patch *Node) (*Node, error) {
	v := Walk(patch)
	operations := v.Operations()
	err := v.Err()
	for _, o := range operations {
		if err == nil {
			n, err = n.Apply(o)
		}
	}
	return n, err
}

const document = `{"a": [1, 2, {"x": 3}], "b/~": 4}`

func TestPatch(t *testing.T) {
	for patch, want := range map[string]string{
		`{"op": "add", "path": "/a/1", "value": null}`:                                   `{"a": [1, null, 2, {"x": 3}], "b/~": 4}`,
		`{"op": "add", "path": "/a/-", "value": [5]}`:                                    `{"a": [1, 2, {"x": 3}, [5]], "b/~": 4}`,
		`{"op": "add", "path": "/a/3", "value": 5}`:                                      `{"a": [1, 2, {"x": 3}, 5], "b/~": 4}`,
		`{"op": "add", "path": "/a", "value": 5}`:                                        `{"a": 5, "b/~": 4}`,
		`{"op": "add", "path": "/a/2/", "value": 5}`:                                     `{"a": [1, 2, {"": 5, "x": 3}], "b/~": 4}`,
		`{"op": "remove", "path": "/b~1~0"}`:                                             `{"a": [1, 2, {"x": 3}]}`,
		`{"op": "replace", "path": "/a/2/x", "value": {}}`:                               `{"a": [1, 2, {"x": {}}], "b/~": 4}`,
		`{"op": "replace", "path": "", "value": 7}`:                                      `7`,
		`{"op": "move", "from": "/a/0", "path": "/a/2"}`:                                 `{"a": [2, {"x": 3}, 1], "b/~": 4}`,
		`{"op": "move", "from": "/a", "path": "/a"}`:                                     document,
		`{"op": "copy", "from": "/a/2", "path": "/c"}, {"op": "remove", "path": "/c/x"}`: `{"a": [1, 2, {"x": 3}], "b/~": 4, "c": {}}`,
		`{"op": "test", "path": "", "value": {"b/~": 4.0, "a": [1, 2e0, {"x": 3}]}}`:     document,

		`{"op": "test", "path": "/a/0", "value": "1"}`:                                                       "another value",
		`{"op": "test", "path": "/a/2", "value": [3]}`:                                                       "another value",
		`{"op": "add", "path": "/a/4", "value": 1}`:                                                          `a list of 3 has no item "4"`,
		`{"op": "add", "path": "/a/01", "value": 1}`:                                                         "no item",
		`{"op": "add", "path": "/a/0/x", "value": 1}`:                                                        "a number has no part",
		`{"op": "add", "path": "a", "value": 1}`:                                                             "must start with /",
		`{"op": "add", "path": "/a"}`:                                                                        `"value" is missing`,
		`{"op": "replace", "path": "/c", "value": 1}`:                                                        `no key "c"`,
		`{"op": "remove", "path": "/a/-"}`:                                                                   "no item",
		`{"op": "move", "from": "/a", "path": "/a/2/y"}`:                                                     "into itself",
		`{"op": "remoev", "path": "/a"}`:                                                                     `did you mean "remove"`,
		strings.Repeat(`{"op": "copy", "from": "", "path": "/a/-"},`, 60) + `{"op": "remove", "path": "/a"}`: "past the limit",
	} {
		for depth := range 4 {
			original := parse(t, document, depth)
			got, err := applyAll(original, parse(t, "["+patch+"]", depth))
			if isDocument := json.Valid([]byte(want)); isDocument && (err != nil || string(got.Canonical()) != want) {
				t.Errorf("%s: got %v, want %s", patch, err, want)
			} else if !isDocument && (err == nil || !strings.Contains(err.Error(), want)) {
				t.Errorf("%.80s: got %v, want %s", patch, err, want)
			}
			parts := *original.opened()
			parts.source = nil // so that its text comes from its items
			if string(parts.Canonical()) != document {
				t.Errorf("%s changed the original", patch)
			}
		}
	}
}

// FuzzParse requires agreement with encoding/json on what is valid, and on what it means.
func FuzzParse(f *testing.F) {
	f.Add([]byte(document))
	f.Add([]byte("[-1.5e+3,\r\n\t          \"a long string with \\\"escapes\\u00e9\", true, null]"))
	f.Fuzz(func(t *testing.T, text []byte) {
		n, err := Parse("fuzz", text, 2)
		if bytes.ContainsAny(text, "NI") || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) >= MaxDepth {
			return
		}
		if (err == nil) != json.Valid(text) {
			t.Fatalf("%q: %v", text, err)
		}
		var got, want any
		if err == nil && json.Unmarshal(text, &want) == nil && !hasRepeatedKey(n.scan().Tree(MaxDepth)) {
			if err := json.Unmarshal(n.Canonical(), &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%q becomes %q", text, n.Canonical())
			}
		}
	})
}

func hasRepeatedKey(n *Node) bool {
	seen := map[string]bool{}
	for i, item := range n.items {
		if n.keys != nil {
			key := string([]rune(n.keys[i])) // as encoding/json repairs it
			if seen[key] {
				return true
			}
			seen[key] = true
		}
		if hasRepeatedKey(item) {
			return true
		}
	}
	return false
}

func TestAnErrorInALongLineNamesItsPlace(t *testing.T) {
	padding := `{"padding":"` + strings.Repeat("x", 300) + `",`
	for text, want := range map[string]string{
		`"a":[[1],[2,?]]}`:   ", at /a/1/1)",
		`"a":{"b":?}}`:       ", at /a/b)",
		`"a":[NaN,1,2,3,?]}`: ":1:330)",
	} {
		if _, err := Parse("f.json", []byte(padding+text), 0); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s gives %v, want it to end in %s", text, err, want)
		}
	}
}
