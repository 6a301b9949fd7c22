package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// showProgress sets report to a function that draws a bar on standard error, if that is a terminal.
// It returns one that erases the bar, to be called before anything else is printed.
// Several goroutines may report at once, and the total may change.
func showProgress(cmd *cobra.Command, label string, report *func(done, total int)) (erase func()) {
	b := &bar{out: io.Discard, label: label, drawn: time.Now()}
	if isTerminal(cmd.ErrOrStderr()) {
		b.out = cmd.ErrOrStderr()
	}
	*report = b.report
	return b.erase
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

const (
	barWidth    = 30
	barInterval = 200 * time.Millisecond // so a quick job never shows a bar
	eraseLine   = "\r\x1b[K"
)

type bar struct {
	out   io.Writer
	label string

	mu      sync.Mutex
	drawn   time.Time
	visible bool
}

func (b *bar) report(done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if total <= 0 || time.Since(b.drawn) < barInterval {
		return
	}
	b.drawn, b.visible = time.Now(), true
	filled := strings.Repeat("=", barWidth*min(max(done, 0), total)/total)
	fmt.Fprintf(b.out, "%s%s [%-*s] %d/%d", eraseLine, b.label, barWidth, filled, done, total)
}

func (b *bar) erase() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.visible {
		fmt.Fprint(b.out, eraseLine)
		b.visible = false
	}
}
