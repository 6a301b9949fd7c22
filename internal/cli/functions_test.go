package cli

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
)

const envelopeExample = "../../examples/bump/envelope.yaml"

func TestFunctionsAndNamedChoices(t *testing.T) {
	var r infer.FunctionsResult
	wilks(t, "functions", envelopeExample, "--method", "asymptotic", "--json").decode(&r)
	functions, biases := present.FunctionTable(&r), present.BiasTable(&r)
	if functions.Rows() != 5 || biases.Rows() != 5*6 || biases[3].Values[1] != r.Indices[0].Biases[1].Spurious || functions[9].Values[3] != r.Indices[0].Tests[0].Ratio.P {
		t.Errorf("the tables are %v and %v", functions, biases)
	}
	if z := present.SpuriousSignals(&r).Panels[0].Layers[0].(plot.HeatMap).Z; z[1][2] != r.Indices[0].Biases[1*6+2].Share {
		t.Errorf("the figure has %v", z)
	}
	for _, setting := range []string{"function=parabola,mu=0", "function=3,mu=0"} {
		var fit infer.FitResult
		wilks(t, "fit", envelopeExample, "--fix", setting, "--method", "asymptotic", "--json").decode(&fit)
		if f := r.Indices[0].Functions[3]; fit.Choices[0].Chosen != "parabola" || math.Abs(fit.TwiceNLL-f.TwiceNLL-f.Penalty) > 1e-6 {
			t.Errorf("--fix %s gives %v and %v; the function has %+v", setting, fit.Choices, fit.TwiceNLL, f)
		}
	}
	wilks(t, "fit", envelopeExample, "--fix", "function=parabla").fails(exitFailed, "parabola")
	wilks(t, "fit", envelopeExample, "--fix", "slope=steep").fails(exitFailed, "not discrete")
	wilks(t, "fit", envelopeExample, "--poi", "function").fails(exitFailed, "is discrete")
	wilks(t, "fit", envelopeExample, "--scale-systematic", "*=0").fails(exitFailed, "only free parameters")
	wilks(t, "scan", envelopeExample, "-x", "function").fails(exitFailed, "wilks functions")
}
