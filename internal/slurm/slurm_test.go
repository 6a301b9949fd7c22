package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The mock Slurm keeps one job, on the cluster "far". Like the real one, it hides that job from a command
// that names another cluster or has a filter in its environment. The tasks run when squeue is asked a second time.
var mocks = map[string]string{
	"sbatch": `
for word; do case $word in --array=*) array=${word#*=};; esac; done
count=${array#1-}; count=${count%\%*}
[ "$count" -lt "${MAX_ARRAY_SIZE:-1001}" ] || { echo "sbatch: error: Invalid job array specification" >&2; exit 1; }
[ -z "$SBATCH_WAIT" ] || exit 1
echo "$*" >>submitted; [ ! -e queued ] || echo twice >>submitted
cp "$word" script; echo "$count" >queued; sleep "${SBATCH_DELAY:-0}"
echo "Welcome"; echo "17;far"`,
	"squeue": `
echo "CLUSTER: far"
case "$* $SQUEUE_PARTITION$SQUEUE_STATES" in *"--clusters=far ") ;; *) exit;; esac
if [ ! -e asked ] || [ -n "$HELD" ]; then : >asked; echo "17_[1-9]"; exit; fi
for i in $(seq "$(cat queued)"); do SLURM_ARRAY_TASK_ID=$i sh script; done
rm queued asked`,
	"scancel": `[ "$* $SCANCEL_STATE" != "--clusters=far 17 " ] || rm queued`,
}

// mockArray returns an array for the mock Slurm, which keeps its files in the working directory.
func mockArray(t *testing.T, tasks int, options []string, command ...string) *Array {
	t.Chdir(t.TempDir())
	programs := t.TempDir()
	for name, script := range mocks {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh"+"\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))
	for _, name := range []string{"SQUEUE_PARTITION", "SQUEUE_STATES", "SCANCEL_STATE", "SBATCH_WAIT"} {
		t.Setenv(name, "1")
	}
	request, err := NewRequest(tasks, 1, options)
	if err != nil {
		t.Fatal(err)
	}
	return &Array{Command: command, Request: request, Folder: filepath.Join(t.TempDir(), "it's $HOME %a"), Log: func(string) {}}
}

func lines(path string) []string {
	text, _ := os.ReadFile(path)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestEachTaskRunsOnceWithinTheLimits(t *testing.T) {
	a := mockArray(t, 7, []string{"--array=%2"}, "sh", "-c", "echo $"+TaskVariable+" >>ran")
	t.Setenv("MAX_ARRAY_SIZE", "5")
	if err := a.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(lines("ran"), " "); got != "1/7 2/7 3/7 4/7 5/7 6/7 7/7" {
		t.Errorf("these ran: %s", got)
	}
	if got := lines("submitted"); len(got) != 2 || !strings.Contains(got[0], "--array=1-4%2") || !strings.Contains(got[1], "--array=1-3%2") {
		t.Errorf("these were submitted: %q", got)
	}
}

func TestOnlyAFailedTaskIsTriedAgain(t *testing.T) {
	a := mockArray(t, 3, nil, "sh", "-c", "echo $"+TaskVariable+" >>ran; [ $"+TaskVariable+" != 2/3 ]")
	if err := a.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "task-2.log") {
		t.Errorf("got %v", err)
	}
	if got := strings.Join(lines("ran"), " "); got != "1/3 2/3 3/3 2/3 2/3" {
		t.Errorf("these ran: %s", got)
	}
}

func TestAnInterruptedRunLeavesNothingQueued(t *testing.T) {
	for _, delay := range []string{"0", "1"} { // after sbatch returns, and before
		a := mockArray(t, 3, nil, "true")
		t.Setenv("HELD", "1")
		t.Setenv("SBATCH_DELAY", delay)
		ctx, stop := context.WithCancel(t.Context())
		go func() {
			for ctx.Err() == nil && lines("queued")[0] == "" {
				time.Sleep(time.Millisecond)
			}
			time.AfterFunc(300*time.Millisecond, stop)
		}()
		err := a.Run(ctx)
		if _, statErr := os.Stat("queued"); !errors.Is(err, context.Canceled) || statErr == nil || len(lines("submitted")) != 1 {
			t.Errorf("got %v after submitting %q; the queue: %v", err, lines("submitted"), statErr)
		}
	}
}

func TestScriptKeepsTextAsText(t *testing.T) {
	words := []string{"it's", "$HOME `pwd` $(pwd)", "a b;c*", "line\n#SBATCH --time=1", `\"%a`, ""}
	a := mockArray(t, 1, nil, append([]string{"sh", "-c", `printf '%s|' "$WORD" "$@" >got`, "sh"}, words...)...)
	a.Environment = []string{"WORD=" + words[1]}
	err := a.Run(t.Context())
	if got, want := strings.Join(lines("got"), "\n"), words[1]+"|"+strings.Join(words, "|")+"|"; err != nil || got != want {
		t.Errorf("the command got %q, want %q (%v)", got, want, err)
	}
}

func TestRequest(t *testing.T) {
	for _, c := range []struct {
		tasks             int
		variable, options string
		want              string // the tasks, the throttle and the other options; or nothing for a refusal
	}{
		{0, "", "--time=5 --wait-all-nodes=1 -A Wide", "32[--time=5 --wait-all-nodes=1 -A Wide]"},
		{0, "", "--array=0-99%5", "100%5[]"},
		{8, "", "--array 1-8%2 -H", "8%2[-H]"},
		{8, "", "-a%3", "8%3[]"},
		{8, "1-8%4", "", "8%4[]"},
		{8, "1-9%4", "--arr=%2", "8%2[]"},
		{8, "1-9", "", ""}, {8, "", "--array=1-9%2", ""}, {0, "", "--array=1,3", ""}, {0, "", "-a1-9:2", ""},
		{0, "", "--wrap=ls", ""}, {0, "", "--wait", ""}, {0, "", "-vQ", ""}, {0, "", "--chdir=/", ""}, {0, "", "--test-only", ""},
	} {
		t.Setenv("SBATCH_ARRAY_INX", c.variable)
		got := ""
		if r, err := NewRequest(c.tasks, 1, strings.Fields(c.options)); err == nil {
			got = fmt.Sprintf("%d%s%v", r.Tasks, r.throttle, r.options)
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	t.Setenv("SBATCH_JOB_NAME", "mine")
	t.Setenv("SBATCH_OUTPUT", "mine.log")
	if got := (Request{cores: 2}).arguments(3, "/"); !slices.Equal(got, []string{"--parsable", "--array=1-3", "--cpus-per-task=2"}) {
		t.Errorf("the environment is overridden by %q", got)
	}
}
