// Command calibrate prints the tables of docs/calibration.md.
//
//	go run ./internal/cmd/calibrate ladder
//	go run ./internal/cmd/calibrate coverage
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
)

func main() {
	experiments := flag.Int("experiments", 300, "the number of simulated experiments per model, for coverage")
	flag.Parse()
	var err error
	switch flag.Arg(0) {
	case "ladder":
		err = printLadder(context.Background(), os.Stdout)
	case "coverage":
		err = printCoverage(context.Background(), os.Stdout, *experiments)
	default:
		err = fmt.Errorf("the table is %q; choose ladder or coverage", flag.Arg(0))
	}
	if err != nil {
		log.Fatal(err)
	}
}
