// Package slurm runs a command many times over, as Slurm job arrays.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wilks-hep/wilks/internal/files"
)

// TaskVariable is the environment variable that tells a task which it is, as I/N with I from 1.
const TaskVariable = "WILKS_SLURM_TASK"

// An Array is a command that is run once per task.
type Array struct {
	// Command is the executable and its arguments. They run in the present working directory.
	Command []string
	// Environment has further variables for the command, as NAME=VALUE.
	Environment []string
	Request
	// Folder is an absolute path that the nodes share. Each Run makes a folder in it
	// for the script, the logs and the marks of finished tasks.
	Folder string
	// Log is told of each submission.
	Log func(message string)

	scratch string // the present Run's folder
	longest int    // the most tasks to offer Slurm in one job
}

const (
	// attempts is how often a task is tried.
	attempts = 3
	// usualLongest is the most tasks that Slurm's default MaxArraySize of 1001 allows.
	usualLongest = 1000
)

// Run submits the tasks, waits, and submits again those that did not finish. Only one job is in the queue at a time.
// If ctx ends, or the process is told to stop, Run cancels that job.
func (a *Array) Run(ctx context.Context) (err error) {
	stopping := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		stopping = append(stopping, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, stopping...)
	defer stop()

	if err := os.MkdirAll(a.Folder, 0o777); err != nil {
		return err
	}
	if a.scratch, err = os.MkdirTemp(a.Folder, "slurm-"); err != nil {
		return err
	}
	a.longest = a.Tasks
	tasks := make([]int, a.Tasks)
	for i := range tasks {
		tasks[i] = i + 1
	}
	for range attempts {
		if err := a.runEach(ctx, tasks); err != nil {
			return err
		}
		if tasks, err = a.unfinished(tasks); err != nil || len(tasks) == 0 {
			return err
		}
	}
	return fmt.Errorf("%d Slurm tasks failed %d times; see %s, and Slurm's own logs beside it. What is finished is kept for the next run",
		len(tasks), attempts, filepath.Join(a.scratch, fmt.Sprintf("task-%d.log", tasks[0])))
}

// runEach runs each task once, in as many jobs as the cluster's limits require. It learns those limits from
// sbatch's refusals, since they depend on the cluster that sbatch picks and on the user's account.
func (a *Array) runEach(ctx context.Context, tasks []int) error {
	for len(tasks) > 0 {
		count := min(len(tasks), a.longest)
		script, err := a.writeScript(tasks[:count])
		if err != nil {
			return err
		}
		job, err := submit(ctx, append(a.arguments(count, a.scratch), script))
		switch {
		case isTooLong(err) && count > usualLongest:
			a.longest = usualLongest
		case isTooLong(err) && count > 1:
			a.longest = (count + 1) / 2
		case err != nil:
			return err
		default:
			a.Log(fmt.Sprintf("submitted Slurm job %s with %d of %d tasks", job.id, count, a.Tasks))
			if err := job.wait(ctx); err != nil {
				return errors.Join(err, job.cancel(ctx))
			}
			tasks = tasks[count:]
		}
	}
	return nil
}

// writeScript writes the script in which index i of the array runs the ith of the tasks. The script
// begins with a command, as sbatch reads no #SBATCH line after that, whatever a name holds.
func (a *Array) writeScript(tasks []int) (path string, err error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	numbers := strings.Trim(fmt.Sprint(tasks), "[]")
	path = filepath.Join(a.scratch, "task.sh")
	return path, files.Write(path, fmt.Appendf(nil, `#!/bin/sh
set -eu
set -- %s
shift $((SLURM_ARRAY_TASK_ID - 1))
task=%s/task-$1
cd %s
export %s="$1/%d" GOMAXPROCS="${SLURM_CPUS_PER_TASK:-%d}" %s
%s >/dev/null 2>>"$task.log" || { cat "$task.log" >&2; exit 1; }
: >"$task.done"
`, numbers, quote(a.scratch), quote(here), TaskVariable, a.Tasks, a.cores, quote(a.Environment...), quote(a.Command...)))
}

// quote writes words so that a shell reads each as it is.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

func (a *Array) unfinished(tasks []int) ([]int, error) {
	// Listing the folder also refreshes what a network file system has cached of it.
	entries, err := os.ReadDir(a.scratch)
	present := make(map[string]bool, len(entries))
	for _, entry := range entries {
		present[entry.Name()] = true
	}
	return slices.DeleteFunc(tasks, func(task int) bool { return present[fmt.Sprintf("task-%d.done", task)] }), err
}
