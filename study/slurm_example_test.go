package study_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/study"
)

func ExampleSlurm() {
	ctx := context.Background()
	grid, err := load.Grid("analysis.yaml", load.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var result *study.GridResult
	cluster := study.Slurm{Folder: "work", Tasks: 200, Options: []string{"--time=2:00:00"}}
	err = cluster.Run(ctx, func(work study.Work) (err error) {
		result, err = study.Grid(ctx, grid, study.GridOptions{Work: work})
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Contour("observed").End)
}
