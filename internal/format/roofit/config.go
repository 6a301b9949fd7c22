package roofit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A File holds the workspaces of a ROOT file that have a ModelConfig.
type File struct {
	analyses []analysis
}

// An analysis is a ModelConfig with one of its workspace's data sets.
type analysis struct {
	*Workspace
	config root.Value
	// names are those of the workspace, the ModelConfig and the data.
	names [3]string
}

func (a analysis) String() string { return strings.Join(a.names[:], ":") }

// ErrNoModel tells of a ROOT file that has no RooWorkspace with a ModelConfig.
var ErrNoModel = errors.New("it has no RooWorkspace with a ModelConfig")

// maxAnalyses bounds the pairs of a ModelConfig and a data set in a file.
const maxAnalyses = 100_000

// Read finds the models in a file, which must stay open while they are used.
func Read(f *root.File) (*File, error) {
	var found File
	for _, name := range f.Names(WorkspaceClass) {
		w, err := Open(f, name)
		if err != nil {
			return nil, err
		}
		for _, config := range w.configs() {
			for _, data := range slices.Sorted(maps.Keys(w.dataSets)) {
				found.analyses = append(found.analyses, analysis{w, config, [3]string{name, nameOf(config), data}})
			}
			if len(found.analyses) > maxAnalyses {
				return nil, fmt.Errorf("it has more than the limit of %d pairs of a ModelConfig and a data set", maxAnalyses)
			}
			if len(w.dataSets) == 0 {
				w.fail(errors.New("it has a ModelConfig but no data; import a data set, which may be an Asimov one"))
			}
		}
		if err := w.fault(); err != nil {
			return nil, err
		}
	}
	if found.analyses == nil {
		return nil, ErrNoModel
	}
	return &found, nil
}

func (w *Workspace) configs() (configs []root.Value) {
	for _, object := range w.value.Get("_genObjects").Items() {
		held := []root.Value{object}
		if object.Class() == "RooTObjWrap" {
			held = object.Get("_list").Items()
		}
		for _, inner := range held {
			if inner.Inherits("RooStats::ModelConfig") {
				configs = append(configs, inner)
			}
		}
	}
	return configs
}

// Analyses returns each choice as WORKSPACE:MODELCONFIG:DATA, with any default first.
func (f *File) Analyses() (names []string) {
	if a, _, err := f.choose(""); err == nil {
		names = append(names, a.String())
	}
	for _, a := range f.analyses {
		if len(names) == 0 || a.String() != names[0] {
			names = append(names, a.String())
		}
	}
	return names
}

// choose returns the analysis that some names with colons between them leave, and the snapshots among those names.
// Where several are left, the customary names decide.
func (f *File) choose(choice string) (chosen analysis, snapshots []root.Value, err error) {
	left := f.analyses
	keep := func(holds func(analysis) bool) bool {
		kept := slices.DeleteFunc(slices.Clone(left), func(a analysis) bool { return !holds(a) })
		if len(kept) > 0 {
			left = kept
		}
		return len(kept) > 0
	}
	var others []string
	for _, name := range strings.FieldsFunc(choice, func(r rune) bool { return r == ':' }) {
		if !keep(func(a analysis) bool { return slices.Contains(a.names[:], name) }) {
			others = append(others, name)
		}
	}
	keep(func(a analysis) bool { return a.names[0] == "combined" })
	keep(func(a analysis) bool { return a.names[1] == "ModelConfig" || a.names[0] != left[0].names[0] })
	if !slices.ContainsFunc(left, func(a analysis) bool { return a.config.ID() != left[0].config.ID() || a.Workspace != left[0].Workspace }) {
		keep(func(a analysis) bool { return !IsAsimov(a.names[2]) })
		keep(func(a analysis) bool { return slices.Contains([]string{"obsData", "data_obs", "combData"}, a.names[2]) })
	}
	var names []string
	for _, a := range left {
		names = append(names, a.String())
	}
	for _, name := range others {
		snapshot, found := left[0].snapshot(name)
		if !found {
			return chosen, nil, fmt.Errorf("there is no workspace, ModelConfig, data set or snapshot %q that fits the rest; %s", name, suggest.Phrase(name, f.parts()))
		}
		snapshots = append(snapshots, snapshot)
	}
	if len(left) > 1 {
		return chosen, nil, fmt.Errorf("it has several models or data sets; choose one with the option Measurement: %s", suggest.List(names))
	}
	return left[0], snapshots, nil
}

// parts lists the names of which a choice is made.
func (f *File) parts() (names []string) {
	for _, a := range f.analyses {
		names = append(names, a.names[:]...)
	}
	for _, snapshot := range f.analyses[0].value.Get("_snapshots").Items() {
		names = append(names, snapshot.Get("_name").Text())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (w *Workspace) snapshot(name string) (snapshot root.Value, found bool) {
	for _, snapshot := range w.value.Get("_snapshots").Items() {
		if snapshot.Get("_name").Text() == name {
			return snapshot, true
		}
	}
	return snapshot, false
}

// set returns the objects of the named set to which a member of the ModelConfig refers.
func (a analysis) set(member string) (nodes []*Node) {
	name, sets := a.config.Get(member).Text(), a.value.Get("_namedSets")
	names, contents := sets.Column("first"), sets.Column("second")
	for i := range min(len(names), len(contents)) {
		if name != "" && names[i].Text() == name {
			for _, v := range itemsOf(contents[i]) {
				nodes = append(nodes, a.node(v, 0))
			}
		}
	}
	return nodes
}

// Model builds the model of a choice, which may be empty.
func (f *File) Model(choice string) (*model.Model, error) {
	a, snapshots, err := f.choose(choice)
	if err != nil {
		return nil, err
	}
	a.nodes, a.data = map[int]*Node{}, map[int]*Data{} // Snapshots change the nodes.
	if own, found := a.snapshot(a.config.Get("fSnapshotName").Text()); found {
		snapshots = append([]root.Value{own}, snapshots...)
	}
	b := &builder{analysis: a, positions: map[string]int{}}
	pdf, err := a.Node(a.config.Get("fPdfName").Text())
	data, dataErr := a.Data(a.names[2])
	if err = cmp.Or(err, dataErr); err == nil && pdf == nil {
		err = fmt.Errorf("the ModelConfig %q names no pdf of the workspace; call SetPdf before importing it", a.names[1])
	}
	if err != nil {
		return nil, err
	}
	return b.build(pdf, data, snapshots)
}
