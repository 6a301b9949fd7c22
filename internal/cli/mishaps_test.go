//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const earlierContents = "an earlier result"

// A writer is a command line that ends with the flag for one kind of output.
type writer struct {
	file string
	args []string
}

func writers(t *testing.T) []writer {
	grid := with(sparseGrid(t, 100)[:4], "--method", "asymptotic")
	return []writer{
		{"result.json", sparseCount("fit", "--json", "-o")},
		{"plot.pdf", with(grid, "--plot")},
		{"table.csv", sparseCount("rank", "--table")},
		{"record.zip", with(grid, "--hepdata")},
		{"report.html", sparseCount("report", "--method", "asymptotic", "--posterior=false", "-o")},
		{"chains.csv", sparseCount("posterior", "--effective-samples", "400", "--chains")},
		{"shard.json", with(grid, "--shard", "1/2", "-o")},
		{"model.json", sparseCount("convert", "-o")},
		{"", with(grid, "--checkpoint")},
	}
}

// A mishap is a process that writes over an earlier file, alone in its folder.
type mishap struct {
	*exec.Cmd
	t      *testing.T
	path   string
	stderr strings.Builder
}

// forEachWriter prepares each writer to run after a line of shell.
func forEachWriter(t *testing.T, shell string, test func(*testing.T, *mishap, writer)) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range writers(t) {
		t.Run(w.args[0]+" "+w.file, func(t *testing.T) {
			m := &mishap{t: t, path: tempFile(t, "earlier"+w.file, earlierContents)}
			target := m.path
			if w.file == "" {
				target = filepath.Dir(m.path)
			}
			m.Cmd = exec.CommandContext(t.Context(), "sh", slices.Concat([]string{"-c", shell + `; exec "$0" "$@"`, program}, w.args, []string{target})...)
			m.Env, m.Stderr = append(os.Environ(), asProgram+"=1"), &m.stderr
			test(t, m, w)
		})
	}
}

// touched reports whether the process has begun to write.
func (m *mishap) touched() bool {
	entries, _ := os.ReadDir(filepath.Dir(m.path))
	return len(entries) != 1 || m.contents() != earlierContents
}

func (m *mishap) contents() string {
	data, _ := os.ReadFile(m.path)
	return string(data)
}

// ended requires one of some exit statuses, and no temporary file.
func (m *mishap) ended(statuses ...int) {
	m.t.Helper()
	if !slices.Contains(statuses, m.ProcessState.ExitCode()) {
		m.t.Errorf("%v, want a status in %v\n%s", m.ProcessState, statuses, &m.stderr)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(m.path), ".*")); left != nil {
		m.t.Errorf("%q is left", left)
	}
}

func TestAFullDiskLosesNoFile(t *testing.T) {
	forEachWriter(t, "ulimit -f 0", func(t *testing.T, m *mishap, w writer) {
		_ = m.Run()
		message := m.stderr.String()
		if m.ended(exitFailed); m.touched() || !strings.Contains(message, w.file+": file too large") || !strings.Contains(message, filepath.Dir(m.path)) {
			t.Errorf("the file holds %.40q, and the message is %s", m.contents(), message)
		}
	})
}

func TestAClosedPipeLosesNoFile(t *testing.T) {
	forEachWriter(t, "exec 2>&1", func(t *testing.T, m *mishap, w writer) {
		reader, pipe, err := os.Pipe()
		if err != nil || reader.Close() != nil {
			t.Fatal(err)
		}
		m.Stdout = pipe
		_, _ = m.Run(), pipe.Close()
		status := exitClosedPipe
		if w.args[len(w.args)-1] == "-o" {
			status = exitDone // only notes are lost
		}
		if m.ended(status); !m.touched() {
			t.Error("nothing was written")
		}
	})
}

func TestCtrlCLeavesWholeFiles(t *testing.T) {
	forEachWriter(t, ":", func(t *testing.T, m *mishap, _ writer) {
		again := exec.CommandContext(t.Context(), m.Path, m.Args[1:]...)
		if err := m.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- m.Wait() }()
		for waiting := true; waiting; {
			waiting = !m.touched() && len(ended) == 0
		}
		_ = m.Process.Signal(os.Interrupt) // it may have ended
		<-ended
		m.ended(exitDone, exitInterrupted, -1) // the last if the signal came as it exited
		got := m.contents()
		if again.Env = m.Env; again.Run() != nil || got != earlierContents && got != m.contents() {
			t.Errorf("the file held %d bytes, and a whole one has %d", len(got), len(m.contents()))
		}
	})
}
