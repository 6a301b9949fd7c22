"""Writes the workspaces of the tests, their HS3 exports, and the values that RooFit gives them. Run it here, with ROOT 6.40."""

import gzip
import json
import pathlib
import tempfile

import ROOT

ROOT.RooMsgService.instance().setGlobalKillBelow(ROOT.RooFit.FATAL)
ROOT.RooRandom.randomGenerator().SetSeed(1)
ROOT.RooAbsReal.defaultIntegratorConfig().method1D().setLabel("RooAdaptiveGaussKronrodIntegrator1D")
ROOT.RooAbsReal.defaultIntegratorConfig().setEpsRel(1e-11)
ROOT.RooAbsReal.defaultIntegratorConfig().setEpsAbs(1e-11)
ROOT.TH1.AddDirectory(False)
SCRATCH = tempfile.TemporaryDirectory()
ROOT.gSystem.CompileMacro("combine.cxx", "s", "", SCRATCH.name)
Numbers = ROOT.std.vector["double"]
expected = {"densities": {}, "likelihoods": {}, "card": {}}


def workspace(name, *lines):
    w = ROOT.RooWorkspace(name)
    add(w, *lines)
    return w


def add(w, *lines):
    for line in lines:
        if not w.factory().process(line):
            raise ValueError(line)


def put(w, *objects):
    for one in objects:
        options = {"RecycleConflictNodes": True, "Silence": True} if one.InheritsFrom("RooAbsArg") else {}
        w.Import(one, **options)


def args(w, names):
    return ROOT.RooArgList([w[name] for name in names.split()])


def th1(name, edges, contents):
    h = ROOT.TH1D(name, "", len(contents), 0, 1)
    bounds = Numbers(edges)
    h.GetXaxis().Set(len(contents), bounds.data())
    for i, content in enumerate(contents):
        h.SetBinContent(i + 1, content)
        h.SetBinError(i + 1, 0.3 * content**0.5)
    return h


def data_hist(w, name, variable, edges, contents):
    copy = ROOT.RooRealVar(w[variable])  # Importing changes its bins.
    put(w, ROOT.RooDataHist(name, "", [copy], th1(name, edges, contents)))


def configure(w, name, pdf, poi="mu", global_observables=""):
    config = ROOT.RooStats.ModelConfig(name, w)
    config.SetPdf(pdf)
    config.SetParametersOfInterest(poi)
    if global_observables:
        config.SetGlobalObservables(global_observables)
    w.Import(config)
    return config


def generate(w, name, pdf, observables, events, **options):
    data = w[pdf].generate(ROOT.RooArgSet(args(w, observables)), NumEvents=events, AutoBinned=False, **options)
    data.SetName(name)
    return data


def export(w, path):
    ROOT.RooJSONFactoryWSTool(w).exportJSON(path)
    text = json.dumps(json.loads(pathlib.Path(path).read_text()), separators=(",", ":"))
    pathlib.Path(path).write_text(text + "\n")


def record(w, choice, pdf, data, *moves, **options):
    """Keeps the rise of -ln L from the start to each of some points."""
    nll = w[pdf].createNLL(w[data], **options)
    start, rises = nll.getVal(), []
    for move in moves:
        before = {name: w[name].getVal() for name in move}
        for name, value in move.items():
            w[name].setVal(value)
        rises.append({"at": move, "rise": nll.getVal() - start})
        for name, value in before.items():
            w[name].setVal(value)
    expected["likelihoods"][choice] = rises


