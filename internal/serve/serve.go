// Package serve is the engine of the Python package. It takes requests one at a time from a pipe, keeps models between them,
// and passes arrays as bytes. A request either runs a command of the command line or evaluates a kept model's likelihood.
//
// The two ends are always of one build, so the protocol has no version and promises nothing.
package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// A Model is one that is kept between requests.
type Model struct {
	*compiled.Kept
	// Style is that of its analysis files.
	Style plot.Style
	// sources has the absolute paths of the files that went into it, which no output may replace.
	sources []string
}

type request struct {
	// Command holds the words of a command line. Without any, the request is for the Likelihood.
	Command    []string
	Likelihood likelihoodRequest
	// Save, if set, is all that is asked.
	Save *saveRequest
	// Folder is where relative paths start.
	Folder []byte
	Inputs map[string]input
	// Model is the number of the kept model that is asked, Keep that under which to keep the one that results, and Drop those to forget. None is 0.
	Model, Keep int
	Drop        []int
}

// A saveRequest writes a file that the client holds, as safely as a command would. Its paths are absolute.
type saveRequest struct {
	Path, Contents []byte
	Sources        []string
}

func (r saveRequest) answer() error {
	defer files.Use(&files.Memory{Sources: r.Sources})()
	return files.Write(string(r.Path), r.Contents)
}

// A Reply is all that comes of a request.
type Reply struct {
	// Result is of the Go type that Type names, and Text is the same for reading.
	Result any      `json:"result,omitzero"`
	Type   string   `json:"type,omitzero"`
	Text   string   `json:"text,omitzero"`
	Notes  []string `json:"notes,omitzero"`
	// OwnAxes has, for some of the result's figures, the axes "x" and "y" that show another quantity than those of its first.
	OwnAxes map[string][]string `json:"own_axes,omitzero"`
	// Output is what else the command would have printed, and Files what it wrote to memory.
	Output []byte            `json:"output,omitzero"`
	Files  map[string][]byte `json:"files,omitzero"`
	// Sources has the absolute paths of the files that the Output came from.
	Sources []string `json:"sources,omitzero"`
	// Read lists the files that were read, and Analyses the analysis files among them.
	Read     []string `json:"read,omitzero"`
	Analyses []string `json:"analyses,omitzero"`
	Kept     bool     `json:"kept,omitzero"`
	Error    string   `json:"error,omitzero"`
	Fault    Fault    `json:"fault,omitzero"`
	// Progress, if set, is all that the frame holds. The true reply follows later.
	Progress string `json:"progress,omitzero"`
}

// SetResult puts a result into the reply, with the notes that its JSON has.
func (r *Reply) SetResult(result any, notes []string) {
	t := reflect.TypeOf(result)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	r.Result, r.Type, r.OwnAxes = jsonio.Result(result, notes), t.String(), ownAxes(result)
}

func ownAxes(result any) map[string][]string {
	kind := present.KindOf(result)
	if kind == nil {
		return nil
	}
	own := map[string][]string{}
	for _, figure := range kind.Figures {
		shared := figure.SharedStyle(result, plot.Style{XLabel: "x", YLabel: "y"})
		if shared.XLabel == "" {
			own[figure.Name] = append(own[figure.Name], "x")
		}
		if shared.YLabel == "" {
			own[figure.Name] = append(own[figure.Name], "y")
		}
	}
	return own
}

// A Fault is the kind of an error, and names its class in Python.
type Fault string

// The kinds of errors.
const (
	Usage       Fault = "UsageError"
	Input       Fault = "InputError"
	MissingFile Fault = "MissingFileError"
	Fit         Fault = "FitError"
	Engine      Fault = "EngineError"
)

// A Call is a command at work.
type Call struct {
	Words []string
	// Model is the one that the command is about, or nil. Made is one that it gives the client to keep.
	Model, Made *Model
	// Reword is that of the Commands.
	Reword func(string) string
	Reply
}

// Reworded returns some notes in the client's terms.
func (c *Call) Reworded(notes []string) []string {
	reworded := make([]string, len(notes))
	for i, note := range notes {
		reworded[i] = c.Reword(note)
	}
	return reworded
}

// AddNotes adds to those that the client is warned of.
func (c *Call) AddNotes(notes []string) { c.Notes = append(c.Notes, c.Reworded(notes)...) }

