package main

import (
	"errors"
	"path/filepath"

	"go-hep.org/x/hep/groot/riofs"
	"go-hep.org/x/hep/groot/rtree"
)

// writeEvents writes a flat tree of signal events, each with its missing momentum and weight.
func writeEvents(dir string) error {
	var event struct {
		Missing float32 `groot:"met"`
		Weight  float32 `groot:"weight"`
	}
	file, err := riofs.Create(filepath.Join(dir, "events.root"))
	if err != nil {
		return err
	}
	tree, err := rtree.NewWriter(file, "events", rtree.WriteVarsFromStruct(&event), rtree.WithoutCompression())
	if err != nil {
		return errors.Join(err, file.Close())
	}
	random := stream(50)
	for i := 0; i < 1000 && err == nil; i++ {
		event.Missing, event.Weight = float32(lowMissing+220*random.ExpFloat64()), 0.028
		_, err = tree.Write()
	}
	return errors.Join(err, tree.Close(), file.Close())
}
