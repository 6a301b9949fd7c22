package slurm

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// A Request is what to ask of sbatch.
type Request struct {
	Tasks    int
	cores    int
	throttle string   // "%N" to run at most N tasks at once, or ""
	options  []string // the user's, other than --array
}

// defaultTasks is the size of an array that nobody chose.
const defaultTasks = 32

var (
	// sbatch takes any unambiguous beginning of a long option, and short ones without a value in a bunch.
	arrayOption   = lazy.Regexp(`^(?:--ar(?:r|ra|ray)?(?:=|$)|-a)\s*(.*)`)
	refusedOption = lazy.Regexp(`^(?:--(?:wr(?:ap?)?|wait|te[a-z-]*|qui(?:et?)?|ch(?:d|di|dir)?)(?:[= ]|$)|-[HhOsvV]*[DQW]|-[HhOsvV]+a)`)
	arrayValue    = lazy.Regexp(`^(?:(\d{1,9})-(\d{1,9}))?(%\d+)?$`)
)

// NewRequest checks a user's options for sbatch. From --array, or else SBATCH_ARRAY_INX, it takes the
// throttle and the number of tasks. That must agree with tasks, unless tasks is zero.
func NewRequest(tasks, cores int, options []string) (Request, error) {
	r := Request{cores: max(cores, 1)}
	source, array := "SBATCH_ARRAY_INX", os.Getenv("SBATCH_ARRAY_INX")
	for i := 0; i < len(options); i++ {
		match := arrayOption().FindStringSubmatch(options[i])
		switch {
		case refusedOption().MatchString(options[i]):
			return r, fmt.Errorf("sbatch cannot be given %q: wilks supplies the script and the working directory, "+
				"reads the job's number and does the waiting; leave it out", options[i])
		case match == nil:
			r.options = append(r.options, options[i])
		case match[1] == "" && i+1 < len(options):
			i++
			source, array = "--array", options[i]
		default:
			source, array = "--array", match[1]
		}
	}
	parts := arrayValue().FindStringSubmatch(array)
	if parts == nil {
		return r, fmt.Errorf("sbatch's %s is %q, but every task must run; write 1-N%%M for N tasks with M at once, or just %%M", source, array)
	}
	r.Tasks, r.throttle = cmp.Or(tasks, defaultTasks), parts[3]
	if parts[1] != "" {
		first, _ := strconv.Atoi(parts[1]) // the pattern admits only numbers that fit
		last, _ := strconv.Atoi(parts[2])
		r.Tasks = last - first + 1
	}
	if tasks != 0 && tasks != r.Tasks {
		return r, fmt.Errorf("sbatch's %s is %q, but %d tasks were asked for; give their number once", source, array, tasks)
	}
	return r, nil
}

// arguments returns sbatch's options for an array of count tasks, with Slurm's own logs in a folder.
// The user's options come last, and so replace the defaults.
func (r Request) arguments(count int, folder string) []string {
	args := []string{"--parsable", fmt.Sprintf("--array=1-%d%s", count, r.throttle), fmt.Sprint("--cpus-per-task=", r.cores)}
	if os.Getenv("SBATCH_JOB_NAME") == "" {
		args = append(args, "--job-name=wilks")
	}
	if os.Getenv("SBATCH_OUTPUT") == "" {
		args = append(args, "--output="+filepath.Join(strings.ReplaceAll(folder, "%", "%%"), "slurm-%A_%a.log"))
	}
	return slices.Concat(args, r.options)
}
