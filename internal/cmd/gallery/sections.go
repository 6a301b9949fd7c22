package main

const (
	resonance = "examples/resonance/analysis.yaml"
	onePoint  = resonance + " --point 1200"
	stop      = "examples/stop/analysis.yaml"
	quickly   = " --method asymptotic"
	next      = " \\\n  " // continues a command
	masses    = next + `--x-label '$m_{\tilde t}$ [GeV]' --y-label '$m_{\tilde\chi_1^0}$ [GeV]'`
	unfolding = "examples/datacards/unfolding.txt --scale gen1=r_1 --scale gen2=r_2 --scale gen3=r_3 --scale gen4=r_4" + next + "--regularise 'r_*=0.2'"
)

var sections = []section{
	{"A search along one mass", []entry{
		{"The limits with the theory's cross section, the local p-value, and the expected significance above the observed one.",
			"wilks grid " + resonance + quickly + next + "--plot limits.svg --plot-p0 p0.svg --plot-significance significance.svg"},
		{"The mass within reach at each luminosity, and the luminosity that each mass needs.",
			"wilks reach " + resonance + quickly + " --from 10 --to 200 --steps 5" + next + "--plot mass-reach.svg --plot-luminosity luminosity.svg"},
	}},
	{"A plane of two masses", []entry{
		{"The exclusion with its excluded side shaded, the limit on the cross section in colour, the discovery contours with the exclusion,\n" +
			"and the signal points in the colours of their best regions. Each has the kinematic edge.",
			"wilks grid " + stop + quickly + " --edge 172.5" + next +
				"--plot exclusion.svg --plot-map map.svg --plot-significance discovery.svg --plot-points points.svg" + masses},
		{"The contours at several luminosities.",
			"wilks reach " + stop + quickly + " --to 3000 --steps 2 --plot plane-reach.svg" + masses},
	}},
	{"One signal", []entry{
		{"The distributions of the two test statistics, and CLs against the signal strength.",
			"wilks test " + onePoint + quickly + " --plot statistics.svg\nwilks limit " + onePoint + quickly + " --plot cls.svg"},
		{"The sensitivity against luminosity.",
			"wilks reach " + resonance + " --point 2200" + quickly + " --to 3000 --steps 6 --plot reach.svg"},
		{"The best cut, and the ROC curve.",
			"wilks cuts --signal examples/stop/signals.root:stop_1000_100 --background examples/stop/histograms.root:ttbar" + next +
				"--background-error 10% --plot cuts.svg --plot-roc roc.svg"},
	}},
	{"Fits", []entry{
		{"The data over the prediction before and after the fit, and the total of each channel.",
			"wilks fit " + onePoint + " --plot-prefit prefit.svg --plot-postfit postfit.svg --plot-totals totals.svg"},
		{"A spectrum under a fitted function.",
			"wilks fit examples/bump/dijet.yaml --point 2550 --plot-postfit spectrum.svg"},
		{"The pulls, the correlations and the free normalisations.",
			"wilks fit " + onePoint + next + "--plot pulls.svg --plot-correlation correlation.svg --plot-normalisations normalisations.svg"},
		{"The signal strength in each channel, and the toys of the goodness of fit.",
			"wilks fit examples/datacards/unfolding.txt --plot-channels channels.svg\nwilks fit " + onePoint + " --toys 300 --plot-goodness goodness.svg"},
		{"The ranking of the nuisance parameters, and the parts of the uncertainty.",
			"wilks rank " + onePoint + " --top 10 --group 'rates=*_rate,luminosity' --group 'simulation=staterror*'" + next + "--plot ranking.svg --plot-groups groups.svg"},
		{"The spurious signals of several choices of function.",
			"wilks functions examples/bump/envelope.yaml --plot spurious.svg"},
		{"The estimates and their pulls in toys.",
			"wilks validate " + onePoint + " --inject 1 --toys 300 --plot estimates.svg"},
	}},
	{"Measurements", []entry{
		{"Several parameters with their statistical and total errors, and their correlations.",
			"wilks rank " + unfolding + " --plot-summary summary.svg\nwilks fit " + unfolding + " --plot-poi-correlation poi-correlation.svg"},
		{"The profile likelihood in one coefficient and in two, with the Standard Model marked, and their intervals.",
			"wilks scan examples/eft.yaml -x cB --plot scan.svg\nwilks scan examples/eft.yaml -x cW -y cB" + quickly + " --plot plane.svg\n" +
				"wilks interval examples/eft.yaml" + quickly + " --plot intervals.svg"},
		{"A posterior, and the credible regions of two parameters.",
			"wilks posterior examples/datacards/counting.txt --plot posterior.svg\n" +
				"wilks posterior examples/datacards/counting.txt --scale 'stop=a^2+b' --set a=0,b=0" + next +
				"--prior a=normal:0,1 --prior b=uniform:-1,1 --plot-plane credible.svg"},
	}},
	{"Styles and overlays", []entry{
		{"Two [styles](presenting.md#styles), with an experiment's label, other units, and samples that are labelled, grouped or overlaid.",
			"wilks grid " + resonance + quickly + " --plot cms.svg --experiment Toy --units TeV" + next +
				"--style cms --style 'status: Simulation, energy: 13, luminosity: 140'" + next +
				`--x-label "\$m_{Z'}\$" --y-label '$\sigma \times \mathcal{B}$'` + "\n" +
				"wilks fit " + onePoint + ` --plot-prefit atlas.svg --experiment Toy --x-label '$m_{\ell\ell}$ [GeV]'` + next +
				"--style atlas --style 'status: Simulation, energy: 13, luminosity: 140'" + next +
				"--style 'samples: [{name: drell_yan, label: Drell-Yan}, {name: [top, diboson], label: Other}]'" + next +
				"--style 'samples: [{name: signal, label: Resonance, overlay: true, scale: 10}]'"},
		{"Two saved results, [overlaid](plot.md).",
			"wilks grid " + resonance + quickly + " --json -o nominal.json\n" +
				"wilks grid " + resonance + quickly + " --scale-systematic '*=3' --json -o larger.json\n" +
				`wilks plot Nominal=nominal.json 'Systematics $\times 3$=larger.json' -o overlay.svg` + "\n" +
				`wilks plot Nominal=nominal.json 'Systematics $\times 3$=larger.json' --figure significance -o overlay-significance.svg`},
	}},
	{"Samples and distributions", []entry{
		{"A peak in a column of events, and a regression. [Data](data.md) has more.",
			"wilks data fit examples/diphoton.csv --range 100,160 --signal normal:125,2 --background exponential --plot peak.svg\n" +
				"wilks data regress examples/decay.csv:rate,time --errors error --formula 'a*exp(-x/tau)' --start a=100,tau=1 --plot decay.svg"},
		{"A sample's distribution, a tail probability, and a simulation. [Probability](probability.md) has more.",
			"wilks data describe examples/losses.csv --plot losses.svg\nwilks dist poisson:3 --sf 5 --plot tail.svg\n" +
				"wilks simulate small-numbers 3 --trials 5,20,1000 --plot counts.svg"},
	}},
}
