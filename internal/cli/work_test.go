package cli

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// asProgram, in the environment, makes the test binary act as wilks.
const asProgram = "WILKS_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

const sparseWorkspace = `{"version": "1.0.0",
"channels": [{"name": "SR", "samples": [{"name": "b", "data": [1.5, 0.8], "modifiers": [{"name": "rate", "type": "normsys", "data": {"hi": 1.2, "lo": 0.8}}]}]}],
"observations": [{"name": "SR", "data": [3, 1]}],
"measurements": [{"name": "m", "config": {"poi": "mu", "parameters": []}}]}`

const sparseSignals = "mass,SR[0],SR[1]\n100,9,1\n200,5,2\n300,2,2\n400,0.5,1.5\n"

// sparseGrid returns the command line of a grid that needs toys.
func sparseGrid(t *testing.T, toys int) []string {
	return []string{"grid", tempFile(t, "it's $a workspace.json", sparseWorkspace), "--signal-table", tempFile(t, "signals.csv", sparseSignals), "--toys", fmt.Sprint(toys), "--global-toys", "750"}
}

func sparseCount(command string, more ...string) []string {
	return append([]string{command, "--signal", "3", "--background", "2", "--background-norm", "20%", "--data", "4"}, more...)
}

func with(args []string, more ...string) []string { return slices.Concat(args, more) }

func sameDigits(t *testing.T, got outcome, want string) {
	t.Helper()
	if got.succeeds().stdout != want {
		t.Errorf("got\n%s\nand one plain run gives\n%s", got.stdout, want)
	}
}

func writeShards(t *testing.T, args []string, count int) (paths []string) {
	for i := 1; i <= count; i++ {
		paths = append(paths, filepath.Join(t.TempDir(), "shard.json"))
		wilks(t, with(args, "--shard", fmt.Sprintf("%d/%d", i, count), "--threads", fmt.Sprint(i), "-o", paths[i-1])...).succeeds()
	}
	return paths
}

func TestShardsMergeToTheSameDigits(t *testing.T) {
	for _, args := range [][]string{
		sparseGrid(t, 200), sparseCount("test", "--toys", "1000"), sparseCount("limit", "--toys", "300", "--expected", "prefit"),
		sparseCount("test"), sparseCount("interval", "--toys", "300"), sparseCount("reach", "--lumi", "1", "--steps", "2", "--toys", "100"),
	} {
		sameDigits(t, wilks(t, with([]string{"merge", "--json"}, writeShards(t, args, 3)...)...), wilks(t, with(args, "--json")...).succeeds().stdout)
	}
}

func TestMergeRefusesWhatDoesNotBelong(t *testing.T) {
	args := with(sparseGrid(t, 100), "--method", "asymptotic")
	shards := writeShards(t, args, 2)
	wilks(t, "merge", shards[0]).fails(exitFailed, `"2/2"`)
	wilks(t, "merge", args[1]).fails(exitFailed, "not a shard")
	wilks(t, "merge", shards[0], writeShards(t, with(args, "--cl", "0.9"), 2)[1]).fails(exitFailed, "different command lines")
	wilks(t, with(args, "--shard", "0/2")...).fails(exitUsage, "from 1 to N")

	whole, _ := os.ReadFile(writeShards(t, args, 1)[0])
	target := filepath.Join(t.TempDir(), "written")
	edited := strings.Replace(string(whole), `["grid",`, fmt.Sprintf(`["grid",%q,`, "--output-file="+target), 1)
	wilks(t, "merge", tempFile(t, "edited.json", edited)).fails(exitFailed, "command line of a shard")

	if err := os.WriteFile(args[3], []byte(strings.Replace(sparseSignals, "9", "8", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	wilks(t, "merge", shards[0], shards[1]).fails(exitFailed, "inputs have changed")
}

func TestKilledRunsResume(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, args := range [][]string{with(sparseGrid(t, 300), "--json"), sparseCount("limit", "--toys", "1000", "--json")} {
		want, folder := wilks(t, args...).succeeds().stdout, t.TempDir()
		args = with(args, "--checkpoint", folder)
		pieces := func() int {
			names, _ := filepath.Glob(filepath.Join(folder, "*.checkpoint"))
			return len(names)
		}
		killed := 0
		for range 4 {
			before := pieces()
			if killAfter(t, args, func() bool { return pieces() > before }, time.Duration(rng.IntN(5000))*time.Microsecond) {
				killed++
			}
		}
		if killed == 0 || pieces() == 0 {
			t.Errorf("%d runs were killed, leaving %d pieces", killed, pieces())
		}
		sameDigits(t, wilks(t, args...), want)
	}
}

// killAfter starts wilks, kills it a while after a condition comes true, and reports whether it was still running.
func killAfter(t *testing.T, args []string, condition func() bool, delay time.Duration) bool {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for !condition() && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Kill() // it may have ended
	return <-ended != nil
}

func TestSlurmResubmitsAKilledTask(t *testing.T) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		t.Skip("there is no sbatch")
	}
	t.Setenv(asProgram, "1")
	name := fmt.Sprint("wilks-test-", os.Getpid())
	for _, args := range [][]string{with(sparseGrid(t, 4000), "--json"), sparseCount("limit", "--toys", "20000", "--json")} {
		want := wilks(t, args...).succeeds().stdout
		ctx, stop := context.WithCancel(t.Context())
		go killOneTask(ctx, name)
		got := wilks(t, with(args, "--slurm", "--slurm-tasks", "3", "--sbatch=--job-name="+name, "--checkpoint", filepath.Join(t.TempDir(), "100% it's"))...)
		stop()
		if sameDigits(t, got, want); !strings.Contains(got.stderr, "with 1 of 3 tasks") {
			t.Errorf("no task was submitted again:\n%s", got.stderr)
		}
	}
}

func killOneTask(ctx context.Context, jobName string) {
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		running, _ := exec.CommandContext(ctx, "squeue", "--noheader", "--states=RUNNING", "--format=%i", "--name="+jobName).Output()
		if tasks := strings.Fields(string(running)); len(tasks) > 0 && exec.CommandContext(ctx, "scancel", "--signal=KILL", "--full", tasks[0]).Run() == nil {
			return
		}
	}
}
