package present_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
)

func Example() {
	m, err := load.Model("../examples/workspace/background.json", load.Options{Patches: []string{"../examples/workspace/signal.json"}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := infer.Limit(context.Background(), m, infer.Options{Method: infer.Asymptotic})
	if err != nil {
		log.Fatal(err)
	}
	figure := present.Limit(result).With(plot.Style{Caption: []string{`140 fb$^{-1}$`}})
	pdf, err := figure.Encode(".pdf") // or figure.Save("limit.pdf")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(pdf[:4]), figure.Panels[0].X.Label)
	// Output: %PDF Signal strength $\mu$
}
