// Command calibrate prints the tables of docs/calibration.md.
//
//	go run ./internal/cmd/calibrate ladder
//	go run ./internal/cmd/calibrate random
//	go run ./internal/cmd/calibrate coverage
//	go run ./internal/cmd/calibrate unbinned
//	go run ./internal/cmd/calibrate envelope
//	go run ./internal/cmd/calibrate measurements
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
)

func main() {
	experiments := flag.Int("experiments", 2000, "the number of simulated experiments per model, for coverage")
	toys := flag.Int("toys", 3000, "the number of toys per hypothesis in a reference")
	first := flag.Int("first", 4000, "the seed of the first random model; those below 4000 served for tuning")
	models := flag.Int("models", 300, "the number of random models")
	flag.Parse()
	ctx := context.Background()
	var err error
	switch subjects := map[string][]subject{"ladder": ladder(), "random": random(*first, *models)}[flag.Arg(0)]; {
	case subjects != nil:
		var records [len(kinds)]record
		if records, err = compare(ctx, subjects, converged(ctx, *toys)); err == nil {
			printAccuracy(os.Stdout, records)
		}
	case flag.Arg(0) == "coverage":
		err = printCoverage(ctx, os.Stdout, *experiments)
	case flag.Arg(0) == "unbinned":
		err = printUnbinnedCoverage(ctx, os.Stdout, *experiments)
	case flag.Arg(0) == "envelope":
		err = printEnvelopeCoverage(ctx, os.Stdout, *experiments)
	case flag.Arg(0) == "measurements":
		err = printMeasurements(ctx, os.Stdout, *experiments)
	default:
		err = fmt.Errorf("the table is %q; choose ladder, random, coverage, unbinned, envelope or measurements", flag.Arg(0))
	}
	if err != nil {
		log.Fatal(err)
	}
}
