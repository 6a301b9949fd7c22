package cli

import (
	"html"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	twoBins   = " --signal 12,11 --background 50,52 --background-error 3,7 --data 66,60"
	resonance = " ../../examples/resonance/analysis.yaml"
	onePoint  = resonance + " --point 1200"
	stop      = " ../../examples/stop/analysis.yaml"
)

// printed gives lines that each command must print. A {path} stands for a number of the command's own JSON, and
// {-path} for its negative. Paths that start with a dot go on from the last line that starts with @.
var printed = map[string]string{
	"test --method toys --toys 400 --power --test-poi 1.5" + twoBins: `
		Significance Z {Z_obs} ± {mc_error.Z_obs}
		p-value p0 {p0_obs} ± {mc_error.p0_obs}
		Expected Z at mu = 1 (post-fit) {Z_exp} ± {mc_error.Z_exp}
		Best-fit mu {mu_hat}
		Power {discovery.power.power} ± {discovery.power.power_mc_error}
		Exclusion: mu = {test_poi} is not excluded at 95% CL.
		CLs {CLs_obs} ± {mc_error.CLs_obs}
		CLs+b {CLsb} ± {mc_error.CLsb}
		CLb {CLb} ± {mc_error.CLb}
		Size {exclusion.power.size} ± {exclusion.power.size_mc_error}
		Method: {toys} toys, seed {seed}; ± is the Monte Carlo error (as requested).`,
	"test --test-poi 3" + twoBins: `
		Exclusion: mu = 3 is excluded at 95% CL.
		Expected CLs (post-fit) {CLs_exp.0} {CLs_exp.1} {CLs_exp.2} {CLs_exp.3} {CLs_exp.4}`,
	"limit --cl 0.9" + twoBins: `
		Observed limit: mu above {limit_obs} ± {mc_error.limit_obs} is excluded at 90% CL.`,
	"limit --method asymptotic" + twoBins: `
		Expected limit (post-fit) {limit_exp.0} {limit_exp.1} {limit_exp.2} {limit_exp.3} {limit_exp.4}`,
	"limit --asimov 1" + twoBins:       `Asimov limit: mu above {limit_obs} ± {mc_error.limit_obs} is excluded at 95% CL.`,
	"limit --signal 5 --background 90": `With no signal, mu above {limit_exp.2} is expected to be excluded at 95% CL.`,
	"test ../../examples/eft.yaml --null cW=2": `
		p-value p0 {p0_obs} ± {mc_error.p0_obs}
		-2 ln L above the best fit {discovery.observed}
		Best-fit cW {best_fit.cW}`,
	"interval ../../examples/eft.yaml --method asymptotic": `
		At 95% CL, cW lies between {intervals.0.0} and {intervals.0.1}, or between {intervals.1.0} and {intervals.1.1}. The best fit is {mu_hat}.
		At 95% CL, cB lies between {others.0.interval.0} and {others.0.interval.1}. The best fit is {others.0.mu_hat}.`,
	"limit ../../examples/eft.yaml --method asymptotic": `
		Observed limit: cW below {lower.limit_obs} is excluded at 95% CL.
		Observed limit: cB above {others.0.limit_obs} is excluded at 95% CL.`,
	"interval" + twoBins: `At 95% CL, mu lies between {interval.0} and {interval.1}. The best fit is {mu_hat}.`,
	"fit --yields --minos *" + twoBins: `
		Best fit: mu = {mu_hat} ± {mu_error}, with the 68% profile interval from {mu_interval.0} to {mu_interval.1}.
		Twice the negative log-likelihood is {twice_nll}.
		@goodness_of_fit
		Saturated likelihood {.saturated.statistic} {.dof} {.saturated.p_value}
		Pearson's chi-square {.pearson.statistic} {.dof} {.pearson.p_value}
		@parameters.2
		background_error_SR[1] {.value} ± {.error} {.pull} {.constraint} {.interval.0} to {.interval.1}
		@yields.0
		background {.prefit.samples.1.sum} ± {.prefit.samples.1.sum_error} {.postfit.samples.1.sum} ± {.postfit.samples.1.sum_error}
		Total {.prefit.total.sum} ± {.prefit.total.sum_error} {.postfit.total.sum} ± {.postfit.total.sum_error}
		Data 126 126`,
	"fit --yields --asimov 1" + twoBins: `Asimov data 125 125`,
	"rank" + twoBins: `
		Best fit: mu = {mu_hat}
		Total {-total.down} {total.up} {global.total}
		Statistical {-statistical.down} {statistical.up} {global.statistical}
		Systematic {-systematic.down} {systematic.up} {global.systematic}
		@impacts.0
		background_error_SR[1] {.postfit.down} {.postfit.up} {.prefit.down} {.prefit.up} {.global} {.pull} {.constraint}`,
	"scan --points 9" + twoBins: `
		@parameters.0
		mu {.best_fit} {.interval.0} to {.interval.1} {.values.0} to {.values.8}
		@line.regions.0
		68% region (-2 ln L rises by {.level}): {.intervals.0.0} to {.intervals.0.1}`,
	"functions --method asymptotic " + envelopeExample: `
		@indices.0.functions.1
		power_law {.twice_nll} {.penalty} {.twice_delta_nll} {.goodness_of_fit.saturated.statistic} {.goodness_of_fit.dof} {.goodness_of_fit.saturated.p_value} no
		power_law power = {.parameters.0.value} ± {.parameters.0.error}
		@indices.0.f_tests.0
		parabola line {.likelihood_ratio.statistic} {.likelihood_ratio.p_value} - - asymptotic
		Recommended orders: parabola.
		@indices.0.biases.1
		exponential power_law {.spurious} {.spurious_events} {.share_of_error}`,
	"limit --method asymptotic " + envelopeExample: `
		@choices.0.twice_delta_nll
		function cubic exponential {.0}, power_law {.1}, line {.2}, parabola {.3}`,
	"validate --toys 200" + twoBins: `
		Bias {bias.value} ± {bias.mc_error} 0
		Variance {variance.value} ± {variance.mc_error} {cramer_rao_bound} (the Cramer-Rao bound)
		Efficiency {efficiency.value} ± {efficiency.mc_error} 1
		Mean of the pulls {pull_mean.value} ± {pull_mean.mc_error} 0
		Width of the pulls {pull_width.value} ± {pull_width.mc_error} 1
		Coverage of the 68% interval {coverage.0.value} ± {coverage.0.mc_error} {coverage.0.cl}`,
	"posterior --signal 2 --background 1.5 --data 9 --prior exponential:1": `
		Credible limit: mu is below {limit_obs} with probability 95%.
		Mode (MAP) {map}
		Mean {mean}
		Standard deviation {std}
		Median {median}
		95% central interval {interval.0} to {interval.1}
		95% shortest interval {interval_shortest.0} to {interval_shortest.1}
		mu = 1 {log_marginal_likelihood} {bayes_factor} {log_bayes_factor} {signal_probability} signal
		@any_signal
		Any signal {.log_marginal_likelihood} {.bayes_factor} {.log_bayes_factor} {.signal_probability} signal
		No signal {log_marginal_likelihood_null}`,
	"grid --method asymptotic --units pb --global-toys 100" + resonance: `
		@points.16
		1200 {.signal_events} {.Z_obs} {.Z_exp} {.CLs_obs} {.CLs_exp.2} {.limit_obs} {.limit_exp.2} {.cross_section_limit_obs} {.cross_section_limit_exp.2} asymptotic
		@contours.0
		Excluded {.ranges.0.0} to {.ranges.0.1}, {.ranges.1.0} to {.ranges.1.1}
		The largest excess is at 1200: {global.Z_local} sigma locally, and {global.Z_global} sigma globally.`,
	"grid --method asymptotic --where m_neutralino=0" + stop: `
		@regions.1
		SR_mid SR_mid 1 {.data} {.background} {.events_limit_obs} {.events_limit_exp.2} {.visible_cross_section_limit_obs} {.visible_cross_section_limit_exp.2} asymptotic`,
	"reach --method asymptotic --lumi 140 --steps 2 --shrink *" + twoBins: `
		Exclusion at 95% CL {lumi_exclusion} /fb
		Evidence, 3 sigma {lumi_evidence} /fb
		Discovery, 5 sigma {lumi_discovery} /fb
		@points.1
		{.lumi} {.Z_exp} {.limit_exp.2} {.limit_exp.1} {.limit_exp.3} asymptotic`,
	"reach --method asymptotic --steps 2" + resonance: `
		@points.0
		{.lumi} {.mass_exclusion} {.mass_evidence} {.mass_discovery} asymptotic`,
	"cuts --signal 1,3,6,4 --background 900,120,14,3 --background-error 10%": `
		The best cut keeps above {best.low}, for an Asimov significance of {best.Z_exp} sigma; with no cut it is {uncut.Z_exp} sigma.
		The median experiment sees {Z_median} sigma with that cut.
		@best
		above {.low} {.signal} {.background} {.background_error} {.signal_efficiency} {.background_efficiency} {.Z_exp} (best)`,
	"inspect" + twoBins: `
		SR {channels.0.bins} 23 102 126
		SR background 102 0 0 background_error_SR`,
	"inspect ../../examples/dilepton.root": `top TH1D 48 {histograms.1.edges.0} to {histograms.1.edges.48} {histograms.1.total} stored`,
	"dist gamma:3,2": `
		Mean {mean}
		Median {median}
		Mode {mode}
		Variance {variance}
		Standard deviation {std}
		Skewness {skewness}
		Excess kurtosis {excess_kurtosis}`,
	"dist gamma:3,2 --pdf 1 --cdf 2 --sf 3 --quantile 0.2 --isf 0.1 --cumulant 3": `
		Density at 1 {pdf}
		P(X ≤ 2) {cdf}
		P(X > 3) {sf}
		Quantile 0.2 {quantile}
		Upper quantile 0.1 {isf}
		Cumulant 3 {cumulant}`,
	"dist normal:0,1 --sample 2": `{sample.1}`,
	"propagate r=x*x/y s=x+y x=3+-0.6 y=4+-0.2 -n 1000": `
		r = {value} ± {error}
		From y {contributions.1.shift}
		@monte_carlo
		Monte Carlo mean and std {.mean} ± {.std}
		Median, central 68.3% {.median} in [{.interval.0}, {.interval.1}]
		s {correlation.1.0} 1`,
	"data describe 1,2,2,7,19 --test-mean 1": `
		Mean {mean} ± {mean_error}
		95% interval [{mean_interval.0}, {mean_interval.1}]
		Next value, if normal [{prediction_interval.0}, {prediction_interval.1}]
		Standard deviation {std}
		Variance {variance}
		Skewness {skewness}
		Excess kurtosis {excess_kurtosis}
		Median {median}
		Range {min} to {max}
		Percentile 95 {percentiles.4.value}
		Outliers {outliers.below} below {outliers.fences.0}, {outliers.above} above {outliers.fences.1}
		Gini coefficient {gini}
		Difference of means {test.difference} ± {test.error}
		t {test.t}, with {test.dof} degrees of freedom
		p-value (two-sided) {test.p}`,
	"data describe 1,2,3,5 2,4,7,8": `
		list {covariance.0.0} {covariance.0.1}
		list 1 {correlation.0.1}`,
	"data describe 1,0,1,1,0,1": `1 {frequencies.1.count} {frequencies.1.share}`,
	"data compare 5.1,4.9,5.3,5.2 4.7,4.8,5.0": `
		Difference of means {tests.0.difference} ± {tests.0.error}
		Coefficient of list {fisher.coefficients.0}
		Offset {fisher.offset}
		Separation {fisher.separation}`,
	"data efficiency 48 50": `
		Efficiency {efficiency}
		Clopper-Pearson, 95% [{interval.0}, {interval.1}]
		Wilson [{wilson.0}, {wilson.1}]
		Jeffreys [{jeffreys.0}, {jeffreys.1}]`,
	"data fit ../../examples/losses.csv --dist landau,cauchy": `
		@parameters.1
		scale {.value} ± {.error} [{.interval.0}, {.interval.1}]
		Goodness of fit: chi2 = {goodness.chi2} for {goodness.dof} degrees of freedom, p = {goodness.p}
		landau 0 {ranking.0.p}`,
	"data fit ../../examples/diphoton.csv --range 100,160 --signal normal:125,2 --method asymptotic": `
		signal {parameters.0.value} ± {parameters.0.error}
		signal, 68.27% interval [{signal_interval.0}, {signal_interval.1}]
		Local significance Z {Z_obs}
		p-value p0 {p0_obs}
		Observed limit: signal above {limit_obs} is excluded at 95% CL.`,
	"data regress 2.1,3.9,6.2,7.8 1,2,3,4": `
		@parameters.1
		slope {.value} ± {.error} [{.interval.0}, {.interval.1}]
		Scatter of the residuals: {residual_std}`,
	"data bayes 3,5,2 --dist poisson --prior gamma:2,0.5": `
		Most probable (MAP) {map}
		Mean and std {mean} ± {std}
		Median {median}
		Central 95% [{interval.0}, {interval.1}]`,
	"simulate integral x^2 x=0,1 -n 1000":       `Integral: {value} ± {error}, from 1000 points`,
	"simulate density 1+x^2 --range 0,1 -n 3":   `{sample.2}`,
	"simulate park-miller -n 3":                 `{sample.2}`,
	"simulate poisson-process 2 0.5":            `merged {processes.2.rate} {processes.2.count} {processes.2.expected}`,
	"simulate bernoulli-process 0.2":            `source 1 {processes.0.rate} {processes.0.count} {processes.0.expected}`,
	"simulate large-numbers exponential:2 -n 9": `1 {runs.0.0} {runs.1.0} {runs.2.0} {runs.3.0} {runs.4.0}`,
	"simulate small-numbers 3":                  `{points.1.trials} {points.1.p} {points.1.distance}`,
	"simulate central-limit exponential:1 -n 300": `
		@points.1
		{.terms} {.mean} {.std} {.normal_std} {.iqr} {.skewness} {.excess_kurtosis}`,
	"report" + twoBins: `
		Upper limit: mu < {limit.limit_obs} ± {limit.mc_error.limit_obs} at 95% CL, where {limit.limit_exp.2} ± {limit.mc_error.limit_exp.2} was expected.
		Best fit: mu = {fit.mu_hat} ± {fit.mu_error}, with the 68% interval {fit.mu_interval.0} to {fit.mu_interval.1}.
		The fit describes the data: the saturated likelihood test gives p = {fit.goodness_of_fit.saturated.p_value}, with 1 degrees of freedom.
		The upward uncertainty of mu is {rank.statistical.up} statistical and {rank.systematic.up} systematic.
		With a flat prior, mu < {posterior.limit_obs} has a probability of 95%.
		Observed limit: mu above {limit.limit_obs} ± {limit.mc_error.limit_obs} is excluded at 95% CL.
		@fit.parameters.2
		background_error_SR[1] {.value} ± {.error} {.pull} {.constraint} {fit.without_signal.2.value} ± {fit.without_signal.2.error} {fit.without_signal.2.pull} {fit.without_signal.2.constraint}
		@rank.impacts.0
		background_error_SR[1] {.postfit.down} {.postfit.up} {.prefit.down} {.prefit.up} {.pull} {.constraint} {.global} refitted`,
	"report --asimov 1" + twoBins: `
		The results are expected ones: nothing here says whether the real data show a signal.
		SR Asimov data 125 125`,
	"report --method asymptotic" + resonance: `
		@grid.contours.0
		Excluded: mass [GeV] from {.ranges.0.0} to {.ranges.0.1}, and from {.ranges.1.0} to {.ranges.1.1}.
		The largest excess is at 1200: {grid.points.16.Z_obs} sigma locally, before the look-elsewhere effect.`,
}

