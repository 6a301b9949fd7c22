package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestAStartFromTheDataIsNoPrediction(t *testing.T) {
	const hunt = "../../examples/bump/dijet.yaml"
	wilks(t, "fit", hunt, "--point", "2550", "--blind", "dijet").fails(exitFailed, `"QCD" starts from its data`)
	wilks(t, "fit", hunt, "--point", "2550", "--validation", "dijet").fails(exitFailed, `"QCD" starts from its data`)
	var result struct {
		Notes []string `json:"notes"`
	}
	wilks(t, "limit", hunt, "--point", "2550", "--method", "asymptotic", "--expected", "prefit", "--json").decode(&result)
	if !slices.ContainsFunc(result.Notes, func(note string) bool { return strings.Contains(note, `the starts of "p1" and "p2"`) }) {
		t.Errorf("the notes are %q", result.Notes)
	}
}
