"""Writes roofit.json: RooFit's normalised densities and bin probabilities, for the cases of roofit_test.go.

Run it in this folder, with ROOT 6.40.
"""

import json
import pathlib

import ROOT

EDGES = [100.0, 112.0, 121.0, 124.5, 131.0, 160.0]
PLACES = [100.5, 113.0, 120.0, 124.0, 125.5, 129.0, 141.0, 159.0]
CONTENTS = [9.0, 4.0, 12.0, 3.0, 0.0, 1.0]
# Each case is written for RooFit's factory. The histograms are made below.
CASES = {
    "gaussian": "Gaussian::{}(x, 125, 4)",
    "bifurcated": "BifurGauss::{}(x, 125, 6, 5)",
    "ball": "CBShape::{}(x, 125, 8, 1.3, 5)",
    "mirrored_ball": "CBShape::{}(x, 125, 6, -0.8, 0.7)",
    "double_ball": "CrystalBall::{}(x, 125, 2, 3, 1.1, 4, 1.6, 2.5)",
    "breit_wigner": "BreitWigner::{}(x, 125, 2.5)",
    "voigt": "Voigtian::{}(x, 125, 2.5, 1.7)",
    "landau": "Landau::{}(x, 110, 4)",
    "exponential": "Exponential::{}(x, -0.04)",
    "bernstein": "Bernstein::{}(x, {{1, 0.6, 0.1, 0.5}})",
    "chebychev": "Chebychev::{}(x, {{-0.5, 0.2, -0.1}})",
    "argus": "ArgusBG::{}(x, 150, -3, 0.5)",
    "power_law": "EXPR::{}('x^(-4.5)', x)",
    "fractions": "SUM::{}(0.2*gaussian, 0.3*exponential, bernstein)",
    "yields": "SUM::{}(20*breit_wigner, 300*chebychev)",
    "product": "PROD::{}(gaussian, exponential)",
}


def tabulate(pdf: ROOT.RooAbsPdf, x: ROOT.RooRealVar) -> dict[str, list[float]]:
    """Returns the density at each place, and its integral over each bin."""
    values, observables = [], ROOT.RooArgSet(x)
    for place in PLACES:
        x.setVal(place)
        values.append(pdf.getVal(observables))
    bins = [pdf.createIntegral({x}, NormSet={x}, Range=f"bin{i}").getVal() for i in range(len(EDGES) - 1)]
    return {"values": values, "bins": bins}


def main() -> None:
    ROOT.RooMsgService.instance().setGlobalKillBelow(ROOT.RooFit.ERROR)
    config = ROOT.RooAbsReal.defaultIntegratorConfig()
    config.setEpsAbs(1e-300)
    config.setEpsRel(1e-12)
    workspace = ROOT.RooWorkspace()
    x = workspace.factory(f"x[{EDGES[0]}, {EDGES[-1]}]")
    for i in range(len(EDGES) - 1):
        x.setRange(f"bin{i}", EDGES[i], EDGES[i + 1])
    pdfs = {name: workspace.factory(text.format(name)) for name, text in CASES.items()}
    x.setBins(len(CONTENTS))
    histogram = ROOT.RooDataHist("histogram", "", {x})
    for i, content in enumerate(CONTENTS):
        histogram.set(i, content, 0)
    pdfs["histogram"] = ROOT.RooHistPdf("flat", "", {x}, histogram, 0)
    pdfs["linear_histogram"] = ROOT.RooHistPdf("linear", "", {x}, histogram, 1)
    table = {name: tabulate(pdf, x) for name, pdf in pdfs.items()}
    # RooFit integrates a part of an interpolated histogram as if it were flat.
    del table["linear_histogram"]["bins"]
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in table.items())
    pathlib.Path("roofit.json").write_text("{\n" + lines + "\n}\n")


if __name__ == "__main__":
    main()
