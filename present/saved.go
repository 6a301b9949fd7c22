package present

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/study"
)

// A Saved is the JSON of a result or of a report, read back to be drawn.
type Saved struct {
	name    string
	figures []savedFigure
}

// A savedFigure is one figure of one result.
type savedFigure struct {
	NamedFigure
	result any
}

// savedTypes tells the results apart by keys that every version writes. A file has the first type whose keys it holds.
var savedTypes = []struct {
	keys  []string
	empty func() any
}{
	{[]string{"findings", "model_digest"}, empty[report.Result]},
	{[]string{"p0_obs", "CLs_obs", "CLs_exp", "cl"}, empty[infer.TestResult]},
	{[]string{"limit_obs", "limit_exp", "scan", "cl"}, empty[infer.LimitResult]},
	{[]string{"interval", "mu_hat", "cl"}, empty[infer.IntervalResult]},
	{[]string{"twice_nll", "parameters", "correlation", "yields"}, empty[infer.FitResult]},
	{[]string{"impacts", "total", "statistical"}, empty[infer.RankResult]},
	{[]string{"parameters", "line"}, empty[infer.ScanResult]},
	{[]string{"parameters", "plane"}, empty[infer.ScanResult]},
	{[]string{"bias", "pull_mean"}, empty[infer.ValidateResult]},
	{[]string{"indices", "injected"}, empty[infer.FunctionsResult]},
	{[]string{"prior", "density", "limit_obs", "cl"}, empty[bayes.Result]},
	{[]string{"axes", "points", "contours", "cl"}, empty[study.GridResult]},
	{[]string{"axes", "points", "lumi", "cl"}, empty[study.GridReachResult]},
	{[]string{"lumi_discovery", "points", "cl"}, empty[study.ReachResult]},
	{[]string{"keep", "best", "roc", "points"}, empty[study.CutsResult]},
}

func empty[R any]() any { return new(R) }

// Open reads a saved result of any Kind, or a report's. The file may be gzipped, or "-" for standard input.
func Open(path string) (*Saved, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(files.Name(path), text)
}

// Parse is Open for a text. Errors call it by name.
func Parse(name string, text []byte) (*Saved, error) {
	result, err := parseResult(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	results := []any{result}
	if r, isReport := result.(*report.Result); isReport {
		results = resultsOf(r)
	}
	s, seen := &Saved{name: name}, map[string]int{}
	for _, result := range results {
		for _, f := range KindOf(result).Figures {
			seen[f.Name]++
			if n := seen[f.Name]; n > 1 {
				f.Name = fmt.Sprint(f.Name, "-", n)
			}
			s.figures = append(s.figures, savedFigure{f, result})
		}
	}
	if s.figures == nil {
		return nil, fmt.Errorf("%s: the report holds no result; make it again", name)
	}
	return s, nil
}

func parseResult(text []byte) (any, error) {
	keys, err := jsonio.ResultKeys(text)
	if err != nil {
		return nil, err
	}
	for _, t := range savedTypes {
		if !slices.ContainsFunc(t.keys, func(key string) bool { return !keys[key] }) {
			result := t.empty()
			return result, jsonio.Locate(text, jsonio.UnmarshalResult(text, result))
		}
	}
	return nil, errors.New("it is no whole result of test, limit, interval, fit, rank, scan, validate, functions, posterior, grid, reach, cuts or report; " +
		"merge shards first, and draw any other calculation as it is made")
}

// resultsOf lists what a report holds, its main result first.
func resultsOf(r *report.Result) []any {
	return slices.Concat(made(r.Grid), made(r.Limit), made(r.Interval), made(r.Test), made(r.Fit), made(r.Rank),
		made(r.Scan), made(r.OtherScans...), made(r.Plane), made(r.Posterior))
}

func made[R any](results ...*R) []any {
	return each(only(results, func(r *R) bool { return r != nil }), func(r *R) any { return r })
}

// Result returns the result, such as an *infer.FitResult, or the main one of a report.
func (s *Saved) Result() any { return s.figures[0].result }

// Figures lists the figures, the usual one first. Where a report has several of a name, the second ends in "-2".
func (s *Saved) Figures() []NamedFigure {
	return each(s.figures, func(f savedFigure) NamedFigure { return f.NamedFigure })
}

// Figure draws the figure of a name, or with no name the usual one. It says what the result lacks for it, if anything.
func (s *Saved) Figure(name string) (figure plot.Figure, err error) {
	err = s.use(name, func(f savedFigure) error {
		figure = f.Draw(f.result)
		return nil
	})
	return figure, err
}

// ChannelFigures is Figure for each channel.
func (s *Saved) ChannelFigures(name string) (figures []ChannelFigure, err error) {
	err = s.use(name, func(f savedFigure) error {
		if !f.ByChannel() {
			return fmt.Errorf("it is not drawn for each channel; leave %s out of the file's name", ChannelPlaceholder)
		}
		figures = f.channels(f.result)
		return nil
	})
	return figures, err
}

// ChannelFigure is Figure for the channel of a name.
func (s *Saved) ChannelFigure(name, channel string) (figure plot.Figure, err error) {
	err = s.use(name, func(f savedFigure) error {
		if !f.ByChannel() {
			return errors.New(`it is not drawn for each channel, as a fit's "prefit" and "postfit" are; choose one of those, or no channel`)
		}
		figures := f.channels(f.result)
		channels := each(figures, func(c ChannelFigure) string { return c.Channel })
		i := slices.Index(channels, channel)
		if i < 0 {
			return fmt.Errorf("there is no channel %q; %s", channel, suggest.Phrase(channel, channels))
		}
		figure = figures[i].Figure
		return nil
	})
	return figure, err
}

// use finds a figure that the result can give. The functions that draw trust the lengths and indices of a result, so one that was edited may make them fail.
func (s *Saved) use(name string, draw func(savedFigure) error) (err error) {
	names := each(s.figures, func(f savedFigure) string { return f.Name })
	i := either(name == "", 0, slices.Index(names, name))
	if i < 0 {
		return fmt.Errorf("%s: a result of %s has no figure %q; %s", s.name, KindOf(s.Result()).Name, name, suggest.Phrase(name, names))
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = inconsistency(fault)
		}
		if err != nil {
			err = fmt.Errorf("%s: the figure %q cannot be drawn: %w", s.name, names[i], err)
		}
	}()
	if err := s.figures[i].Check(s.figures[i].result); err != nil {
		return err
	}
	return draw(s.figures[i])
}

func inconsistency(fault any) error {
	const message = "parts of the result are missing or do not fit together; save it again, and do not edit it"
	if _, isIndexOrNil := fault.(runtime.Error); isIndexOrNil {
		return errors.New(message)
	}
	return fmt.Errorf("%s (%v)", message, fault)
}

// FiguresText lists the figures of a saved result, and says what it lacks for any.
func FiguresText(s *Saved) (t Text) {
	t.Row("Figure", "Shows")
	for _, f := range s.figures {
		if _, err := s.Figure(f.Name); err != nil {
			t.Row(f.Name, "nothing, as "+errors.Unwrap(err).Error())
		} else {
			t.Row(f.Name, f.About)
		}
	}
	return t
}
