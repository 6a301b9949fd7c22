package slurm

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestScriptKeepsTextAsText(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell")
	}
	words := []string{"it's", "$HOME `pwd` $(pwd)", "a b;c*", "line\n#SBATCH --time=1", `\"%a`, ""}
	folder := filepath.Join(t.TempDir(), "it's $HOME %a")
	printer := filepath.Join(t.TempDir(), "print words")
	if err := os.WriteFile(printer, []byte("#!/bin/sh\nprintf '%s|' \"$@\" >&2\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	a := Array{Command: append([]string{printer, "grid"}, words...), Tasks: 3, Folder: folder}
	script, tasks, err := a.prepare()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("SLURM_ARRAY_TASK_ID", "2")
	if out, err := exec.CommandContext(t.Context(), "sh", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	log, err := os.ReadFile(filepath.Join(folder, "task-2.log"))
	if want := "grid|--shard=2/3|" + strings.Join(words, "|") + "|"; err != nil || string(log) != want {
		t.Errorf("the command got %q, want %q (%v)", log, want, err)
	}
	if left, err := a.unfinished(tasks); err != nil || ranges(left) != "1-1,3-3" {
		t.Errorf("unfinished: %v, %v", left, err)
	}
}
