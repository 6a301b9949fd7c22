package cli

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// typed runs a command line whose words are parted by spaces, with @ for the folder of examples.
func typed(t *testing.T, line string, more ...string) outcome {
	t.Helper()
	return wilks(t, append(strings.Fields(strings.ReplaceAll(line, "@", "../../examples/")), more...)...)
}

func TestToolkitAnswers(t *testing.T) {
	for _, c := range []struct {
		line, key string
		want      float64
	}{
		{"dist exponential:2 --sf 100", "sf", math.Exp(-200)},
		{"dist exponential:2 --sf 1000", "log_sf", -2000},
		{"dist geometric:0.2 --pdf 4", "pdf", 0.1024},
		{"dist cauchy:0,2 --quantile 0.75", "quantile", 2},
		{"dist pareto:1,2 --isf 0.01", "isf", 10},
		{"dist erlang:3,2", "variance", 0.75},
		{"data describe 1,100,100", "mean", 67},
		{"data describe 1,100 --counts 1,2", "median", 100},
		{"data describe 1,3 --test-mean 1", "test.p", 0.5},
		{"data describe 1,3 --test-mean 1 --alternative greater", "test.p", 0.25},
		{"data efficiency 3 4", "efficiency", 0.75},
		{"data compare 4,6 0,2", "fisher.separation", 2},
		{"data fit 0.5,1.5,2,4 --dist exponential", "log_likelihood", 4*math.Log(0.5) - 4},
		{"data regress 1,3,2,6 0,1,2,3", "residual_std", math.Sqrt(2.1)},
		{"data bayes 3,5 --dist poisson --prior gamma:2,0.5", "mean", 4},
		{"propagate a*b/c a=2+-0.06 b=3±4% c=6", "error", 0.05},
		{"propagate d=a-b a=2+-0.5 b=1+/-0.2 --correlation a,b=1", "error", 0.3},
		{"simulate integral 2 x=-pi,2*pi -n 10", "value", 6 * math.Pi},
		{"data bayes 1,1,0 --dist bernoulli --prior uniform:0,1", "mean", 0.6},
		{"data fit 1,3 --weights 0.3,0.1 --dist exponential", "n", 1.6},
		{"simulate integral 2 x=0,3 y=1,2 -n 10", "value", 6},
	} {
		var value any
		typed(t, c.line, "--json").decode(&value)
		for key := range strings.SplitSeq(c.key, ".") {
			value = value.(map[string]any)[key]
		}
		if got, _ := value.(float64); !(math.Abs(got/c.want-1) < 1e-12) {
			t.Errorf("%s: %s = %v, want %v", c.line, c.key, value, c.want)
		}
	}
	typed(t, "simulate park-miller -n 10000").succeeds("\n1043618065\n")
}

func TestToolkitFigures(t *testing.T) {
	for _, line := range []string{
		"dist poisson:3 --sf 6", "dist landau:0,1 --cdf 0", "dist poisson:0", "dist beta:2,3 --sample 100",
		"data describe 5", "data describe @losses.csv --show ccdf", "data describe @pions.csv:momentum,delay --weights weight --show cdf",
		"data describe @losses.csv --show series", "data describe 1,2,4 --test-mean 0 --show test", "data describe @pions.csv:region",
		"data compare @kaons.csv:momentum,delay @pions.csv:momentum,delay", "data fit @losses.csv --dist landau --bins 20",
		"data fit @pions.csv:delay --weights weight --dist normal",
		"data fit @diphoton.csv --range 100,160 --signal normal:125,2", "data regress @decay.csv:rate,time --errors error",
		"data bayes 1,0,1 --dist bernoulli --prior beta:1,1", "propagate a/b a*b a=1+-0.1 b=2+-0.5 -n 1000",
		"simulate density 1+x^2 --range -1,1 --method reject", "simulate poisson-process 1 2 --split 0.5", "simulate bernoulli-process 0.1",
		"simulate large-numbers cauchy:0,1 -n 1000", "simulate central-limit pareto:1,1.5 -n 200", "simulate small-numbers 3",
	} {
		path := filepath.Join(t.TempDir(), "figure.svg")
		typed(t, line, "--plot", path).succeeds()
		if svg, err := os.ReadFile(path); err != nil || !strings.Contains(string(svg), "</svg>") || strings.Contains(string(svg), "NaN") {
			t.Errorf("%s: no sound figure (%v)", line, err)
		}
	}
}

func TestToolkitRefusals(t *testing.T) {
	for line, text := range map[string]string{
		"dist normal:0,-1 --pdf 0": "sigma", "data describe 1,2 1,2,3": "row by row", "data fit 1,2 --dist normal --fix sgma=1": `"sigma"`,
		"data describe @pions.csv:dealy": `"delay"`, "simulate density x --range -1,1": "not negative", "propagate a*b a=1+-1": `"b" is not defined`,
		"data regress 2,4,7 1,2,3 --formula a*b*x --start a=1,b=1": "no single minimum", "data fit 1,2 --range 0,3 --signal normal:50,1": "outside",
	} {
		typed(t, line).fails(exitFailed, text)
	}
	for line, text := range map[string]string{
		"dist normal:0,1 --quantile 2": "probability", "data describe -x,2": "then --", "data fit 1,2 --signal normal:1,1": "--range",
		"data describe 1,2 --cl 95": "0.95", "data fit 1,2 --dist poison": `"poisson"`,
	} {
		typed(t, line).fails(exitUsage, text)
	}
}

func TestNotesOnMonteCarloErrors(t *testing.T) {
	for line, want := range map[string]int{
		"simulate integral 1/x x=0,1 -n 10000": 1, "simulate integral x^2 x=0,1 -n 10000": 0,
		"propagate x^2 x=0+-1": 1, "propagate a-b a=1+-0.1 b=2+-0.1 --correlation a,b=1": 0,
	} {
		var got struct{ Notes []string }
		if typed(t, line, "--json").decode(&got); len(got.Notes) != want {
			t.Errorf("%s: %q", line, got.Notes)
		}
	}
}

func TestGapsAreCountedNotZero(t *testing.T) {
	var got struct {
		N, Mean, Empty float64
		Text           float64 `json:"non_numeric"`
	}
	wilks(t, "data", "describe", tempFile(t, "t.csv", "id,x\n1,2\n2,\n3,n/a\n4,4\n")+":x", "--json").decode(&got)
	if got.N != 2 || got.Mean != 3 || got.Empty != 1 || got.Text != 1 {
		t.Errorf("%+v", got)
	}
}

func FuzzPropagationArguments(f *testing.F) {
	f.Add("y=a>1?a:2", "a=2+-5%")
	f.Add("a", "a=poisson:3")
	f.Fuzz(func(t *testing.T, first, second string) {
		if functions, inputs, _, err := parsePropagation([]string{first, second}); err == nil && (len(functions) != 1 || len(inputs) != 1) {
			t.Errorf("%d functions and %d inputs", len(functions), len(inputs))
		}
	})
}