def zoo():
    """One sample for each class of pdf, and of function as a yield."""
    w = workspace("zoo", "x[1,9]", "mu[1,0,10]", "a[4.5,1,9]", "b[1.2,0.1,3]", "c[-0.3,-2,0]", "f[0.3,0,1]", "g[0.6,0,1]")
    w["x"].setRange("whole", 1, 9)
    w["x"].setRange("part", 2, 5)
    data_hist(w, "uneven", "x", [1, 2, 4, 7, 9], [3, 8, 6, 1])
    data_hist(w, "even", "x", [1, 3, 5, 7, 9], [3, 8, 6, 1])
    data_hist(w, "table", "a", [1, 3, 5, 7, 9], [2, 5, 4, 7])
    exported = [
        "Gaussian::gaussian(x, a, b)",
        "Gaussian::swapped(a, x, b)",
        "Gaussian::of_function(expr::log_x('log(x)', x), b, g)",
        "BifurGauss::bifurcated(x, a, b, g)",
        "CBShape::ball(x, a, b, 1.1, 3)",
        "CrystalBall::two_tails(x, a, b, g, 1.1, 3, 0.9, 4)",
        "Landau::landau(x, a, g)",
        "Exponential::exponential(x, c)",
        "PowerSum::powers(x, {f, g}, {c, b})",
        "Polynomial::polynomial(x, {f, g}, 2)",
        "Polynomial::from_zero(x, {f, g, b}, 0)",
        "Bernstein::bernstein(x, {f, g, b})",
        "Chebychev::chebychev(x, {c, f})",
        "ArgusBG::argus(x, 8.5, c, g)",
        "Uniform::uniform(x)",
        "Lognormal::lognormal(x, a, 1.6)",
        "Gamma::gamma(x, a, b, 0)",
        "EXPR::generic('TMath::Power(x,c)*(1+@2*log_x)', x, c, f, log_x)",
        "SUM::fractions(f*gaussian, g*exponential, landau)",
        "PROD::product(gaussian, bernstein)",
        "HistPdf::histogram(x, uneven)",
    ]
    others = [
        "CrystalBall::right_tail(x, a, b, -1.1, 3)",
        "Exponential::negated(x, f, 1)",
        "BreitWigner::breit_wigner(x, a, b)",
        "Voigtian::voigt(x, a, b, g)",
        "GaussExpTails::tails(x, a, b, g, 1.4)",
        "RSUM::recursive(f*gaussian, g*exponential, landau)",
        "AddPdf::of_extended({ExtendPdf::first(gaussian, a), ExtendPdf::second(exponential, b, 'whole')})",
        "EffProd::efficient(gaussian, log_x)",
        "HistPdf::lines(x, even, 1)",
    ]
    functions = [
        "prod::scaled(mu, 3, b)",
        "sum::added(a, b)",
        "expr::plain('2*mu*b/a', mu, a, b)",
        "expr::nested('exp(-added/10)+x[1]', added, g)",
        "PolyVar::poly(b, {f, g}, 0)",
        "PolyVar::from_first(b, {f, g}, 1)",
        "LinearVar::linear(b, g, a)",
        "HistFunc::steps(a, table)",
        "HistFunc::slopes(a, table, 1)",
    ]
    add(w, *exported, *others, *functions)
    put(w, generate(w, "obsData", "gaussian", "x", 12))
    put(w, ROOT.RooKeysPdf("keys", "", w["x"], w["obsData"], ROOT.RooKeysPdf.MirrorBoth))

    def names(lines):
        return [line.split("::")[1].split("(")[0] for line in lines]

    # Each of Combine's classes has a twin that is made of ROOT's.
    add(w, "CrystalBall::twin_fast_ball(x, a, b, b, g, 3, b, 4)", "Bernstein::twin_fast_bernstein(x, {1, f, g})", "three[3]", "four[4]")
    put(w, ROOT.RooDoubleCBFast("fast_ball", args(w, "x a b g three b four")))
    put(w, ROOT.RooBernsteinFast[2]("fast_bernstein", args(w, "x"), args(w, "f g")))
    knots, values = Numbers([1, 3, 6, 9]), Numbers([2, 5, 4, 7])
    put(w, ROOT.RooSpline1D("spline", args(w, "a"), knots, values, "CSPLINE"))
    put(w, ROOT.ProcessNormalization("normalisation", args(w, "b g mu"), 5, 1.1, 0.8, 1.3))
    yields = {name: w[name].getVal() for name in names(functions)}
    yields["spline"] = ROOT.Math.Interpolator(knots, values, ROOT.Math.Interpolation.kCSPLINE).Eval(w["a"].getVal())
    yields["normalisation"] = 5 * 1.1 ** w["b"].getVal() * 1.3 ** w["g"].getVal()

    observables = ROOT.RooArgSet(w["x"])

    def total(target, pdfs, factors):
        terms = [f"{factors[i % len(factors)]}*{pdf}" for i, pdf in enumerate(pdfs)]
        add(target, f"SUM::total({', '.join(terms)})")
        for i, pdf in enumerate(pdfs):
            twin, points = w.pdf("twin_" + pdf) or w[pdf], []
            for x in (1.3, 2.9, 4.4, 6.1, 8.2):
                w["x"].setVal(x)
                points.append([x, twin.getVal(observables)])
            key = f"{target.GetName()}:{pdf}"
            expected["densities"][key] = {"yield": yields[factors[i % len(factors)]], "points": points}

    hs3 = workspace("hs3")
    put(hs3, *(w[name] for name in names(exported) + names(functions[:5])))
    total(hs3, names(exported), names(functions[:5]))
    add(hs3, "SIMUL::model(channel[only], only=total)")
    put(hs3, ROOT.RooDataSet("obsData", "", observables, Index=hs3["channel"], Import={"only": w["obsData"]}))
    configure(hs3, "ModelConfig", "model")
    export(hs3, "zoo.json")
    total(w, [*names(exported + others), "keys", "fast_ball", "fast_bernstein"], list(yields))
    configure(w, "ModelConfig", "total")

    w["x"].setBins(2000, "cache")
    add(
        w,
        "FCONV::convolved(x, Gaussian::narrow(x, a, f), Gaussian::resolution(x, 0.2, g))",
        "BukinPdf::unknown(x, a, b, f, -0.1, 0.1)",
        "SUM::needs_unknown(mu*unknown)",
        "Gaussian::ranged(x, a, b)",
        "ExtendPdf::counted(gaussian, mu, 'part')",
        "SUM::fixed_range(f*gaussian, landau)",
        "HistPdf::parabolas(x, even, 2)",
        "EXPR::of_pdf('gaussian+1', gaussian)",
        "EXPR::integers('x+1/2', x)",
    )
    w["ranged"].setNormRange("part")
    w["fixed_range"].fixCoefRange("part")
    for pdf in ("convolved", "needs_unknown", "ranged", "counted", "fixed_range", "parabolas", "of_pdf", "integers"):
        configure(w, pdf + "_config", pdf)
    return w


