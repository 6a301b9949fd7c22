package study

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/slurm"
)

// Slurm shares a calculation among the tasks of a Slurm job array.
type Slurm struct {
	// Folder keeps the finished work and the logs. The nodes must see it, the executable
	// and the inputs at the same paths. Each calculation of a program needs its own.
	Folder string
	// Tasks is the size of the array. Zero means that of --array among the Options, or else 32.
	Tasks int
	// Cores is the number of cores of each task. Zero means 1.
	Cores int
	// Options go to sbatch, such as "--time=2:00:00".
	Options []string
	// Args are the arguments with which each task starts this program. Nil means those of this process.
	Args []string
	// Log, if set, is told of each submission.
	Log func(message string)
}

// These environment variables tell a task which calculation it belongs to, and which build submitted it.
const (
	folderVariable = "WILKS_SLURM_FOLDER"
	buildVariable  = "WILKS_SLURM_BUILD"
)

// slurmRounds is the most times that the tasks run. Each round after the first
// throws the toys that those before showed to be needed.
const slurmRounds = 4

// Check reports a setting that is out of range, or an option that sbatch cannot be given.
func (s Slurm) Check() error {
	_, err := s.request()
	return err
}

func (s Slurm) request() (slurm.Request, error) {
	request, err := slurm.NewRequest(s.Tasks, s.Cores, s.Options)
	switch {
	case err != nil:
		return request, err
	case s.Folder == "":
		return request, errors.New("a run on Slurm needs a folder that the nodes share")
	case request.Tasks < 1 || request.Tasks > checkpoint.MaxShards:
		return request, fmt.Errorf("the number of Slurm tasks is %d; give 1 to %d", request.Tasks, checkpoint.MaxShards)
	}
	return request, nil
}

// Run has the tasks do the work of compute, which must put its Work in the options of a study. Run may call compute
// several times; if it returns nil, the last call had the whole result. An interrupt or the end of ctx cancels the tasks.
//
// Each task is this very program, started again. It must come to this call with the same calculation.
// There Run does that task's share and exits, so what follows the call happens only once.
func (s Slurm) Run(ctx context.Context, compute func(Work) error) error {
	request, err := s.request()
	if err != nil {
		return err
	}
	folder, err := filepath.Abs(s.Folder)
	if err != nil {
		return err
	}
	store := Folder(folder)
	if os.Getenv(slurm.TaskVariable) != "" {
		return runTask(s.Folder, store, compute)
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if s.Args == nil {
		s.Args = os.Args[1:]
	}
	if s.Log == nil {
		s.Log = func(string) {}
	}
	array := slurm.Array{
		Command: append([]string{program}, s.Args...), Request: request, Folder: folder, Log: s.Log,
		Environment: []string{folderVariable + "=" + s.Folder, buildVariable + "=" + checkpoint.Build()},
	}
	for round := 1; ; round++ {
		if err := array.Run(ctx); err != nil {
			return err
		}
		if round == slurmRounds {
			return compute(Work{Store: store})
		}
		if err := compute(Work{Store: store, Shards: request.Tasks}); !errors.Is(err, infer.ErrPending) {
			return err
		}
	}
}

// runTask is what Run does within a task.
func runTask(folder string, store Store, compute func(Work) error) error {
	if os.Getenv(buildVariable) != checkpoint.Build() {
		return errors.New("the executable has changed since the Slurm job was submitted; run the whole command again")
	}
	if os.Getenv(folderVariable) != folder { // an earlier calculation of the program, whose work is all stored
		return compute(Work{Store: store})
	}
	work := Work{Store: store}
	if _, err := fmt.Sscanf(os.Getenv(slurm.TaskVariable), "%d/%d", &work.Shard, &work.Shards); err != nil {
		return fmt.Errorf("%s: %w", slurm.TaskVariable, err)
	}
	if err := compute(work); err != nil && !errors.Is(err, infer.ErrPending) {
		return err
	}
	os.Exit(0)
	return nil
}
