// Command timing prints the table of commands in docs/performance.md. It times a wilks
// binary, and the Go call behind each command, on a small and a large generated input.
//
//	go run ./internal/cmd/timing WILKS FOLDER
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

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
	fmt.Println("| Command | Small: process | Go call | Large: process | Go call |\n|---|--:|--:|--:|--:|")
	for _, j := range jobs() {
		name, _, _ := strings.Cut(j.command, " {")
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
			row += " " + process + " | " + call + " |"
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
	seconds := times[len(times)/2].Seconds()
	if seconds >= 1 {
		return fmt.Sprintf("%.1f s", seconds), nil
	}
	return fmt.Sprintf("%.3g ms", 1000*seconds), nil
}
