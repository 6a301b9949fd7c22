package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wilks-hep/wilks/internal/progress"
)

const (
	barWidth    = 30
	barDelay    = time.Second // so a quick job never shows a bar
	barInterval = 200 * time.Millisecond
	eraseLine   = "\r\x1b[K"
)

// streams are those of a run.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// watch draws the progress of a run on its standard error, if that is a terminal, until stop is called.
// The run must use the context and the streams that it returns, which keep the bar out of their way.
func watch(ctx context.Context, s streams) (_ context.Context, _ streams, stop func()) {
	if !isTerminal(s.err) {
		return ctx, s, func() {}
	}
	b := &bar{out: s.err, began: time.Now(), quietSince: time.Now()}
	screen := int(s.err.(*os.File).Fd())
	ticker, stopped := time.NewTicker(barInterval), make(chan struct{})
	go func() {
		for {
			select {
			case now := <-ticker.C:
				columns, _, _ := term.GetSize(screen)
				b.draw(now, columns)
			case <-stopped:
				return
			}
		}
	}()
	if isTerminal(s.in) {
		s.in = barReader{s.in, b}
	}
	return progress.Watched(ctx, b.begin), streams{s.in, barWriter{s.out, b}, barWriter{s.err, b}}, func() {
		ticker.Stop()
		close(stopped)
		b.hide()
	}
}

// showProgress begins a calculation, and sets report to a function that counts its units. It returns one that ends it.
// Several goroutines may report at once, and the total may change. The unit is empty where the library's steps say what is counted.
func showProgress(cmd *cobra.Command, unit string, report *func(done, total int)) (end func()) {
	if w, watched := cmd.ErrOrStderr().(barWriter); watched {
		*report = func(done, total int) { w.bar.count(unit, done, total) }
	}
	return progress.Begin(cmd.Context(), "calculating")
}

// hideProgress keeps any bar off the terminal until show is called.
func hideProgress(cmd *cobra.Command) (show func()) {
	if w, watched := cmd.ErrOrStderr().(barWriter); watched {
		return w.bar.hide()
	}
	return func() {}
}

func isTerminal(stream any) bool {
	if w, ok := stream.(barWriter); ok {
		stream = w.Writer
	}
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A bar is one line that shows the innermost step of a run, how much of that is done, and how long the run has taken.
type bar struct {
	out   io.Writer
	began time.Time

	mu    sync.Mutex
	steps []*step
	// hidden counts those who are using the terminal, and quietSince is when the last of them left it.
	hidden     int
	quietSince time.Time
	visible    bool
}

type step struct {
	name, unit  string
	done, total int
}

func (b *bar) begin(name string) (end func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	begun := &step{name: name}
	b.steps = append(b.steps, begun)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.steps = slices.DeleteFunc(b.steps, func(s *step) bool { return s == begun })
	}
}

func (b *bar) count(unit string, done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.steps) > 0 {
		s := b.steps[len(b.steps)-1]
		s.unit, s.done, s.total = unit, done, total
	}
}

// draw keeps within the terminal's columns, if they are known, since a line that wraps cannot be erased.
func (b *bar) draw(now time.Time, columns int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.hidden > 0 || now.Sub(b.quietSince) < barDelay {
		return
	}
	line := fmt.Sprintf("%s, %v", b.innermost(), now.Sub(b.began).Truncate(time.Second))
	if columns > 0 {
		line = line[:min(len(line), columns-1)]
	}
	fmt.Fprint(b.out, eraseLine+line)
	b.visible = true
}

// step says what is being done.
func (b *bar) step() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.innermost()
}

func (b *bar) innermost() string {
	if len(b.steps) == 0 {
		return "working"
	}
	return b.steps[len(b.steps)-1].String()
}

func (s *step) String() string {
	if s.total <= 0 {
		return s.name
	}
	filled := strings.Repeat("=", barWidth*min(max(s.done, 0), s.total)/s.total)
	return fmt.Sprintf("%s [%-*s] %d/%d", cmp.Or(s.unit, s.name), barWidth, filled, s.done, s.total)
}

// hide erases the bar, and keeps it away until show is called and the terminal has been quiet for a while.
func (b *bar) hide() (show func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.visible {
		fmt.Fprint(b.out, eraseLine)
	}
	b.visible = false
	b.hidden++
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.hidden--
		b.quietSince = time.Now()
	}
}

// A barWriter hides the bar as it writes. Even a pipe may lead to the terminal.
type barWriter struct {
	io.Writer
	bar *bar
}

func (w barWriter) Write(data []byte) (int, error) {
	defer w.bar.hide()()
	return w.Writer.Write(data)
}

// A barReader hides the bar while the user types.
type barReader struct {
	io.Reader
	bar *bar
}

func (r barReader) Read(data []byte) (int, error) {
	defer r.bar.hide()()
	return r.Reader.Read(data)
}
