// Package slurm runs the shards of a command as a Slurm job array.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wilks-hep/wilks/internal/files"
)

// An Array is a command that is run once per task, each time with --shard=I/N added.
type Array struct {
	// Command is the executable, its subcommand and the arguments. They run in the present working directory.
	Command []string
	Tasks   int
	// Folder, an absolute path that the nodes share, takes the script, the logs and the marks of finished tasks.
	Folder string
	// Options go to sbatch.
	Options []string
	// Log is told of each submission.
	Log func(format string, args ...any)
}

// submissions is how often a task is tried.
const submissions = 3

// Run submits the tasks, waits, and submits again those that did not finish. If ctx ends, it cancels them.
func (a Array) Run(ctx context.Context) error {
	script, tasks, err := a.prepare()
	if err != nil {
		return err
	}
	for range submissions {
		job, err := a.submit(ctx, script, tasks)
		if err != nil {
			return err
		}
		a.Log("submitted Slurm job %s with %d of %d tasks", job, len(tasks), a.Tasks)
		if err := wait(ctx, job); err != nil {
			_, cancelErr := call(context.WithoutCancel(ctx), "scancel", job)
			return errors.Join(err, cancelErr)
		}
		if tasks, err = a.unfinished(tasks); err != nil || len(tasks) == 0 {
			return err
		}
	}
	return fmt.Errorf("%d Slurm tasks failed %d times; see %s. What is finished is kept for the next run",
		len(tasks), submissions, filepath.Join(a.Folder, fmt.Sprintf("task-%d.log", tasks[0])))
}

func mark(task int) string { return fmt.Sprintf("task-%d.done", task) }

// prepare writes the script, and clears the marks of an earlier run.
func (a Array) prepare() (script string, tasks []int, err error) {
	here, err := os.Getwd()
	if err != nil {
		return "", nil, err
	}
	if err := os.MkdirAll(a.Folder, 0o777); err != nil {
		return "", nil, err
	}
	for task := 1; task <= a.Tasks; task++ {
		if err := os.Remove(filepath.Join(a.Folder, mark(task))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", nil, err
		}
		tasks = append(tasks, task)
	}
	script = filepath.Join(a.Folder, "task.sh")
	return script, tasks, files.Write(script, a.script(here))
}

// script begins with a command, as sbatch reads no #SBATCH line after that, whatever a name holds.
func (a Array) script(workingDirectory string) []byte {
	words := make([]string, len(a.Command))
	for i, word := range a.Command {
		words[i] = quote(word)
	}
	return fmt.Appendf(nil, `#!/bin/sh
set -eu
task=%s/task-$SLURM_ARRAY_TASK_ID
exec >/dev/null 2>>"$task.log"
cd %s
%s "--shard=$SLURM_ARRAY_TASK_ID/%d" %s
: >"$task.done"
`, quote(a.Folder), quote(workingDirectory), strings.Join(words[:2], " "), a.Tasks, strings.Join(words[2:], " "))
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (a Array) submit(ctx context.Context, script string, tasks []int) (job string, err error) {
	// Slurm's own messages, such as that of a time limit, join the task's. In that name, % is special.
	log := filepath.Join(strings.ReplaceAll(a.Folder, "%", "%%"), "task-%a.log")
	args := slices.Concat([]string{"--job-name=wilks", "--output=" + log, "--open-mode=append"}, a.Options,
		[]string{"--parsable", "--array=" + ranges(tasks), script})
	out, err := call(ctx, "sbatch", args...)
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("there is no sbatch here; run on a Slurm login node, or use --shard with another scheduler")
	}
	if err != nil {
		return "", err
	}
	job, _, _ = strings.Cut(out[strings.LastIndexByte(out, '\n')+1:], ";")
	if _, err := strconv.ParseUint(job, 10, 64); err != nil {
		return "", fmt.Errorf("sbatch printed %q in place of a job's number", out)
	}
	return job, nil
}

// ranges writes rising numbers as 1-3,7-7.
func ranges(tasks []int) string {
	var parts []string
	for first, last := 0, 0; first < len(tasks); first = last + 1 {
		for last = first; last+1 < len(tasks) && tasks[last+1] == tasks[last]+1; {
			last++
		}
		parts = append(parts, fmt.Sprintf("%d-%d", tasks[first], tasks[last]))
	}
	return strings.Join(parts, ",")
}

// wait returns once the job has left the queue. It asks ever more rarely, and outlasts a controller's restart.
func wait(ctx context.Context, job string) error {
	const shortest, longest, mostFailures = 250 * time.Millisecond, 30 * time.Second, 40
	began, failures := time.Now(), 0
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(time.Since(began)/10, shortest), longest)):
		}
		queued, err := call(ctx, "squeue", "--noheader", "--format=%i", "--jobs="+job)
		switch {
		case err == nil && queued == "", err != nil && strings.Contains(err.Error(), "Invalid job id"):
			return nil
		case err == nil:
			failures = 0
		case failures == mostFailures:
			return err
		default:
			failures++
		}
	}
}

func (a Array) unfinished(tasks []int) ([]int, error) {
	// Listing the folder also refreshes what a network file system has cached of it.
	entries, err := os.ReadDir(a.Folder)
	present := make(map[string]bool, len(entries))
	for _, entry := range entries {
		present[entry.Name()] = true
	}
	return slices.DeleteFunc(tasks, func(task int) bool { return present[mark(task)] }), err
}

func call(ctx context.Context, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
