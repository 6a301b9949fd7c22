package export_test

import (
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/export"
	"github.com/wilks-hep/wilks/load"
)

func ExampleModel() {
	m, err := load.Model("../examples/workspace/background.json", load.Options{
		Patches: []string{"../examples/workspace/signal.json"},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := export.Model(m, export.HS3)
	if err != nil {
		log.Fatal(err)
	}
	// result.Text is the file.
	fmt.Println(len(result.Changes), "changes")
	// Output: 0 changes
}
