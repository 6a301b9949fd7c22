package load_test

import (
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/load"
)

func ExampleModel() {
	m, err := load.Model("../examples/workspace/background.json", load.Options{
		Patches:  []string{"../examples/workspace/signal.json"},
		Channels: []string{"SR*"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range m.Channels[0].Samples {
		fmt.Println(s.Name, s.Yields, s.Uses(m.POI))
	}
	// Output:
	// top [52 21 7.5] false
	// diboson [14 9 5] false
	// signal [3 8 11] true
}

func ExampleGrid() {
	grid, err := load.Grid("../examples/workspace/background.json", load.Options{
		Patchset: "../examples/workspace/patchset.json",
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, point := range grid.Points {
		m, err := point.Model()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(grid.Labels, point.Values, m.Channels[0].Samples[2].Yields)
	}
	// Output:
	// [mass] [400] [14 22 12]
	// [mass] [600] [3 8 11]
	// [mass] [800] [0.5 1.8 4.5]
}
