// Command timing prints the table of commands in docs/performance.md. It times a wilks
// binary, and the Go and Python calls for each command, on a small and a large generated input. Run it from the checkout's root.
//
//	go run ./internal/cmd/timing WILKS FOLDER
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// commandName matches a command line up to its first input.
var commandName = regexp.MustCompile(`^((data|simulate) )?\w+( --method \w+)?`)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("give the wilks binary, and a folder for the generated inputs")
	}
	if err := printTable(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func printTable(binary, folder string) error {
	inputs, err := generate(folder)
	if err != nil {
		return err
	}
	fmt.Println("| Command | Small: process | Go | Python | Large: process | Go | Python |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, j := range jobs() {
		name := commandName.FindString(j.command)
		row := "| `" + name + "` |"
		for _, in := range inputs {
			process, err := median(func() error { return exec.Command(binary, strings.Fields(in.fill(j.command))...).Run() })
			if err != nil {
				return fmt.Errorf("wilks %s: %w", in.fill(j.command), err)
			}
			call := ""
			if j.call != nil {
				if call, err = median(func() error { return j.call(context.Background(), in) }); err != nil {
					return fmt.Errorf("the call for %s: %w", name, err)
				}
			}
			python := ""
			if j.python != "" {
				if python, err = inPython(binary, in, j.python); err != nil {
					return fmt.Errorf("%s: %w", j.python, err)
				}
			}
			row += " " + process + " | " + call + " | " + python + " |"
		}
		fmt.Println(row)
	}
	return nil
}

// median times as many runs as fit in a second, from 1 to 21.
func median(run func() error) (string, error) {
	var times []time.Duration
	for start := time.Now(); len(times) < 21 && time.Since(start) < time.Second; {
		before := time.Now()
		if err := run(); err != nil {
			return "", err
		}
		times = append(times, time.Since(before))
	}
	slices.Sort(times)
	return rounded(times[len(times)/2].Seconds()), nil
}

func inPython(binary string, in input, call string) (string, error) {
	cmd := exec.Command("python3", "internal/cmd/timing/call.py", in.path("workspace.json"), in.fill(call))
	cmd.Env, cmd.Stderr = append(os.Environ(), "WILKS_BINARY="+binary, "PYTHONPATH=python"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", err
	}
	seconds, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return rounded(seconds), err
}

func rounded(seconds float64) string {
	if seconds >= 1 {
		return fmt.Sprintf("%.1f s", seconds)
	}
	return fmt.Sprintf("%.3g ms", 1000*seconds)
}
