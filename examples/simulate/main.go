// Simulate writes the example histograms. They come from toy formulas, not from an
// event generator or any experiment. From the repository's root:
//
//	go run ./examples/simulate examples
package main

import (
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"

	"go-hep.org/x/hep/groot/rhist"
	"go-hep.org/x/hep/groot/riofs"
	"go-hep.org/x/hep/hbook"
	"gonum.org/v1/gonum/stat/distuv"
)

// luminosity is in inverse picobarns.
const luminosity = 140e3

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: simulate FOLDER")
	}
	if err := errors.Join(writeResonance(os.Args[1]), writeStop(os.Args[1]), writeEvents(os.Args[1]), writeBump(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func stream(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 2027)) }

// A folder holds histograms in the order in which they are written.
type folder []*hbook.H1D

func (f *folder) add(name string, h *hbook.H1D) {
	h = h.Clone()
	h.Annotation()["name"], h.Annotation()["path"] = path.Base(name), name
	*f = append(*f, h)
}

func (f folder) write(parts ...string) error {
	name := filepath.Join(parts...)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := riofs.Create(name)
	if err != nil {
		return err
	}
	for _, h := range f {
		err = errors.Join(err, riofs.Dir(file).Put(h.Annotation()["path"].(string), rhist.NewH1DFrom(h)))
	}
	return errors.Join(err, file.Close())
}

// observe draws Poisson counts about the sum of some histograms.
func observe(random *rand.Rand, expected ...*hbook.H1D) *hbook.H1D {
	data := hbook.NewH1D(expected[0].Len(), expected[0].XMin(), expected[0].XMax())
	for i, bin := range data.Binning.Bins {
		mean := 0.0
		for _, h := range expected {
			mean += h.Value(i)
		}
		for range int(distuv.Poisson{Lambda: mean, Src: random}.Rand()) {
			data.Fill(bin.XMid(), 1)
		}
	}
	return data
}

func scaled(h *hbook.H1D, factor float64) *hbook.H1D {
	h = h.Clone()
	h.Scale(factor)
	return h
}
