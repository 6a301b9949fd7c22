// Package docs holds the manual, and the test that its commands run.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// These install or test the program itself, or need a cluster.
	elsewhere = regexp.MustCompile(`(?m)^(CGO_ENABLED=0|go|pip|pytest|git|cd|sbatch|scripts/release)\b.*$|^.*--slurm.*$`)
	link      = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// Each page's sh blocks run in order, in a folder with a copy of the examples.
func TestCommandsRunAsWritten(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("the commands are written for bash")
	}
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "../cmd/wilks").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
			for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
				script := elsewhere.ReplaceAllString(strings.ReplaceAll(block[1], "\\\n", " "), "")
				cmd := exec.Command(bash, "-euo", "pipefail", "-c", script)
				cmd.Dir = folder
				cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "XDG_CACHE_HOME="+folder)
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s\n%s", err, script, out[max(len(out)-600, 0):])
				}
			}
		})
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