var (
	placeholder = regexp.MustCompile(`\\\{(.*?)\\\}`) // once the template has been quoted
	markup      = regexp.MustCompile(`<[^>]*>`)
)

func TestTextShowsTheResult(t *testing.T) {
	for command, templates := range printed {
		t.Run(command, func(t *testing.T) {
			var result any
			wilks(t, strings.Fields(command+" --json")...).decode(&result)
			text := wilks(t, strings.Fields(command)...).succeeds().stdout
			if strings.HasPrefix(command, "report") {
				text = html.UnescapeString(markup.ReplaceAllString(strings.ReplaceAll(text, "</li>", "\n"), " "))
			}
			lines, base := strings.Split(text, "\n"), ""
			for template := range strings.Lines(strings.TrimSpace(templates)) {
				template = strings.ReplaceAll(strings.TrimSpace(template), "{.", "{"+base+".")
				if path, ok := strings.CutPrefix(template, "@"); ok {
					base = path
				} else if !slices.ContainsFunc(lines, matcher(t, template, result)) {
					t.Errorf("no line has the numbers of %q in:\n%.3000s", template, text)
				}
			}
		})
	}
}

// matcher returns a test of whether a line is the template, with the numbers of a result.
func matcher(t *testing.T, template string, result any) func(string) bool {
	var wanted []float64
	pattern := regexp.MustCompile("^" + placeholder.ReplaceAllStringFunc(regexp.QuoteMeta(template), func(quoted string) string {
		wanted = append(wanted, numberAt(t, result, strings.Trim(strings.ReplaceAll(quoted, `\`, ""), "{}")))
		return `([-+]?[\d.]+(?:e[-+]\d+)?)`
	}) + "$")
	return func(line string) bool {
		match := pattern.FindStringSubmatch(strings.Join(strings.Fields(line), " "))
		return match != nil && slices.EqualFunc(match[1:], wanted, func(shown string, want float64) bool {
			return roundsTo(want, shown, strings.Contains(template, "±"))
		})
	}
}

// roundsTo reports whether a number is right to its last digit. A whole one without an error must be right to four digits.
func roundsTo(want float64, shown string, hasError bool) bool {
	got, _ := strconv.ParseFloat(shown, 64)
	mantissa, exponent, _ := strings.Cut(shown, "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent)
	tolerance := 0.5 * math.Pow10(power-len(decimals))
	if decimals == "" && !hasError {
		tolerance = 5e-4 * math.Abs(want)
	}
	return math.Abs(got-want) <= tolerance*(1+1e-9)
}

func numberAt(t *testing.T, value any, path string) float64 {
	if rest, negative := strings.CutPrefix(path, "-"); negative {
		return -numberAt(t, value, rest)
	}
	for key := range strings.SplitSeq(path, ".") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[key]
		case []any:
			i, _ := strconv.Atoi(key)
			value = parent[i]
		}
	}
	number, ok := value.(float64)
	if !ok {
		t.Fatalf("the JSON has no number at %s", path)
	}
	return number
}

func TestEveryCommandsTextIsChecked(t *testing.T) {
	writeModels := []string{"wilks combine", "wilks convert", "wilks init", "wilks merge", "wilks plot"} // or the result of another command
	commands := rootCommand().Commands()
	for i := 0; i < len(commands); i++ {
		cmd := commands[i]
		commands = append(slices.Clip(commands), cmd.Commands()...)
		checked := slices.ContainsFunc(slices.Collect(maps.Keys(printed)), func(line string) bool {
			return strings.HasPrefix("wilks "+line, cmd.CommandPath()+" ")
		})
		if !checked && !slices.Contains(writeModels, cmd.CommandPath()) {
			t.Errorf("no test reads the text of %s", cmd.CommandPath())
		}
	}
}
