package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wilks-hep/wilks/internal/progress"
)

func TestProgressBar(t *testing.T) {
	var screen strings.Builder
	start := time.Now()
	b := &bar{out: &screen, began: start, quietSince: start}
	shows := func(after time.Duration, columns int, want string) {
		t.Helper()
		b.draw(start.Add(after), columns)
		if screen.String() != want {
			t.Errorf("after %v the screen gets %q, want %q", after, screen.String(), want)
		}
		screen.Reset()
	}
	shows(barDelay/2, 80, "")
	shows(time.Second, 80, eraseLine+"working, 1s")
	b.begin("calculating")
	b.count("toys", 1, 3)
	end := b.begin("fitting")
	shows(2*time.Second, 80, eraseLine+"fitting, 2s")
	end()
	shows(time.Minute, 0, eraseLine+"toys [==========                    ] 1/3, 1m0s")
	shows(time.Minute, 9, eraseLine+"toys [==")

	fmt.Fprintln(barWriter{&screen, b}, "result")
	shows(barDelay/2, 80, eraseLine+"result\n")
	b.hide()
	shows(time.Hour, 80, "")
}

func TestCommandsNameTheirSteps(t *testing.T) {
	for command, want := range map[string][]string{
		"limit": {"reading", "calculating", "compiling", "writing"},
		"fit":   {"fitting", "inverting the Hessian", "propagating errors"},
	} {
		var mu sync.Mutex
		var begun []string
		open := 0
		ctx := progress.Watched(context.Background(), func(step string) func() {
			mu.Lock()
			defer mu.Unlock()
			begun, open = append(begun, step), open+1
			return func() {
				mu.Lock()
				defer mu.Unlock()
				open--
			}
		})
		var stderr strings.Builder
		args := []string{command, "--signal", "120", "--background", "500", "--background-error", "10", "--data", "510"}
		if status := Run(ctx, args, nil, io.Discard, &stderr); status != exitDone || open != 0 || strings.Contains(stderr.String(), eraseLine) {
			t.Errorf("%s has the status %d, leaves %d steps open, and writes %q", command, status, open, stderr.String())
		}
		for _, step := range want {
			if !slices.Contains(begun, step) {
				t.Errorf("%s lacks %q among %q", command, step, begun)
			}
		}
	}
}
