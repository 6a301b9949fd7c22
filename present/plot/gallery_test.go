package plot

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
)

var galleryDir = flag.String("gallery", "", "write every sample figure to this directory, to be looked at")

// gallery holds a realistic sample of each kind of figure.
func gallery() map[string]Figure {
	return map[string]Figure{
		"stack": stackSample(5, true), "stack-linear": stackSample(12, false), "yields": yieldsSample(),
		"cls": clsSample(), "limit": limitSample(), "p0": p0Sample(), "contours": contourSample(),
		"reach": reachSample(), "toys": toysSample(), "ranking": rankingSample(), "pulls": pullsSample(),
		"correlations": correlationSample(8), "correlations-large": correlationSample(40),
		"scan": scanSample(), "scan-2d": surfaceSample(), "basics": basicsSample(), "labels": labelsSample(),
	}
}

func TestWriteGallery(t *testing.T) {
	if *galleryDir == "" {
		t.Skip("needs -gallery DIR")
	}
	for name, f := range gallery() {
		for _, ext := range []string{".pdf", ".svg", ".png"} {
			if err := f.Save(filepath.Join(*galleryDir, name+ext)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	for _, name := range []string{"stack", "limit", "contours"} {
		f := gallery()[name]
		for _, ext := range []string{".pdf", ".svg", ".png"} {
			b.Run(name+ext, func(b *testing.B) {
				for b.Loop() {
					if _, err := f.Encode(ext); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func spaced(lo, hi float64, n int) []float64 {
	return apply(Positions(n), func(i float64) float64 { return lo + (hi-lo)*i/float64(n-1) })
}

func apply(x []float64, f func(float64) float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}

func times(x []float64, k float64) []float64 {
	return apply(x, func(v float64) float64 { return k * v })
}

func bump(x, mean, sigma float64) float64 {
	return math.Exp(-(x - mean) * (x - mean) / (2 * sigma * sigma))
}

func tail(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

func ellipse(x, y, a, b, tilt float64) []XY {
	t := spaced(0, 2*math.Pi, 81)
	return zip(apply(t, func(t float64) float64 { return x + a*math.Cos(t) }), apply(t, func(t float64) float64 { return y + b*math.Sin(t+tilt) }))
}

func sampleCaption() []string {
	return []string{`$\sqrt{s} = 13.6$ TeV, 140 fb$^{-1}$`, `$Z' \to \ell^+\ell^-$, post-fit`}
}

func stackSample(samples int, log bool) Figure {
	rng := rand.New(rand.NewPCG(1, 2))
	edges, x := spaced(200, 2200, 21), spaced(250, 2150, 20)
	names := []string{"Other", "Diboson", "Single top", `$t\bar{t}$`, `$Z/\gamma^*$ + jets`}
	stack, total := Stack{Edges: edges}, make([]float64, len(x))
	for i := range samples {
		y := apply(x, func(m float64) float64 { return 30 * math.Pow(3, float64(i%5)) * math.Exp(-m/(150+25*float64(i))) })
		for j := range y {
			total[j] += y[j]
		}
		name := fmt.Sprint("sample_", i)
		if i < len(names) {
			name = names[i]
		}
		stack.Parts = append(stack.Parts, Part{Y: y, Label: name})
	}
	data := apply(total, func(n float64) float64 { return max(0, math.Round(n+math.Sqrt(n)*rng.NormFloat64())) })
	down, up := apply(data, math.Sqrt), apply(data, func(n float64) float64 { return 1 + math.Sqrt(n+0.75) })
	ratio := func(y []float64) []float64 {
		return apply(Positions(len(y)), func(i float64) float64 { return y[int(i)] / total[int(i)] })
	}
	return Figure{Panels: []Panel{{
		X: Axis{Label: `$m_{\ell\ell}$ [GeV]`}, Y: Axis{Label: "Events / 100 GeV", Log: log}, Caption: sampleCaption(),
		Layers: []Layer{stack,
			Band{X: edges, Lo: times(total, 0.85), Hi: times(total, 1.15), Hatched: true, Label: "Uncertainty"},
			Steps{Edges: edges, Y: apply(x, func(m float64) float64 { return 20 * bump(m, 1500, 90) }), Label: `$Z'$ (1.5 TeV)`, Color: Red, Dash: Dashed},
			Points{X: x, Y: data, Down: down, Up: up, Label: "Data"}},
	}, {
		Y: Axis{Label: "Data / Bkg.", Min: new(0.0), Max: new(2.0)},
		Layers: []Layer{Band{X: edges, Lo: ratio(times(total, 0.85)), Hi: ratio(times(total, 1.15)), Hatched: true},
			Rule{At: 1}, Points{X: x, Y: ratio(data), Down: ratio(down), Up: ratio(up)}},
	}}}
}

func yieldsSample() Figure {
	names := []string{"CR_ttbar_low", "CR_ttbar_high", "CR_W", "VR1", "SR_low_mct", "SR_high_mct"}
	y := []float64{600, 320, 150, 60, 12, 4}
	return Single(Panel{X: Axis{Categories: names}, Y: Axis{Label: "Events"}, Layers: []Layer{
		Stack{Edges: CategoryEdges(6), Parts: []Part{{Y: times(y, 0.3), Label: Literal("<script>")}, {Y: times(y, 0.7), Label: Literal("$weird$")}}},
		Points{X: Positions(6), Y: y, Down: apply(y, math.Sqrt), Up: apply(y, math.Sqrt), Label: "Data"}}})
}

func brazil(x []float64, curve func(n float64) []float64, observed []float64) []Layer {
	return []Layer{
		Band{X: x, Lo: curve(-2), Hi: curve(2), Color: Yellow, Label: `Expected $\pm 2\sigma$`},
		Band{X: x, Lo: curve(-1), Hi: curve(1), Color: Green, Label: `Expected $\pm 1\sigma$`},
		Line{X: x, Y: observed, Color: Black, Markers: true, Label: "Observed"},
		Line{X: x, Y: curve(0), Color: Black, Dash: Dashed, Label: "Expected"}}
}

func clsSample() Figure {
	mu := spaced(0, 4, 31)
	cls := func(n float64) []float64 {
		return apply(mu, func(m float64) float64 { return tail(1.3*m-n) / tail(-n) })
	}
	return Single(Panel{X: Axis{Label: `$\mu$`}, Y: Axis{Label: `CL$_s$`, Min: new(0.0), Max: new(1.0)},
		Layers: append(brazil(mu, cls, cls(0.6)), Rule{At: 0.05, Color: Red, Text: "95% CL"})})
}

func limitSample() Figure {
	m := spaced(500, 4400, 40)
	limit := func(n float64) []float64 {
		return apply(m, func(m float64) float64 { return (1e-4 + 0.02*math.Exp(-m/400)) * math.Pow(1.42, n) })
	}
	observed := limit(0)
	for i := range observed {
		observed[i] *= 1 + 0.4*math.Sin(float64(i)*0.7)
	}
	return Single(Panel{X: Axis{Label: `$m_{Z'}$ [GeV]`}, Y: Axis{Label: `95% CL limit on $\sigma \times \mathcal{B}$ [pb]`, Log: true}, Caption: sampleCaption(),
		Layers: append(brazil(m, limit, observed), Line{X: m, Y: apply(m, func(m float64) float64 { return math.Exp(-m / 420) }), Color: Red, Label: `$Z'_\mathrm{SSM}$`})})
}

func p0Sample() Figure {
	m := spaced(110, 150, 81)
	return Single(Panel{X: Axis{Label: `$m_H$ [GeV]`}, Y: Axis{Label: `Local $p_0$`, Log: true, Max: new(1.0)}, Caption: sampleCaption()[:1],
		Layers: append(sigmaRules(),
			Line{X: m, Y: apply(m, func(m float64) float64 { return tail(5.9*bump(m, 126, 2.5) + bump(m, 140, 2)) }), Color: Black, Label: "Observed"},
			Line{X: m, Y: apply(m, func(m float64) float64 { return tail(2 + (m-110)/12) }), Color: Blue, Dash: Dashed, Label: "Expected"})})
}

func contourSample() Figure {
	ring := func(k float64) []XY { return ellipse(480, 130, 330*k, 150*k, 0.4) }
	return Single(Panel{X: Axis{Label: `$m_{\tilde\chi_1^\pm/\tilde\chi_2^0}$ [GeV]`, Min: new(150.0), Max: new(1000.0)}, Y: Axis{Label: `$m_{\tilde\chi_1^0}$ [GeV]`, Min: new(0.0)},
		Title:   `$\tilde\chi_1^\pm\tilde\chi_2^0 \to Wh\,\tilde\chi_1^0\tilde\chi_1^0$, $W \to \ell\nu$, $h \to b\bar{b}$`,
		Caption: []string{sampleCaption()[0], "All limits at 95% CL"},
		Layers: []Layer{Region{Rings: [][]XY{ring(1.1), ring(0.9)}, Color: Yellow, Label: `Expected $\pm 1\sigma_\mathrm{exp}$`},
			Curves{Lines: [][]XY{ring(1)}, Color: Black, Dash: Dashed, Label: `Expected $\pm 1\sigma_\mathrm{exp}$`},
			Curves{Lines: [][]XY{ring(0.85), ellipse(500, 120, 40, 25, 0)}, Color: Red, Width: 2, Label: "Observed"},
			Curves{Lines: [][]XY{ring(0.8), ring(0.89)}, Color: Red, Dash: Dotted, Width: 1, Label: `$\pm 1\sigma_\mathrm{theory}$`}}})
}

func reachSample() Figure {
	lumi := apply(spaced(1, 3.5, 40), func(e float64) float64 { return math.Pow(10, e) })
	z := func(sys float64) []float64 {
		return apply(lumi, func(l float64) float64 { return 0.2 * l / math.Sqrt(l+sys*sys*l*l) })
	}
	return Single(Panel{X: Axis{Label: `Integrated luminosity [fb$^{-1}$]`, Log: true}, Y: Axis{Label: `Expected significance [$\sigma$]`, Include: []float64{0}},
		Layers: []Layer{Rule{At: 3, Text: `$3\sigma$`, Dash: Dashed}, Rule{At: 5, Text: `$5\sigma$`, Dash: Dashed},
			Line{X: lumi, Y: z(0), Label: "No systematics"}, Line{X: lumi, Y: z(0.02), Label: "2%"}, Line{X: lumi, Y: z(0.05), Label: "5%"}}})
}

func toysSample() Figure {
	edges, q := spaced(0, 20, 41), spaced(0.25, 19.75, 40)
	counts := func(mean float64) []float64 {
		return apply(q, func(q float64) float64 { return math.Floor(2000*bump(math.Sqrt(q), mean, 1)/math.Sqrt(q)) / 1e4 })
	}
	return Single(Panel{X: Axis{Label: `$\tilde{q}_\mu$`}, Y: Axis{Label: "Fraction of toys", Log: true}, Layers: []Layer{
		Steps{Edges: edges, Y: counts(0), Filled: true, Label: "Signal + background"}, Steps{Edges: edges, Y: counts(2.2), Filled: true, Label: "Background"},
		Rule{At: 4.2, Vertical: true, Color: Black, Width: 1.6, Label: "Observed"}}})
}

func parameterNames(n int) []string {
	names := []string{"mu_SIG", "JES_Flavour_Composition", "ttbar_ME", "staterror_SR[2]", "lumi", "btag_B_0", "<script>", "pdf"}
	for i := len(names); i < n; i++ {
		names = append(names, fmt.Sprint("alpha_sys_", i))
	}
	return names[:n]
}

func pullPoints(n int) Points {
	errs := apply(Positions(n), func(i float64) float64 { return 0.8 + 0.2*math.Cos(3*i) })
	return Points{X: apply(Positions(n), func(i float64) float64 { return 0.7 * math.Sin(2*i) }), Y: Positions(n), Left: errs, Right: errs}
}

func rankingSample() Figure {
	impact := apply(Positions(15), func(i float64) float64 { return 0.3 * math.Cos(math.Pi*math.Floor(i/3)) / (1 + i/3) })
	pulls := pullPoints(15)
	pulls.Label = "Pull"
	return Single(Panel{X: Axis{Label: `$(\hat\theta - \theta_0)/\Delta\theta$`, Symmetric: true, Include: []float64{2}},
		Top: Axis{Label: `$\Delta\hat\mu$`, Symmetric: true}, Y: Axis{Categories: parameterNames(15)},
		Layers: []Layer{Bars{Values: times(impact, 0.8), Top: true, Color: Blue, Label: `Post-fit, $+1\sigma$`}, Bars{Values: times(impact, -0.7), Top: true, Color: Orange, Label: `Post-fit, $-1\sigma$`},
			Bars{Values: impact, Top: true, Open: true, Color: Blue, Label: `Pre-fit, $+1\sigma$`}, Bars{Values: times(impact, -0.9), Top: true, Open: true, Color: Orange, Label: `Pre-fit, $-1\sigma$`},
			Rule{At: -1, Vertical: true, Dash: Dashed}, Rule{At: 1, Vertical: true, Dash: Dashed}, pulls}})
}

func pullsSample() Figure {
	band := func(n float64, c Color) Layer {
		return Band{X: []float64{-n, n}, Lo: []float64{math.Inf(-1), math.Inf(-1)}, Hi: []float64{math.Inf(1), math.Inf(1)}, Color: c}
	}
	return Single(Panel{X: Axis{Label: `$(\hat\theta - \theta_0)/\Delta\theta$`, Symmetric: true, Include: []float64{3}}, Y: Axis{Categories: parameterNames(12)},
		Layers: []Layer{band(2, Yellow), band(1, Green), Rule{Vertical: true, Dash: Dashed, Color: Black}, pullPoints(12)}})
}

func correlationSample(n int) Figure {
	z := make([][]float64, n)
	for i := range z {
		z[i] = apply(Positions(n), func(j float64) float64 { return 0.7 * math.Pow(math.Sin((j+1)*float64(i+1)), 5) })
		z[i][i] = 1
	}
	names := Axis{Categories: parameterNames(n)}
	return Single(Panel{X: names, Y: names, Layers: []Layer{HeatMap{Z: z, Numbers: true, Scale: Axis{Label: "Correlation", Symmetric: true}}}})
}

func scanSample() Figure {
	mu := spaced(0.5, 4, 60)
	deviance := func(n float64) []float64 {
		return apply(mu, func(m float64) float64 { return 2 * n * (m/2 - 1 - math.Log(m/2)) })
	}
	return Single(Panel{X: Axis{Label: `$\mu$`}, Y: Axis{Label: `$-2\Delta\ln L$`, Min: new(0.0), Max: new(9.0)}, Caption: []string{`$\hat\mu = 2.0^{+0.8}_{-0.6}$`},
		Layers: []Layer{Rule{At: 1, Text: "68%", Dash: Dashed}, Rule{At: 3.84, Text: "95%", Dash: Dashed},
			Line{X: mu, Y: deviance(8), Color: Black, Label: "Total"}, Line{X: mu, Y: deviance(20), Dash: Dashed, Label: "Stat. only"}}})
}

func surfaceSample() Figure {
	x, y := spaced(-1, 3, 41), spaced(0, 2, 41)
	z := make([][]float64, 40)
	for i := range z {
		z[i] = apply(x[1:], func(x float64) float64 { return -2 * math.Log(bump(x, 1.05, 0.5)*bump(y[i], 0.975, 0.25)) })
	}
	return Single(Panel{X: Axis{Label: `$\mu_{ggF}$`}, Y: Axis{Label: `$\mu_\text{VBF}$`}, Layers: []Layer{
		HeatMap{X: x, Y: y, Z: z, Scale: Axis{Label: `$-2\Delta\ln L$`}},
		Curves{Lines: [][]XY{ellipse(1, 1, 0.76, 0.38, 0)}, Color: Black, Label: "68%"}, Curves{Lines: [][]XY{ellipse(1, 1, 1.22, 0.61, 0)}, Color: Black, Dash: Dashed, Label: "95%"},
		Points{X: []float64{1}, Y: []float64{1}, Open: true, Label: "Best fit"}}})
}

func basicsSample() Figure {
	rng := rand.New(rand.NewPCG(3, 4))
	x, n := spaced(-4, 4, 161), spaced(1, 20000, 20000)
	density := func(x float64) float64 { return bump(x, 0, 1) / math.Sqrt(2*math.Pi) }
	sum := 0.0
	mean := apply(n, func(n float64) float64 { sum += math.Tan(math.Pi * rng.Float64()); return sum / n })
	pareto := apply(n[:2000], func(float64) float64 { return math.Pow(rng.Float64(), -0.7) })
	slices.Sort(pareto)
	eff := spaced(0, 1, 50)
	return Figure{Columns: 2, Panels: []Panel{
		{X: Axis{Label: "$x$"}, Y: Axis{Label: "Density"}, Layers: []Layer{
			Shade{X: x, Y: apply(x, density), From: 1.5, To: math.Inf(1), Label: "$p = 0.067$"}, Line{X: x, Y: apply(x, density), Color: Black, Label: "Normal"}}},
		{X: Axis{Label: "Draws"}, Y: Axis{Label: "Running mean"}, Title: "Cauchy", Layers: []Layer{Line{X: n, Y: mean, Width: 1}}},
		{X: Axis{Label: "$x$", Log: true}, Y: Axis{Label: "$1 - F(x)$", Log: true}, Layers: []Layer{
			Steps{Edges: pareto, Y: spaced(1, 1.0/2000, 1999), Label: "Pareto"}}},
		{X: Axis{Label: `$\hat\mu$`}, Y: Axis{Label: "Toys"}, Caption: []string{`bias $= 0.01 \pm 0.02$`}, Layers: []Layer{
			Steps{Edges: spaced(-4, 4, 21), Y: times(apply(spaced(-3.8, 3.8, 20), density), 4e6), Filled: true, Label: "Fits"}}},
		{X: Axis{Label: "Signal efficiency"}, Y: Axis{Label: "Background rejection"}, Layers: []Layer{
			Line{X: eff, Y: apply(eff, func(e float64) float64 { return 1 - math.Pow(e, 6) })}}},
		{X: Axis{Label: "$p_T$ [GeV]", Log: true}, Y: Axis{Label: "Rate"}, Layers: []Layer{
			Points{X: spaced(20, 600, 12), Y: spaced(1e-5, 9e-5, 12)}}},
	}}
}

func labelsSample() Figure {
	return Single(Panel{X: Axis{Label: `$E_T^\text{miss}$ [GeV]`}, Y: Axis{Label: `$\frac{1}{\sigma}\,d\sigma/dp_T$ [GeV$^{-1}$]`}, Caption: []string{
		`\textbf{Experiment} \textit{Preliminary}`,
		`$m_{\tilde\chi_1^0}$, $p_T$, fb$^{-1}$, \sqrt{s}, \bar{t}, \hat\mu, $\ell$, $Z'$, $t\bar{t}t\bar{t}$, $\tilde{g}\tilde{g}$`,
		`$pp \to \tilde{t}_1\tilde{t}_1^*$, $\vec{p}_T^{\,miss}$, $\slashed{E}_T$, $\overline{B}^0_s$, $e^{-x^2/2}$, $\hat{\hat\theta}$`,
		`$|\eta| < 2.5$, $\Delta R \geq 0.4$, $\langle N \rangle \sim 10^{-3}$, $\int\mathcal{L}\,dt$, $\tan\beta = 10$`,
		`$S/\sqrt{S+B}$, $\frac{a+b}{c^2}$, $^{12}$C, $W^\pm W^\mp$, $m_{\rm eff}$, $\chi^2/\mathrm{ndf}$, fb⁻¹`,
		`mu_SIG $weird <script> \unknown{x} ` + Literal(`$a$ \mu`)}})
}

func sigmaRules() []Layer {
	var rules []Layer
	for n := 1; n <= 37; n++ {
		p := math.Erfc(float64(n)/math.Sqrt2) / 2
		rules = append(rules, Rule{At: p, Text: fmt.Sprintf(`$%d\sigma$`, n), Optional: true, Color: Red, Dash: Dashed, Width: ThinLine})
	}
	return rules
}
