package study

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

func TestAGridCompilesItsBackgroundOnce(t *testing.T) {
	grid := &model.Grid{Labels: []string{"signal"}}
	for signal := 10.0; signal < 60; signal += 10 {
		counting := synthetic.Counting{Bins: 3, Signal: signal, Background: 100, BackgroundNorm: 0.1, Tilt: 0.2}
		grid.Points = append(grid.Points, model.Point{
			Name: fmt.Sprint(signal), Values: []float64{signal}, Model: func() (*model.Model, error) { return counting.Model(0), nil },
		})
	}
	s, err := newSurvey(t.Context(), grid, GridOptions{Options: infer.Options{Method: infer.Asymptotic}, GlobalToys: 100})
	if err != nil {
		t.Fatal(err)
	}
	if r, err := s.run(t.Context()); err != nil || r.Failed > 0 {
		t.Fatal(r, err)
	}
	// The compiler keeps each background that it has compiled.
	if n := reflect.ValueOf(s.compiler).Elem().FieldByName("backgrounds").FieldByName("backgrounds").Len(); n != 1 {
		t.Errorf("%d backgrounds were compiled", n)
	}
}