// Commands is the command line.
type Commands interface {
	// Run fills in the call's Reply. It sets the Fault of an error only if that is one of Usage.
	Run(context.Context, *Call) error
	// Progress says what the running command is doing. It is called from another goroutine.
	Progress() string
	// Reword puts a message into the client's terms.
	Reword(string) string
}

type server struct {
	commands Commands
	models   map[int]*Model
	// began is when the request at work came, or nil.
	began atomic.Pointer[time.Time]
}

// Serve answers requests until the input ends, the context is done or the parent process is gone.
func Serve(ctx context.Context, in io.Reader, out io.Writer, commands Commands) error {
	s := &server{commands: commands, models: map[int]*Model{}}
	requests, replies := newReceiver(in), newSender(out)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go s.watch(ctx, replies, cancel)
	for ctx.Err() == nil {
		var r request
		if err := requests.receive(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		s.began.Store(new(time.Now()))
		reply := s.answer(ctx, &r)
		s.began.Store(nil)
		if ctx.Err() != nil { // The client is to see the engine end, and not an error of its request.
			break
		}
		if err := replies.send(reply); err != nil {
			return err
		}
	}
	return nil // The client asked for the end, so there is nothing to tell it.
}

// watch reports the progress of a long request. It also notices the end of the parent, since nobody reads the pipe during a request.
func (s *server) watch(ctx context.Context, replies *sender, cancel func()) {
	const interval, delay, grace = 200 * time.Millisecond, time.Second, time.Second
	parent := os.Getppid()
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			if os.Getppid() != parent {
				cancel()
				time.AfterFunc(grace, func() { os.Exit(1) })
			} else if began := s.began.Load(); began != nil && now.Sub(*began) > delay {
				line := fmt.Sprintf("%s, %v", s.commands.Progress(), now.Sub(*began).Truncate(time.Second))
				_ = replies.send(&Reply{Progress: line}) // The reply will fail in the same way.
			}
		}
	}
}

func (s *server) answer(ctx context.Context, r *request) (reply *Reply) {
	defer func() {
		if fault := recover(); fault != nil {
			reply = &Reply{Fault: Engine, Error: fmt.Sprintf("wilks has a bug, which you can report with this text: %v\n%s", fault, debug.Stack())}
		}
	}()
	for _, id := range r.Drop {
		delete(s.models, id)
	}
	call := &Call{Words: r.Command, Model: s.models[r.Model], Reword: s.commands.Reword}
	var err error
	switch {
	case r.Save != nil:
		err = r.Save.answer()
	case call.Model == nil && (r.Model != 0 || len(r.Command) == 0):
		call.Fault, err = Engine, fmt.Errorf("there is no model %d", r.Model)
	case len(r.Command) == 0:
		err = r.Likelihood.answer(ctx, call)
	default:
		err = s.run(ctx, r, call)
	}
	if err != nil {
		call.Error, call.Fault = s.commands.Reword(err.Error()), faultOf(err, call)
	} else if call.Made != nil && r.Keep != 0 {
		call.Made.sources = call.sources(string(r.Folder))
		s.models[r.Keep], call.Kept = call.Made, true
	}
	return &call.Reply
}

// sources lists the files of the call's model, and those that it has read from a folder.
func (c *Call) sources(folder string) (paths []string) {
	if c.Model != nil {
		paths = slices.Clip(c.Model.sources)
	}
	for _, path := range c.Read {
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path // Cleaning would misread ".." after a link.
		}
		paths = append(paths, path)
	}
	return paths
}

func (s *server) run(ctx context.Context, r *request, call *Call) error {
	inputs, err := values(r.Inputs)
	if err == nil {
		err = os.Chdir(string(r.Folder))
	}
	if err != nil {
		return err
	}
	memory := &files.Memory{Inputs: inputs, Sources: call.sources("")}
	defer files.Use(memory)()
	defer files.Watch()()
	if call.Model != nil {
		ctx = call.Model.In(ctx)
	}
	err = s.commands.Run(ctx, call)
	call.Files, call.Read = memory.Outputs, files.Inputs()
	if call.Output != nil {
		call.Sources = call.sources(string(r.Folder))
	}
	return err
}

func faultOf(err error, call *Call) Fault {
	switch {
	case call.Fault != "":
		return call.Fault
	case errors.Is(err, profile.ErrNotConverged), errors.Is(err, bayes.ErrNotConverged), errors.As(err, new(study.FailedPointsError)):
		return Fit
	case errors.Is(err, fs.ErrNotExist):
		return MissingFile
	}
	return Input
}
