package serve

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/model"
)

// counting answers any command with a model of one bin: 3 mu + 5 events, of which 7 were seen.
type counting struct{}

func (counting) Progress() string          { return "" }
func (counting) Reword(text string) string { return text }
func (counting) Run(_ context.Context, call *Call) error {
	call.Made = &Model{Kept: compiled.Keep(&model.Model{
		POI:        "mu",
		Parameters: []model.Parameter{{Name: "mu", Init: 1, Max: 100}},
		Channels: []model.Channel{{Name: "SR", Data: []float64{7}, Samples: []model.Sample{
			{Name: "signal", Yields: []float64{3}, Factors: []model.Factor{{Parameter: "mu"}}}, {Name: "background", Yields: []float64{5}}}}},
	}, nil)}
	return nil
}

func frame(text string, numbers ...float64) []byte {
	whole := binary.LittleEndian.AppendUint64(nil, uint64(len(text)))
	whole = append(binary.LittleEndian.AppendUint64(whole, uint64(8*len(numbers))), text...)
	whole, _ = binary.Append(whole, binary.LittleEndian, numbers)
	return whole
}

type answer struct {
	Error, Fault string
	numbers      []float64
}

// exchange makes model 1, and returns the replies to some further frames.
func exchange(t *testing.T, frames ...[]byte) (answers []answer, err error) {
	t.Helper()
	const currentFolder = `{"Command":["load"],"Keep":1,"Folder":[0,1]}`
	load := append(frame(currentFolder), '.')
	load[prefixSize/2] = 1
	var out bytes.Buffer
	err = Serve(t.Context(), bytes.NewReader(slices.Concat(append([][]byte{load}, frames...)...)), &out, counting{})
	for out.Len() > 0 {
		text, payload := binary.LittleEndian.Uint64(out.Next(8)), binary.LittleEndian.Uint64(out.Next(8))
		a := answer{numbers: make([]float64, payload/8)}
		if err := errors.Join(json.Unmarshal(out.Next(int(text)), &a), binary.Read(&out, binary.LittleEndian, a.numbers)); err != nil {
			t.Fatal(err)
		}
		answers = append(answers, a)
	}
	return answers[1:], err
}

func TestAKeptModelIsEvaluatedUntilItIsDropped(t *testing.T) {
	const ask = `"Model":1,"Likelihood":{"Ask":"nll","X":[0,16],"Rows":2}}`
	answers, err := exchange(t, frame("{"+ask, 0, 2), frame(`{"Drop":[1],`+ask, 0, 2))
	if err != nil || len(answers) != 2 || len(answers[0].numbers) != 2 {
		t.Fatal(answers, err)
	}
	for i, mean := range []float64{5, 11} {
		if got, want := answers[0].numbers[i], mean-7*math.Log(mean)+math.Log(5040); math.Abs(got-want) > 1e-12 {
			t.Errorf("at a mean of %v the value is %v, want %v", mean, got, want)
		}
	}
	if !strings.Contains(answers[1].Error, "no model 1") {
		t.Errorf("a dropped model gives %+v", answers[1])
	}
}

func TestTheDataOfABlindedChannelAreNotDescribed(t *testing.T) {
	var call Call
	_ = counting{}.Run(t.Context(), &call)
	m := *call.Made.Source
	masked := m.Channels[0]
	masked.Name, masked.Blinded = "masked", true
	m.Channels = append(m.Channels, masked)
	call.Model = &Model{Kept: compiled.Keep(&m, nil)}
	if err := (likelihoodRequest{Ask: "describe"}).answer(t.Context(), &call); err != nil {
		t.Fatal(err)
	}
	if channels := call.Result.(description).Channels; channels[0].Data[0] != 7 || !math.IsNaN(channels[1].Data[0]) {
		t.Errorf("the channels are %+v", channels)
	}
}

func TestAFrameThatIsCutShortEndsTheEngine(t *testing.T) {
	whole := frame(`{"Model":1}`, 1)
	if _, err := exchange(t, whole[:len(whole)-1]); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the error is %v", err)
	}
}

func FuzzRequests(f *testing.F) {
	for _, seed := range []string{
		`{"Model":1,"Likelihood":{"Ask":"toy","X":[0,8],"Rows":3}}`,
		`{"Model":1,"Keep":2,"Likelihood":{"Ask":"with data","Histograms":[{"Numbers":[8,8]}],"Data":{"Auxiliary":[0,8]}}}`,
		`{"Model":1,"Likelihood":{"Ask":"yields","X":[8,99]}}`,
		`{"Command":["load"],"Inputs":{"<h>":{"As":"histogram","Cells":{"Axes":[{"Edges":[0,16]}],"Sums":[0,24]}}}}`,
		`{"Command":["load"],"Inputs":{"<m>":{"As":"matrix","Cells":{"Axes":[{"Edges":[0,16]}],"Sums":[0,24]}}}}`,
		`{"Command":["load"],"Inputs":{"<c>":{"As":"columns","Names":["x"],"Rows":[[0,24]]}}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var r request
		const mostRows = 1000
		if newReceiver(bytes.NewReader(frame(text, 1, 2, 3))).receive(&r) != nil || r.Likelihood.Rows > mostRows || len(r.Folder) > 0 {
			return
		}
		answers, err := exchange(t, frame(text, 1, 2, 3))
		if err != nil || len(answers) != 1 || strings.Contains(answers[0].Error, "has a bug") {
			t.Errorf("the answers are %+v, and the error is %v", answers, err)
		}
	})
}
