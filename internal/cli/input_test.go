package cli

import (
	"strings"
	"testing"
)

const sidebandCard = "bin a\nobservation 5\nbin a a\nprocess s b\nprocess 0 1\nrate 1 2\nside gmN 4 - 0.5\nk rateParam a b 3\nlumi lnN 1.1 -\n"

func TestStandardInputIsTheOneGiven(t *testing.T) {
	var out strings.Builder
	if status := Run(t.Context(), []string{"inspect", "-"}, strings.NewReader(sidebandCard), &out, &out); status != exitDone {
		t.Fatal(out.String())
	}
}

func TestNegativeNumbersAreArguments(t *testing.T) {
	var result struct{ Mean float64 }
	if wilks(t, "data", "describe", "--json", "-1,-2,9").decode(&result); result.Mean != 2 {
		t.Errorf("the mean is %v", result.Mean)
	}
	wilks(t, "inspect", "--signal", "-1,2", "--background", "3,4").succeeds()
}

func TestInspectShowsYieldsWithTheirFactors(t *testing.T) {
	// The gmN starts at 4 + 1 events, each worth 0.5, and k at 3.
	wilks(t, "inspect", tempFile(t, "card.txt", sidebandCard)).succeeds("7.5")
}

func TestConvertSaysWhenItApproximates(t *testing.T) {
	card := tempFile(t, "card.txt", sidebandCard)
	wilks(t, "combine", card).fails(exitDone, "only approximates")
	if exact := wilks(t, "convert", card, "--to", "hs3").succeeds(); strings.Contains(exact.stderr, "approximates") {
		t.Error(exact.stderr)
	}
	wilks(t, "limit", card, "-o", card).fails(exitFailed, "would replace an input")
	wilks(t, "convert", card, "-o", card).fails(exitFailed, "would replace an input")
	wilks(t, "combine", "a="+card, "-o", card).fails(exitFailed, "would replace an input")
}

func TestTwoOutputsCannotShareAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	counts := []string{"--signal", "3", "--background", "5", "--data", "6"}
	wilks(t, with([]string{"limit", "-o", "r.json", "--plot", "./r.json"}, counts...)...).fails(exitUsage, "--output-file writes that file too")
	wilks(t, with([]string{"fit", "--table", "t.csv", "--table-yields", "t.csv"}, counts...)...).fails(exitUsage, "--table writes")
	wilks(t, with([]string{"posterior", "--chains", "c.csv", "-o", "c.csv"}, counts...)...).fails(exitUsage, "--chains writes")
}

func TestAHistogramIsNotCountedTwice(t *testing.T) {
	spec := tempFile(t, "yields.csv", "top\n3\n") + ":top"
	wilks(t, "inspect", "--signal", "1", "--background", spec, "--background", spec).fails(exitUsage, "twice")
	wilks(t, "inspect", "--signal", "1", "--background", "2", "--background", "2").succeeds()
}
