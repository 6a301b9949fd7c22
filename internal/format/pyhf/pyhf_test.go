package pyhf

import (
	"crypto/md5"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

const workspace = `{
"channels": [
 {"name": "b", "samples": [
  {"name": "signal", "data": [5, 0], "modifiers": [{"name": "mu", "type": "normfactor", "data": null}, {"name": "lumi", "type": "lumi", "data": null}]},
  {"name": "top", "data": [30, 0], "modifiers": [
   {"name": "stat", "type": "staterror", "data": [3, 1]},
   {"data": {"hi": 1.1, "lo": 0.8}, "name": "jes", "type": "normsys"},
   {"name": "jes", "type": "histosys", "data": {"hi_data": [31, 1], "lo_data": [28, 0]}}]},
  {"name": "fakes", "data": [20, 0], "modifiers": [
   {"name": "stat", "type": "staterror", "data": [4, 0]},
   {"name": "fake_rate", "type": "shapesys", "data": [5, 2]}]}]},
 {"name": "a", "samples": [
  {"name": "top", "data": [100], "modifiers": [{"name": "stat", "type": "staterror", "data": [2]}, {"name": "free", "type": "shapefactor", "data": null}]}]}],
"observations": [{"name": "a", "data": [98]}, {"name": "b", "data": [52.5, 0]}],
"measurements": [
 {"name": "first", "config": {"poi": "mu", "parameters": [
  {"name": "lumi", "auxdata": [2], "sigmas": [0.1], "inits": [2], "bounds": [[1, 3]]},
  {"name": "stat", "fixed": false}]}},
 {"name": "second", "config": {"poi": "free", "parameters": [
  {"name": "lumi", "fixed": true},
  {"name": "jes", "auxdata": [0.5], "fixed": true},
  {"name": "fake_rate", "factors": [9, 9], "inits": [1.1, 1]},
  {"name": "jse", "fixed": true}]}}],
"version": "1.0.0"}`

func build(text, patch, measurement string) (*model.Model, error) {
	w, err := Read("w.json", []byte(text))
	if err != nil {
		return nil, err
	}
	operations, err := ReadPatch("p.json", []byte("["+patch+"]"))
	if err != nil {
		return nil, err
	}
	if w, err = w.Patched(operations, measurement); err != nil {
		return nil, err
	}
	m, err := w.Model(measurement)
	if err != nil {
		return nil, err
	}
	return m, m.Validate()
}

func mustBuild(t *testing.T, text, patch, measurement string) *model.Model {
	t.Helper()
	m, err := build(text, patch, measurement)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func requireParameters(t *testing.T, m *model.Model, want ...model.Parameter) {
	t.Helper()
	for _, p := range want {
		i := slices.IndexFunc(m.Parameters, func(q model.Parameter) bool { return q.Name == p.Name })
		if i < 0 || !reflect.DeepEqual(m.Parameters[i], p) {
			t.Errorf("no %+v in %+v", p, m.Parameters)
		}
	}
}

func gaussian(observed, sigma float64) model.Constraint {
	return model.Constraint{Shape: model.Gaussian, Observed: observed, Sigma: sigma}
}

func poisson(observed, tau float64) model.Constraint {
	return model.Constraint{Shape: model.Poisson, Observed: observed, Tau: tau}
}

func TestConventions(t *testing.T) {
	m := mustBuild(t, workspace, "", "")
	requireParameters(t, m,
		model.Normalisation("mu"), model.Systematic("jes"), model.Normalisation("free[0]"),
		model.Parameter{Name: "lumi", Init: 2, Min: 1, Max: 3, Constraint: gaussian(2, 0.1)},
		// Channel "a" sorts first, so its bin is the staterror's first.
		model.Parameter{Name: "stat[0]", Init: 1, Min: 1e-10, Max: 10, Constraint: gaussian(1, 0.02)}.Unbounded(1e-10),
		model.Parameter{Name: "stat[1]", Init: 1, Min: 1e-10, Max: 10, Constraint: gaussian(1, 0.1)}.Unbounded(1e-10),
		model.Parameter{Name: "stat[2]", Init: 1, Min: 1e-10, Max: 10, Constraint: gaussian(1, 1), Fixed: true}.Unbounded(1e-10),
		model.Parameter{Name: "fake_rate[0]", Init: 1, Min: 1e-10, Max: 10, Constraint: poisson(16, 16)}.Unbounded(1e-10),
		model.Parameter{Name: "fake_rate[1]", Init: 1, Min: 1e-10, Max: 10, Constraint: poisson(1, 1), Fixed: true}.Unbounded(1e-10),
	)
	want := model.Sample{
		Name: "top", Yields: []float64{30, 0},
		Rates:      []model.Rate{{Parameter: "jes", Up: 1.1, Down: 0.8}},
		Shapes:     []model.Shape{{Parameter: "jes", Up: []float64{31, 1}, Down: []float64{28, 0}}},
		BinFactors: []model.BinFactor{{Parameters: []string{"stat[1]", "stat[2]"}}},
	}
	if c := m.Channels[0]; len(m.Parameters) != 9 || m.POI != "mu" || !slices.Equal(c.Data, []float64{52.5, 0}) || !reflect.DeepEqual(c.Samples[1], want) {
		t.Errorf("got %+v", m)
	}
}

func TestSettingsEachReplaceOneDefault(t *testing.T) {
	m := mustBuild(t, workspace, "", "second")
	requireParameters(t, m,
		model.Parameter{Name: "lumi", Init: 1, Max: 10, Fixed: true, Constraint: gaussian(1, 1)}.Unbounded(0),
		model.Parameter{Name: "jes", Min: -5, Max: 5, Fixed: true, Constraint: gaussian(0.5, 1)}.Unbounded(math.Inf(-1)),
		model.Parameter{Name: "fake_rate[0]", Init: 1.1, Min: 1e-10, Max: 10, Constraint: poisson(16, 9)}.Unbounded(1e-10),
	)
	if m.POI != "free[0]" || len(m.Notes) != 2 || !strings.Contains(m.Notes[0], `no effect, in "stat" and "fake_rate"`) ||
		!strings.Contains(m.Notes[1], `"jse"`) || !strings.Contains(m.Notes[1], `nearest is "jes"`) {
		t.Errorf("POI %q, notes %q", m.POI, m.Notes)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{`[30, 0]`, `[30, null]`, `channel "b": sample "top": expected a number, found null (w.json:5:32)`},
		{`[30, 0]`, `[30, NaN]`, "bin 2 holds NaN"},
		{`[30, 0]`, `[30, 1e999]`, "bin 2 holds +Inf"},
		{`[3, 1]`, `[3]`, "1 errors for 2 bins"},
		{`[3, 1]`, `[3, NaN]`, "finite"},
		{`[3, 1]`, `null`, "one error per bin"},
		{`[31, 1]`, `[31]`, `"jes": up`},
		{`"lo": 0.8`, `"lo": null`, "found null"},
		{`, "lo": 0.8`, ``, `{"hi": ..., "lo": ...}`},
		{`"lo": 0.8`, `"lo": 0.8, "lo": 0.7`, "twice"},
		{`"normsys"`, `"normsyst"`, `did you mean "normsys"`},
		{`"name": "fakes"`, `"name": "top"`, `sample "top" appears twice`},
		{`"name": "fake_rate", "type": "shapesys"`, `"name": "stat", "type": "staterror"`, "appears twice"},
		{`"name": "fake_rate", "type"`, `"name": "jes", "type"`, "both a normsys and a shapesys"},
		{`"name": "stat", "type": "staterror", "data": [3, 1]`, `"name": "fake_rate", "type": "shapesys", "data": [3, 1]`, "its own name"},
		{`"name": "fake_rate", "type": "shapesys", "data": [5, 2]`, `"name": "free", "type": "shapefactor", "data": null`, "must agree"},
		{`"name": "lumi", "type": "lumi"`, `"name": "L", "type": "lumi"`, `must be named "lumi"`},
		{`"sigmas": [0.1], `, ``, `a floating lumi needs "sigmas"`},
		{`{"name": "lumi", "auxdata"`, `{"name": "lumii", "auxdata"`, `no settings for "lumi"`},
		{`"fixed": false`, `"fix": true`, `did you mean "fixed"`},
		{`"fixed": false`, `"inits": [1]`, "has 1 entries, and needs 3"},
		{`"fixed": false`, `"factors": [1, 1, 1]`, `a staterror takes no "factors"`},
		{`{"name": "stat", "fixed": false}`, `{"name": "lumi", "fixed": true}`, "twice"},
		{`"inits": [2]`, `"inits": [4]`, "outside its bounds"},
		{`{"name": "a", "data": [98]}, `, ``, `channel "a" has no entry`},
		{`[98]`, `[-1]`, "negative"},
		{`"observations"`, `"observation"`, `did you mean "observations"`},
		{`"1.0.0"`, `"2.0.0"`, "not supported"},
	} {
		if _, err := build(strings.Replace(workspace, c[0], c[1], 1), "", ""); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s for %s: got %v, want %s", c[1], c[0], err, c[2])
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for n := range len(workspace) {
		if _, err := build(workspace[:n], "", ""); err == nil {
			t.Fatalf("the first %d bytes are accepted", n)
		}
	}
}

const patch = `{"op": "replace", "path": "/channels/0/samples/1/data/1", "value": 7},
{"op": "copy", "from": "/channels/0/samples/0", "path": "/channels/0/samples/-"},
{"op": "replace", "path": "/channels/0/samples/3/name", "value": "second signal"},
{"op": "remove", "path": "/channels/1"},
{"op": "add", "path": "/parameters/-", "value": {"name": "mu", "inits": [3]}},
{"op": "replace", "path": "/observations/1/data", "value": [1, 2]}`

func TestPatchReachesBothDocuments(t *testing.T) {
	// The patch replaces the null, which therefore is no fault.
	m := mustBuild(t, strings.Replace(workspace, "[30, 0]", "[30, null]", 1), patch, "")
	c := m.Channels[0]
	if len(m.Channels) != 1 || c.Samples[1].Yields[1] != 7 || !c.Samples[3].Uses("mu") || c.Samples[0].Name != "signal" || c.Data[1] != 2 {
		t.Errorf("got %+v", m)
	}
	requireParameters(t, m, model.Parameter{Name: "mu", Init: 3, Max: 10}.Unbounded(0))

	second := mustBuild(t, workspace, `{"op": "remove", "path": "/parameters/1"}`, "second")
	requireParameters(t, second, model.Systematic("jes"))
}

func patchset(digest string) string {
	return `{"metadata": {"labels": ["m", "kind"], "digests": {"md5": "` + digest + `"}},
	"patches": [{"metadata": {"name": "p", "values": [300, "left"]}, "patch": [` + patch + `]}]}`
}

func TestPatchset(t *testing.T) {
	set, err := ReadPatchset("s.json", []byte(patchset(fmt.Sprintf("%x", md5.Sum([]byte(`{"a": 1.0, "b": 2}`))))))
	if err != nil {
		t.Fatal(err)
	}
	if p := set.Points[0]; p.Name != "p" || p.Values[0] != 300 || !math.IsNaN(p.Values[1]) || len(p.Patch) != 6 {
		t.Errorf("got %+v", p)
	}
	for text, same := range map[string]bool{"{\"b\":2,\n\"a\":1.00}": true, `{"a": 1, "b": 2}`: false} {
		w, _ := Read("w.json", []byte(text))
		if err := set.Verify(w); (err == nil) != same {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// FuzzWorkspace also writes whatever it can read, and reads that again.
func FuzzWorkspace(f *testing.F) {
	f.Add(workspace, patch, "")
	f.Add(workspace, "", "second")
	f.Fuzz(func(t *testing.T, text, patch, measurement string) {
		m, err := build(text, patch, measurement)
		if err != nil {
			_ = err.Error()
			return
		}
		if _, err := m.Checked(); err != nil && !strings.Contains(err.Error(), "parameter of interest") {
			t.Fatal(err)
		}
		if file, err := Write(m); err == nil {
			written := file.Text
			if _, err := Read("written", written); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func FuzzPatchset(f *testing.F) {
	f.Add(patchset("0"))
	w, _ := Read("w.json", []byte(workspace))
	f.Fuzz(func(_ *testing.T, text string) {
		set, err := ReadPatchset("s.json", []byte(text))
		if err != nil {
			_ = err.Error()
			return
		}
		for _, p := range set.Points {
			if patched, err := w.Patched(p.Patch, ""); err == nil {
				_, _ = patched.Model("")
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	m := &model.Model{}
	sample := model.Sample{Yields: []float64{math.Pi, math.E, math.Sqrt2}}
	for i := range 100 {
		name := fmt.Sprint("JET_EffectiveNP_", i)
		m.Parameters = append(m.Parameters, model.Systematic(name))
		sample.Rates = append(sample.Rates, model.Rate{Parameter: name, Up: math.Log2E, Down: math.Ln2})
		sample.Shapes = append(sample.Shapes, model.Shape{Parameter: name, Up: sample.Yields, Down: sample.Yields})
	}
	for i := range 50 {
		m.Channels = append(m.Channels, model.Channel{Name: fmt.Sprint(i), Data: sample.Yields, Samples: []model.Sample{sample}})
	}
	file, _ := Write(m)
	text := file.Text
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		w, _ := Read("", text)
		if _, err := w.Model(""); err != nil {
			b.Fatal(err)
		}
	}
}
