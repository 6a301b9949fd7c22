package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// A job is an array that Slurm has accepted.
type job struct {
	id      string
	cluster []string // the option that names its cluster, if sbatch gave one
}

var (
	// submitted matches what sbatch --parsable prints. A site's wrapper may print other lines.
	submitted = lazy.Regexp(`(?m)^(\d+)(?:;(\S+))?$`)
	// tooLong matches sbatch's refusals for MaxArraySize, and for an account's or a QOS's limit on queued jobs.
	tooLong = lazy.Regexp(`Invalid job array specification|MaxSubmitJob`)
	// interfering matches the variables that would hide a job from squeue or scancel, or keep sbatch from returning.
	interfering = lazy.Regexp(`^(SQUEUE_|SCANCEL_|SBATCH_WAIT=)`)
)

func isTooLong(err error) bool { return err != nil && tooLong().MatchString(err.Error()) }

func submit(ctx context.Context, args []string) (job, error) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return job{}, errors.New("there is no sbatch here; run on a Slurm login node, or use the option Work.Shard with another scheduler")
	}
	out, err := call(ctx, "sbatch", args...)
	if err != nil {
		return job{}, err
	}
	matches := submitted().FindAllStringSubmatch(out, -1)
	if matches == nil {
		return job{}, fmt.Errorf("sbatch printed %q in place of a job's number; if it queued a job, cancel that", out)
	}
	last := matches[len(matches)-1]
	if last[2] == "" {
		return job{id: last[1]}, nil
	}
	return job{last[1], []string{"--clusters=" + last[2]}}, nil
}

// wait returns once the job has left the queue. It asks ever more rarely, and outlasts a controller's restart.
func (j job) wait(ctx context.Context) error {
	const shortest, longest, mostFailures = 250 * time.Millisecond, 30 * time.Second, 40
	listed := regexp.MustCompile(`(?m)^\s*` + j.id) // with --clusters, a heading may come even if no job does
	began, failures := time.Now(), 0
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(time.Since(began)/10, shortest), longest)):
		}
		queue, err := call(ctx, "squeue", append([]string{"--noheader", "--format=%i", "--jobs=" + j.id}, j.cluster...)...)
		switch {
		case err == nil && !listed.MatchString(queue), err != nil && strings.Contains(err.Error(), "Invalid job id"):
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

func (j job) cancel(ctx context.Context) error {
	if _, err := call(context.WithoutCancel(ctx), "scancel", slices.Concat(j.cluster, []string{j.id})...); err != nil {
		return fmt.Errorf("the Slurm job %s may still be queued: %w", j.id, err)
	}
	return nil
}

// grace is how long a command of Slurm's may go on after its context ends.
const grace = 20 * time.Second

// call runs a command of Slurm's. Neither Ctrl-C nor the end of ctx stops it at once,
// since an sbatch that is cut short may leave a job whose number nobody knows.
func call(ctx context.Context, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", `trap '' INT TERM HUP; exec "$0" "$@"`, program}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), interfering().MatchString)
	cmd.Stderr = &stderr
	cmd.Cancel = func() error { return os.ErrProcessDone }
	cmd.WaitDelay = grace
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, &stderr)
	}
	return string(out), nil
}