def search():
    """Two channels with constraints of each kind, and data in each kind of store."""
    w = workspace(
        "search",
        "x[0,10]",
        "y[0,1]",
        "mu[1,-5,10]",
        "Gaussian::peak(x, expr::position('5+0.1*shift', shift[0,-9,9]), width[0.8,0.1,3])",
        "SUM::first(prod::signals(mu, 6, efficiency[1,0.1,3])*peak, backgrounds[20,0,90]*Exponential::falling(x, slope[-0.2,-1,0]))",
        "ExtendPdf::second(Chebychev::line(y, {slope}), prod::sideband(backgrounds, transfer[1,0.1,3], rate[1,0.1,3]))",
        "Gaussian::shift_constraint(shift0[0.2,-30,30], shift, 1.5)",
        "Poisson::transfer_constraint(transfer0[30,0,900], prod::transfer_mean(transfer, 28))",
        "Gamma::rate_constraint(rate, 11, 0.1, 0)",
        "BifurGauss::width_constraint(width, width0[0.9,-20,20], 0.1, 0.3)",
        "PROD::with_constraints(first, shift_constraint, width_constraint)",
        "SIMUL::channels(channel[A=3,B=1], A=with_constraints, B=second)",
        "PROD::model(channels, transfer_constraint, rate_constraint)",
        "PROD::lognormal(first, Lognormal::efficiency_constraint(efficiency, 1.1, 1.2))",
        "PROD::plane(peak, line)",
    )
    w["x"].setBins(10)
    w["y"].setBins(4)
    globals_ = "shift0,transfer0,width0"
    for name in globals_.split(","):
        w[name].setConstant()
    parts = {"A": generate(w, "a", "first", "x", 25), "B": generate(w, "b", "second", "y", 18)}
    variables = ROOT.RooArgSet(w["x"], w["y"])
    put(w, ROOT.RooDataSet("obsData", "", variables, Index=w["channel"], Import=parts))
    put(w, ROOT.RooDataSet("linked", "", variables, Index=w["channel"], Link=parts))
    put(w, w["obsData"].binnedClone("binned"))
    expected["binned"] = [w["obsData"].sumEntries(f"channel==3 && x>={i} && x<{i + 1}") for i in range(10)]
    in_tree = ROOT.RooDataSet(w["obsData"], "tree")
    in_tree.convertToTreeStore()
    weighted = ROOT.RooDataSet("weighted", "", w["obsData"].get(), WeightVar="weight")
    for i in range(w["obsData"].numEntries()):
        weighted.add(w["obsData"].get(i), 0.5 + i % 3)
    put(w, in_tree, weighted, parts["A"])
    w["shift0"].setVal(-0.7)
    w.saveSnapshot("moved", "shift0")
    w["shift0"].setVal(0.2)
    configure(w, "ModelConfig", "model", global_observables=globals_)
    for pdf in ("lognormal", "plane", "peak"):
        configure(w, pdf, pdf, poi="shift" if pdf == "peak" else "mu")
    moves = [{"mu": 2, "shift": 1, "slope": -0.4}, {"width": 0.7, "transfer": 1.2}, {"width": 1.3, "rate": 0.8, "backgrounds": 15}]
    constraints = {
        "ExternalConstraints": ROOT.RooArgSet(args(w, "transfer_constraint rate_constraint")),
        "GlobalObservables": ROOT.RooArgSet(args(w, "shift0 width0 transfer0")),
    }
    for data in ("obsData", "linked", "tree", "weighted"):
        record(w, "search:" + data, "channels", "obsData" if data in ("linked", "tree") else data, *moves, **constraints)
    record(w, "search:lognormal:a", "lognormal", "a", {"efficiency": 1.4})
    record(w, "search:peak:a", "peak", "a", {"shift": 3, "width": 2})
    w.loadSnapshot("moved")
    record(w, "search:moved", "channels", "obsData", *moves, **constraints)
    w["shift0"].setVal(0.2)
    return w


