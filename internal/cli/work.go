package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/study"
)

// workFlags is the flag group that stores a long run's work, or shares it out.
type workFlags struct {
	folder        string
	shard, shards int
	tasks         int
	sbatch        []string
}

func (w *workFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&w.folder, "checkpoint", "", "keep finished work in `FOLDER`, and resume from it (default: in your cache, until the run ends)")
	flags.Func("shard", "do only part `I/N` of the work, such as 1/8, and write it for wilks merge", func(text string) error {
		index, count, _ := strings.Cut(text, "/")
		w.shard, _ = strconv.Atoi(index)
		if w.shards, _ = strconv.Atoi(count); w.shard < 1 || w.shard > w.shards || w.shards > checkpoint.MaxShards {
			return fmt.Errorf("write I/N, with I from 1 to N and N up to %d", checkpoint.MaxShards)
		}
		return nil
	})
	flags.Bool("slurm", false, "run as a Slurm job array, wait, and merge")
	flags.IntVar(&w.tasks, "slurm-tasks", 0, "split the job array into `N` tasks (default 32)")
	flags.StringArrayVar(&w.sbatch, "sbatch", nil, "pass `OPTION` to sbatch, as in --sbatch=--time=2:00:00 (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("shard", "slurm")
}

// A job is a calculation that can be stored and shared out.
type job struct {
	// inputs returns a digest of the models.
	inputs func() string
	// compute returns infer.ErrPending if the Work leaves some of it to others.
	compute func(study.Work) error
	// show writes the result of a complete calculation.
	show func() error
}

// checkpointDelay is how long a run without --checkpoint goes before it saves its work.
const checkpointDelay = 2 * time.Second

// run does a job as the flags say: whole, as a shard, or through Slurm.
func (w *workFlags) run(cmd *cobra.Command, out *output, j job) (err error) {
	line, err := parseCommandLine(cmd.Root(), commandWords(cmd))
	if err != nil {
		return err
	}
	if onSlurm, _ := cmd.Flags().GetBool("slurm"); onSlurm {
		return w.runOnSlurm(cmd, line, j)
	}
	if cmd.Flags().Changed("slurm-tasks") || w.sbatch != nil {
		return usageErrorf("--slurm-tasks and --sbatch go with --slurm")
	}
	store := study.Folder(w.folder)
	if w.folder == "" {
		temporary := checkpoint.NewTemporary(w.runName(line), checkpointDelay)
		defer func() {
			if err == nil {
				temporary.Discard()
			}
		}()
		store = temporary
	}
	if w.shards > 0 {
		return w.runShard(cmd, out, line, store, j)
	}
	if merged, ok := cmd.Context().Value(mergedKey{}).(checkpoint.Shard); ok {
		if merged.Inputs != j.inputs() {
			return errors.New("the inputs have changed since the shards were made; restore them, or run the shards again")
		}
		store = &checkpoint.Memory{Pieces: merged.Pieces, Behind: store}
	}
	if err := j.compute(study.Work{Store: store}); err != nil {
		return err
	}
	return j.show()
}

// runName is the same for each run of one command line in one folder.
func (w *workFlags) runName(line commandLine) string {
	here, _ := os.Getwd()
	return checkpoint.Digest(here, line.calculation(), w.shard, w.shards)[:16]
}

func (w *workFlags) runShard(cmd *cobra.Command, out *output, line commandLine, store study.Store, j job) error {
	memory := &checkpoint.Memory{Pieces: make(map[string][]byte), Behind: store}
	if err := j.compute(study.Work{Store: memory, Shard: w.shard, Shards: w.shards}); err != nil && !errors.Is(err, infer.ErrPending) {
		return err
	}
	shard := checkpoint.Shard{Index: w.shard, Count: w.shards, Command: line.calculation(), Program: checkpoint.Build(), Inputs: j.inputs(), Pieces: memory.Pieces}
	data, err := shard.Marshal()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(line.presentation, func(flag string) bool {
		return strings.HasPrefix(flag, "--plot") || strings.HasPrefix(flag, "--table") || strings.HasPrefix(flag, "--hepdata")
	}) {
		printNotes(cmd, []string{"a shard draws no plots and writes no tables; ask wilks merge for them"})
	}
	return out.writeBytes(cmd, data)
}

func (w *workFlags) runOnSlurm(cmd *cobra.Command, line commandLine, j job) error {
	if slices.ContainsFunc(line.calculation(), func(word string) bool { return word == "-" || strings.HasSuffix(word, "=-") }) {
		return usageErrorf("Slurm's tasks cannot read standard input; give a file")
	}
	if slices.ContainsFunc(line.calculation(), namesMemory) {
		return usageErrorf("Slurm's tasks cannot read what Python holds in memory; save it in files, and load those")
	}
	cluster := study.Slurm{Folder: cmp.Or(w.folder, "wilks-slurm-"+w.runName(line)), Tasks: w.tasks, Options: w.sbatch}
	cluster.Cores, _ = cmd.Flags().GetInt("threads")
	cluster.Args = line.calculation("--slurm", "--checkpoint="+cluster.Folder)
	cluster.Log = func(message string) { printNotes(cmd, []string{message}) }
	if err := cmp.Or(refuseZero(cmd, fmt.Sprint("give 1 to ", checkpoint.MaxShards), "slurm-tasks"), asUsage(cluster.Check())); err != nil {
		return err
	}
	if err := cluster.Run(cmd.Context(), j.compute); err != nil {
		return err
	}
	if err := j.show(); err != nil || w.folder != "" {
		return err
	}
	return os.RemoveAll(cluster.Folder)
}

// argumentsKey finds the words of the command line in a context, and mergedKey the shards that are being merged.
type (
	argumentsKey struct{}
	mergedKey    struct{}
)

func withArguments(ctx context.Context, args []string) context.Context {
	return context.WithValue(ctx, argumentsKey{}, args)
}

func commandWords(cmd *cobra.Command) []string { return cmd.Context().Value(argumentsKey{}).([]string) }

// A commandLine is a command with its flags in one spelling, sorted by whether they can change a number.
type commandLine struct {
	command                           *cobra.Command
	settings, presentation, arguments []string
}

func parseCommandLine(root *cobra.Command, words []string) (line commandLine, err error) {
	if line.command, words, err = root.Find(words); err != nil {
		return line, err
	}
	flags := line.command.Flags()
	err = flags.ParseAll(words, func(flag *pflag.Flag, value string) error {
		switch word := "--" + flag.Name + "=" + value; {
		case isPresentation(flag.Name):
			line.presentation = append(line.presentation, word)
		case !slices.Contains([]string{"shard", "slurm", "slurm-tasks", "sbatch"}, flag.Name):
			line.settings = append(line.settings, word)
		}
		return nil
	})
	line.arguments = flags.Args()
	return line, err
}

// isPresentation reports whether a flag only says what is written where, or how fast.
func isPresentation(name string) bool {
	return strings.HasPrefix(name, "plot") || strings.HasPrefix(name, "table") || isStyleFlag(name) ||
		slices.Contains([]string{"json", "output-file", "hepdata", "threads", "checkpoint"}, name)
}

// calculation returns the words that decide the result, with some more flags.
func (c commandLine) calculation(more ...string) []string {
	return slices.Concat([]string{c.command.Name()}, c.settings, more, []string{"--"}, c.arguments)
}
