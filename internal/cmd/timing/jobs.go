package main

import (
	"context"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/export"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/sample"
	"github.com/wilks-hep/wilks/study"
)

// A job is a command line, and the calls that do its work from Python and Go. A call on a model finds it in memory; the others read their files.
type job struct {
	command string
	python  string
	call    func(context.Context, input) error
}

func onModel[O, R any](f func(context.Context, *model.Model, O) (R, error), options O) func(context.Context, input) error {
	return func(ctx context.Context, in input) error { return errorOf(f(ctx, in.model, options)) }
}

func onSample(f func(context.Context, *sample.Sample) error) func(context.Context, input) error {
	return func(ctx context.Context, in input) error {
		rows, err := load.Columns(in.path("values.csv"))
		if err != nil {
			return err
		}
		s, err := sample.New(rows.Columns[0], sample.Weights{})
		if err != nil {
			return err
		}
		return f(ctx, s)
	}
}

func errorOf[R any](_ R, err error) error { return err }

func jobs() []job {
	asymptotic := infer.Options{Method: infer.Asymptotic}
	return []job{
		{"test --method asymptotic {}", `model.test(method="asymptotic")`, onModel(infer.Test, asymptotic)},
		{"test {}", "model.test()", onModel(infer.Test, infer.Options{})},
		{"limit --method asymptotic {}", `model.limit(method="asymptotic")`, onModel(infer.Limit, asymptotic)},
		{"limit {}", "model.limit()", onModel(infer.Limit, infer.Options{})},
		{"interval {}", "model.interval()", onModel(infer.Interval, infer.Options{})},
		{"fit {}", "model.fit()", onModel(infer.Fit, infer.FitOptions{})},
		{"rank {}", "model.rank()", onModel(infer.Rank, infer.RankOptions{})},
		{"scan {}", "model.scan()", onModel(infer.Scan, infer.ScanOptions{})},
		{"validate {}", "model.validate()", onModel(infer.Validate, infer.ValidateOptions{Truth: infer.Truth{Mu: 1}})},
		{"posterior {}", "model.posterior()", onModel(bayes.Posterior, bayes.Options{})},
		{"reach {} --lumi 100", "model.reach(lumi=100)", onModel(study.Reach, study.ReachOptions{Luminosity: 100})},
		{"report {} -o {dir}/report.html", "model.report()", nil},
		{"inspect {}", `wilks.inspect("{}")`, func(_ context.Context, in input) error {
			return errorOf(load.Inspect(in.path("workspace.json"), load.Options{}))
		}},
		{"convert {}", "model.convert()", func(_ context.Context, in input) error { return errorOf(export.Model(in.model, export.Pyhf)) }},
		{"combine {labelled}", `wilks.combine(("a", "{}"), ("b", "{}"))`, nil},
		{"grid {dir}/analysis.yaml", `wilks.load("{dir}/analysis.yaml").grid()`, func(ctx context.Context, in input) error {
			grid, err := load.Grid(in.path("analysis.yaml"), load.Options{})
			if err != nil {
				return err
			}
			return errorOf(study.Grid(ctx, grid, study.GridOptions{}))
		}},
		{"cuts {signal} --background {dir}/bins.csv:background", `wilks.cuts(signal="{dir}/bins.csv:signal_2500", background="{dir}/bins.csv:background")`, nil},
		{"init {dir}/bins.csv -o -", "", func(_ context.Context, in input) error { return errorOf(load.Draft(".", in.path("bins.csv"))) }},
		{"data describe {dir}/values.csv", `wilks.data.describe("{dir}/values.csv")`, onSample(func(_ context.Context, s *sample.Sample) error {
			return errorOf(s.Describe(sample.DescribeOptions{}))
		})},
		{"data fit {dir}/values.csv", `wilks.data.fit("{dir}/values.csv")`, onSample(func(ctx context.Context, s *sample.Sample) error {
			return errorOf(s.Fit(ctx, sample.FitOptions{}))
		})},
		{"dist gamma:3,0.5 --sample {n}", `wilks.dist("gamma", 3, 0.5, sample={n})`, func(ctx context.Context, in input) error {
			return errorOf(mc.Draw(ctx, dist.Gamma{Shape: 3, Rate: 0.5}, in.values, mc.Stream(1)))
		}},
		{"simulate integral x*y x=0,1 y=0,1 -n {n}", `wilks.simulate.integral("x*y", {"x": (0, 1), "y": (0, 1)}, draws={n})`, nil},
		{"propagate a*b a=2+-0.1 b=3+-5% -n {n}", `wilks.propagate("a*b", a=(2, 0.1), b="3+-5%", draws={n})`, nil},
	}
}
