package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// A SignalReach holds the luminosities that one signal of a grid needs.
type SignalReach struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
	// Error says why the search for its luminosities failed.
	Error string `json:"error,omitempty"`
	// Evidence, Discovery, Exclusion and ExclusionError are as in a ReachResult. They are NaN unless the option PerPoint is set.
	Evidence       float64      `json:"lumi_evidence"`
	Discovery      float64      `json:"lumi_discovery"`
	Exclusion      float64      `json:"lumi_exclusion"`
	ExclusionError float64      `json:"lumi_exclusion_mc_error,omitempty"`
	Method         infer.Method `json:"method,omitempty"`
}

// listSignals returns the grid's points, without their luminosities.
func (s *survey) listSignals() []SignalReach {
	signals := make([]SignalReach, len(s.Points))
	for i, p := range s.Points {
		signals[i] = SignalReach{Name: p.Name, Values: p.Values, Evidence: missing, Discovery: missing, Exclusion: missing}
	}
	return signals
}

// A pointFailure ends the work on one signal, and not the study.
type pointFailure struct{ error }

// findThresholds solves for the luminosities of each signal, as Reach does for one.
func (s *survey) findThresholds(ctx context.Context, options ReachOptions, r *GridReachResult) error {
	results, failures := make([]ReachResult, len(s.Points)), make([]pointFailure, len(s.Points))
	err := share(ctx, s.options.Options, options.Work, len(s.Points), func(i int, own infer.Options, work Work) error {
		p := projector{options: options, result: &results[i]}
		p.options.Options, p.options.Work = own, work
		err := s.solvePoint(ctx, p, s.Points[i], &r.Signals[i])
		if errors.As(err, &failures[i]) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	_, highest := options.searched()
	for i := range r.Signals {
		signal := &r.Signals[i]
		signal.Method = results[i].Method
		r.Method, r.ToyFits = max(r.Method, signal.Method), r.ToyFits+results[i].ToyFits
		if failures[i].error != nil {
			signal.Error = failures[i].Error()
			r.Failures = append(r.Failures, signal.Name+" "+signal.Error)
		} else if math.IsNaN(signal.Evidence + signal.Discovery + signal.Exclusion) {
			r.Notes = union(r.Notes, []string{fmt.Sprintf("where a signal lacks a luminosity, none up to %.3g/fb is enough", highest)})
		}
	}
	return nil
}

func (s *survey) solvePoint(ctx context.Context, p projector, point model.Point, signal *SignalReach) error {
	significance := s.measurer(ctx, p.options, point, infer.Discovery)
	reach := func(luminosity *float64, z float64) func() error {
		return func() (err error) {
			*luminosity, _, err = p.find(fmt.Sprintf("%g sigma", z), func(luminosity float64, options infer.Options) (gain, error) {
				at, err := significance(luminosity, options)
				return significanceGain(at.ExpectedZ, z, at.summary()), err
			})
			return err
		}
	}
	limit := s.measurer(ctx, p.options, point, infer.Exclusion)
	return toys.Each(reach(&signal.Evidence, evidence), reach(&signal.Discovery, discovery), func() (err error) {
		signal.Exclusion, signal.ExclusionError, err = p.find("exclusion", func(luminosity float64, options infer.Options) (gain, error) {
			at, err := limit(luminosity, options)
			mcError := cmp.Or(at.Errors, &PointErrors{}).ExpectedLimit[median]
			return limitGain(at.ExpectedLimit[median], mcError, s.options.Mu, at.summary()), err
		})
		return err
	})
}

// measurer returns what answers a question about one signal at any luminosity.
func (s survey) measurer(ctx context.Context, options ReachOptions, point model.Point, only infer.Question) func(float64, infer.Options) (Point, error) {
	s.Grid = &model.Grid{Points: []model.Point{point}}
	s.axes = nil // so that the limit, and not CLs, gets the chosen method
	base := s.atBaseline(ctx, only)
	base.Points[0].Model = sync.OnceValues(base.Points[0].Model)
	return func(luminosity float64, own infer.Options) (Point, error) {
		projected := base.times(luminosity/options.Luminosity, options.Shrink)
		own.Only, own.ExpectedOnly = only, true
		at, err := projected.point(ctx, projected.Points[0], own, options.Work)
		if err == nil && at.Error != "" {
			err = pointFailure{fmt.Errorf("at %.4g/fb: %s", luminosity, at.Error)}
		}
		return at, err
	}
}

func (p *Point) summary() infer.Summary { return infer.Summary{Method: p.Method, ToyFits: p.ToyFits} }