def counting():
    w = workspace(
        "counting",
        "Poisson::on(n[12,0,90], expr::mean('mu*3*efficiency+b', mu[1,0,10], efficiency[1,0,2], b[8,0,50]))",
        "Poisson::off(m[21,0,90], prod::control(b, 2.5))",
        "PROD::model(on, off, Gaussian::measured(efficiency0[0.9,-5,5], efficiency, 0.1))",
    )
    data = ROOT.RooDataSet("data", "", ROOT.RooArgSet(args(w, "n m efficiency0")))
    data.add(ROOT.RooArgSet(args(w, "n m efficiency0")))
    put(w, data)
    w["mu"].setVal(2)
    config = configure(w, "ModelConfig", "model")
    w["ModelConfig"].SetSnapshot(config.GetParametersOfInterest())
    record(w, "counting", "model", "data", {"mu": 0.5, "b": 10, "efficiency": 1.2})
    w["mu"].setVal(1)
    return w


def histfactory():
    """A channel of uneven bins with every kind of systematic, and one in two dimensions."""
    factory, edges = ROOT.RooStats.HistFactory, [0, 1, 3, 7]

    def th2(name, contents):
        h = ROOT.TH2D(name, "", 2, 0, 1, 3, 0, 6)
        for i, content in enumerate(contents):
            h.SetBinContent(i % 2 + 1, i // 2 + 1, content)
            h.SetBinError(i % 2 + 1, i // 2 + 1, 2 + i)
        ROOT.SetOwnership(h, False)
        return h

    def line(name, contents):
        h = th1(name, edges, contents)
        ROOT.SetOwnership(h, False)
        return h

    def sample(name, histogram):
        s = factory.Sample(name)
        s.SetHisto(histogram)
        return s

    signal, background = sample("signal", line("s", [2, 6, 3])), sample("background", line("b", [30, 20, 9]))
    signal.AddNormFactor("mu", 1, 0, 10)
    signal.AddOverallSys("theory", 0.9, 1.2)
    background.ActivateStatError()
    shape = factory.HistoSys()
    shape.SetName("jes")
    shape.SetHistoLow(line("low", [33, 19, 7]))
    shape.SetHistoHigh(line("high", [28, 22, 12]))
    background.AddHistoSys(shape)
    plane = sample("other", th2("o", [50, 40, 30, 25, 20, 15]))
    plane.ActivateStatError()
    plane.AddOverallSys("theory", 0.95, 1.03)
    measurement = factory.Measurement("measurement")
    measurement.SetPOI("mu")
    measurement.SetLumi(1)
    measurement.SetLumiRelErr(0.03)
    for name, data, samples in (("SR", line("d", [35, 24, 15]), [signal, background]), ("CR", th2("e", [44, 47, 25, 30, 18, 11]), [plane])):
        channel = factory.Channel(name)
        channel.SetData(data)
        for s in samples:
            channel.AddSample(s)
        measurement.AddChannel(channel)
    w = factory.HistoToWorkspaceFactoryFast.MakeCombinedModel(measurement)
    w.SetName("histfactory")
    moves = [{"mu": 2, "alpha_theory": 0.6, "Lumi": 1.02}, {"alpha_jes": -1.4, "gamma_stat_SR_bin_1": 1.1}, {"gamma_stat_CR_bin_1_0": 0.8}]
    record(w, "histfactory", "simPdf", "obsData", *moves, GlobalObservables=w["ModelConfig"].GetGlobalObservables())
    return w


def card():
    """What datacards refer to."""
    w = workspace(
        "card",
        "m[100,140]",
        "Gaussian::sig(m, expr::mean('MH*(1+0.01*scale)', MH[125,115,135], scale[0,-5,5]), width[2])",
        "Exponential::falling(m, slope[-0.03,-1,0])",
        "Bernstein::curve(m, {1, b1[0.5,0,3], b2[0.3,0,3]})",
        "bkg_norm[100,0,900]",
        "ExtendPdf::counted(falling, bkg_norm)",
        "bin0[50,0,200]",
        "expr::bin1('0.5*bin0*transfer', bin0, transfer[1.2,0,5])",
        "sum::free_norm(bin0, bin1)",
    )
    w["m"].setBins(8)
    index = ROOT.RooCategory("index", "")
    put(w, ROOT.RooMultiPdf("bkg", "", index, args(w, "falling curve")))
    put(w, ROOT.RooSpline1D("sig_norm", args(w, "MH"), Numbers([120, 130]), Numbers([3, 2]), "LINEAR"))
    put(w, ROOT.RooParametricHist("free", args(w, "m"), args(w, "bin0 bin1"), Numbers([100, 110, 140])))
    put(w, generate(w, "events", "falling", "m", 30))
    put(w, w["events"].binnedClone("binned"))
    templates = {"counts": [55, 33], "mc": [4, 6], "mc_jesUp": [6, 6], "mc_jesDown": [3, 6]}
    templates |= {"free_jesUp": [55, 30], "free_jesDown": [45, 33]}
    for name, contents in templates.items():
        data_hist(w, name, "m", [100, 110, 140], contents)
    for side in ("", "_jesUp", "_jesDown"):
        add(w, f"HistPdf::unit{side}(m, mc{side})")
    expected["card"] = {"below": w["events"].sumEntries("m<110")}
    return w


workspaces = [zoo(), search(), counting(), histfactory(), card()]
# The records are not compressed, so that a test can change their bytes.
with ROOT.TFile("workspaces.root", "recreate", "", 0) as file:
    for one in workspaces:
        file.WriteTObject(one)
plain = pathlib.Path("workspaces.root")
pathlib.Path("workspaces.root.gz").write_bytes(gzip.compress(plain.read_bytes(), mtime=0))
plain.unlink()
pathlib.Path("expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
