package cli

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/wilks-hep/wilks/load"
)

func TestHistogramFlags(t *testing.T) {
	table := tempFile(t, "yields.csv", "low,high,s,b,n\n0,1,1,10,9\n1,2,2,20,21\n2,3,4,40,38\n3,4,8,80,83\n")
	var got load.Summary
	wilks(t, "inspect", "--signal", table+":s", "--signal", "1,1,1,1", "--background", table+":b", "--data", table+":n",
		"--range", "1,", "--rebin", "2", "--underflow", "--background-norm", "10%", "--json").decode(&got)
	c := got.Channels[0]
	if shown := fmt.Sprint(c.Edges, c.Data, c.Samples[0].Yields, c.Samples[1].Yields, c.Samples[1].Rates); shown != "[1 3 4] [68 83] [10 9] [70 80] [background_norm]" {
		t.Errorf("got %s", shown)
	}
	wilks(t, "inspect", table).succeeds("0 to 4", "150")
	wilks(t, "inspect", tempFile(t, "h.saf", "<SAFheader>\n</SAFheader>\n<SAFfooter>\n</SAFfooter>\n")).succeeds("SAF file")
	wilks(t, "inspect", "--signal", "1").fails(exitUsage, "--background")
	wilks(t, "inspect", "--signal", "1", "--background", "1", "--data", "1", "--data", "2").fails(exitUsage, "give it once")
	wilks(t, "inspect", "--signal", "1", "--background", "1", "--background-norm", "0.1").fails(exitUsage, "10%")
	wilks(t, "inspect", "--signal", "1", "--background", "1,2").fails(exitFailed, "differ in length")
}

func TestSignalFlagWithAFile(t *testing.T) {
	background := tempFile(t, "b.yaml", "version: 1\nchannels: [{name: SR}]\nbackgrounds: [{name: b, weighted: true, histogram: [5, 6]}]\n")
	wilks(t, "inspect", background, "--signal", "SR=100,23").succeeds("123")
	wilks(t, "inspect", background, "--signal", "1,2").fails(exitUsage, "CHANNEL=H")
	wilks(t, "inspect", background, "--data", "1,2").fails(exitUsage, "--data")
}

func TestInitWritesAFileThatLoads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "analysis.yaml")
	wilks(t, "init", "../../examples/dilepton.root", "-o", path).succeeds()
	wilks(t, "inspect", path).succeeds("drell_yan", "diboson", "signal")
	wilks(t, "init", "../../examples/dilepton.root", "-o", path).fails(exitFailed, "already exists")
}
