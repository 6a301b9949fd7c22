package study

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// baseline returns the model that projections start from. It has no data. If it had, and
// expectations are post-fit, its parameters and their measurements are moved to the fit at some values
// of the parameters of interest: as in package infer, the null for limits and the signal for significances.
func baseline(ctx context.Context, compiler *infer.Compiler, m *model.Model, expected infer.Expectation, values infer.Hypothesis) (*model.Model, error) {
	c, err := compiler.Compile(m)
	if err != nil {
		return nil, err
	}
	return c.Baseline(ctx, infer.Truth{Values: values, Fitted: m.HasData() && expected == infer.PostFit})
}

// scaled returns a model without data at k times the luminosity. Every yield grows by k, and so does each absolute
// error, which keeps the relative ones. The measurement of a parameter that shrinks is as if repeated k times.
func scaled(m *model.Model, k float64, shrink []string) *model.Model {
	result := *m
	result.Channels = mapped(m.Channels, func(c *model.Channel) {
		c.Samples = mapped(c.Samples, func(s *model.Sample) { *s = s.Times(k) })
	})
	result.Parameters = mapped(m.Parameters, func(p *model.Parameter) {
		if slices.ContainsFunc(shrink, func(pattern string) bool { return matches(pattern, p.Name) }) {
			p.Constraint = p.Constraint.Repeated(k)
		}
	})
	return &result
}

// matches reports whether a pattern fits a parameter's name, or that of its per-bin set.
func matches(pattern, name string) bool {
	set, _, _ := model.SplitElement(name)
	fits, _ := path.Match(pattern, set)
	return fits || pattern == "*" || pattern == name || pattern == set
}

// checkShrink refuses a pattern that fits no constrained parameter.
func checkShrink(m *model.Model, shrink []string) error {
	var sets []string
	constrained := slices.DeleteFunc(slices.Clone(m.Parameters), func(p model.Parameter) bool { return p.Constraint.Shape == model.Unconstrained })
	for _, p := range constrained {
		set, _, _ := model.SplitElement(p.Name)
		sets = append(sets, set)
	}
	for _, pattern := range shrink {
		if pattern != "*" && !slices.ContainsFunc(constrained, func(p model.Parameter) bool { return matches(pattern, p.Name) }) {
			return fmt.Errorf("no systematic uncertainty matches %q; %s", pattern, suggest.Phrase(pattern, slices.Compact(sets)))
		}
	}
	return nil
}
