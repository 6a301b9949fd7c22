package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// An outcome is what one command line printed and returned.
type outcome struct {
	t              *testing.T
	stdout, stderr string
	status         int
}

// wilks runs a command line in this process.
func wilks(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return outcome{t, stdout.String(), stderr.String(), status}
}

// succeeds requires exit status 0, and each text on standard output.
func (o outcome) succeeds(texts ...string) outcome {
	o.t.Helper()
	o.expect(exitDone, o.stdout, texts)
	return o
}

// fails requires an exit status, and each text on standard error.
func (o outcome) fails(status int, texts ...string) {
	o.t.Helper()
	o.expect(status, o.stderr, texts)
}

func (o outcome) expect(status int, printed string, texts []string) {
	o.t.Helper()
	if o.status != status {
		o.t.Fatalf("exit status %d, want %d\n%s%s", o.status, status, o.stdout, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(printed, text) {
			o.t.Errorf("no %q in:\n%s", text, printed)
		}
	}
}

// decode requires success, and reads standard output as JSON into result.
func (o outcome) decode(result any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.succeeds().stdout), result); err != nil {
		o.t.Fatalf("%v in:\n%s", err, o.stdout)
	}
}

// tempFile writes a file that lasts as long as the test, and returns its path.
func tempFile(t *testing.T, name, contents string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
