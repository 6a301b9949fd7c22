package cli

import (
	"os"
	"strings"
	"testing"
)

// Each step of the primer runs, and prints the figure that its text rounds.
func TestPrimer(t *testing.T) {
	page, err := os.ReadFile("../../docs/primer.md")
	if err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	for line := range strings.Lines(string(page)) {
		if command, ok := strings.CutPrefix(line, "wilks "); ok {
			printed.WriteString(typed(t, strings.ReplaceAll(command, "'", "")).succeeds().stdout)
		}
	}
	for _, figure := range []string{"0.005714", "2.529", "0.005307", "0.01397", "4.384", "3.20 ± 0.64", "2.45 sigma", "6.1 ± 1.7"} {
		if !strings.Contains(printed.String(), figure) {
			t.Errorf("no step prints %s", figure)
		}
	}
}
