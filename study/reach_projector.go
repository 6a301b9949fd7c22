package study

import (
	"cmp"
	"context"
	"fmt"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// A projector asks about the baselines at any luminosity.
type projector struct {
	ctx                context.Context
	background, signal *model.Model
	options            ReachOptions
	result             *ReachResult
	// summaries has those of each point's significance and limit.
	summaries [][2]infer.Summary
}

// The places of the two questions in a projector's summaries.
const ofSignificance, ofLimit = 0, 1

// fill finds the results at some of the points.
func (p projector) fill(points []int) error {
	return share(p.ctx, p.options.Options, p.options.Work, len(points), func(k int, own infer.Options, work Work) error {
		point, summaries := &p.result.Points[points[k]], &p.summaries[points[k]]
		return toys.Each(func() error {
			test, err := p.significance(point.Luminosity, own, work)
			if err == nil {
				point.ExpectedZ, point.AsimovZ, summaries[ofSignificance] = test.ExpectedZ, test.AsimovZ, test.Summary
				point.ZError = cmp.Or(test.Errors, &infer.TestErrors{}).ExpectedZ
			}
			return err
		}, func() error {
			limit, err := p.limit(point.Luminosity, own, work)
			if err == nil {
				point.ExpectedLimit, point.Errors, summaries[ofLimit] = limit.ExpectedLimit, limit.Errors, limit.Summary
				point.Lower = lowerOf(limit)
			}
			return err
		})
	})
}

// confirmed reports whether the formulae held for a question at both ends of the range, and a luminosity lies between. They then
// hold there too: their error from few events falls with the luminosity, and that from systematics rises.
func (p projector) confirmed(question int, luminosity float64) bool {
	points, last := p.result.Points, len(p.summaries)-1
	return luminosity > points[0].Luminosity && luminosity < points[last].Luminosity &&
		p.summaries[0][question].Method == infer.Asymptotic && p.summaries[last][question].Method == infer.Asymptotic
}

// project asks a question about a baseline at a luminosity.
func project[R any](p projector, base *model.Model, luminosity float64, options infer.Options, work Work,
	question func(context.Context, *model.Model, infer.Options) (R, error),
) (R, error) {
	m := scaled(base, luminosity/p.options.Luminosity, p.options.Shrink)
	options.Progress = nil
	result, err := question(p.ctx, m, work.Batches(m, options))
	if err != nil {
		err = fmt.Errorf("at %.4g/fb: %w", luminosity, err)
	}
	return result, err
}

func (p projector) significance(luminosity float64, options infer.Options, work Work) (*infer.TestResult, error) {
	options.Only, options.Mu = infer.Discovery, 1
	if p.confirmed(ofSignificance, luminosity) {
		options.Method = infer.Asymptotic
	}
	return project(p, p.signal, luminosity, options, work, infer.Test)
}

func (p projector) limit(luminosity float64, options infer.Options, work Work) (*infer.LimitResult, error) {
	if p.confirmed(ofLimit, luminosity) {
		options.Method = infer.Asymptotic
	}
	return project(p, p.background, luminosity, options, work, infer.Limit)
}
