package roofit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/root"
)

const dataHist = "RooDataHist"

// Data returns a RooDataHist or a RooDataSet, or nil if there is none of the name. The file must stay open while it is used.
func (w *Workspace) Data(name string) (*Data, error) {
	v, found := w.dataSets[name]
	if !found {
		return nil, nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	d := w.readData(v)
	return d, w.fault()
}

func (w *Workspace) readData(v root.Value) *Data {
	if d := w.data[v.ID()]; d != nil {
		return d
	}
	d := &Data{Name: nameOf(v)}
	w.data[v.ID()] = d
	for _, variable := range itemsOf(v.Get("_vars")) {
		if class := variable.Class(); class == RealVar || class == Category {
			d.Axes = append(d.Axes, w.node(variable, 0))
		}
	}
	for _, variable := range itemsOf(v.Get("_globalObservables")) {
		d.globals = append(d.globals, w.node(variable, 0))
	}
	if v.Class() == dataHist {
		d.IsBinned, d.Weights, d.variances = true, v.Get("_wgt").Numbers(), v.Get("_sumw2").Numbers()
	} else {
		w.readStore(d, v.Get("_dstore"), true)
	}
	return d
}

// readStore gives a data set its columns. Only the outermost store may be made of others.
func (w *Workspace) readStore(d *Data, store root.Value, isOutermost bool) {
	var read func(string) ([]float64, error)
	switch class := store.Class(); {
	case class == "RooVectorDataStore":
		read = w.vectorColumns(store)
	case class == "RooTreeDataStore":
		read = w.treeColumns(store)
	case class == "RooCompositeDataStore" && isOutermost:
		d.index, d.parts = nameOf(store.Get("_indexCat")), map[int]*Data{}
		stores := store.Get("_dataMap")
		states, parts := stores.Column("first"), stores.Column("second")
		for i := range min(len(states), len(parts)) {
			part := &Data{Name: d.Name, Axes: d.Axes}
			w.readStore(part, parts[i], false)
			d.parts[int(states[i].Number())] = part
		}
		d.Column = func(string) ([]float64, error) {
			return nil, fmt.Errorf("they are split by the category %q, so they need a RooSimultaneous of it", d.index)
		}
		return
	default:
		w.fail(fmt.Errorf("the data %q have a store of the class %q, which is not supported", d.Name, class))
		return
	}
	d.Column = w.cached(read)
	if weight := nameOf(store.Get("_wgtVar")); weight != "" {
		var err error
		if d.Weights, err = read(weight); err != nil {
			w.fail(fmt.Errorf("the data %q: %w", d.Name, err))
		}
		d.Axes = slices.DeleteFunc(slices.Clone(d.Axes), func(axis *Node) bool { return axis.Name == weight })
	}
}

// cached makes a function read each column once, for any goroutine.
func (w *Workspace) cached(read func(string) ([]float64, error)) func(string) ([]float64, error) {
	columns := map[string][]float64{}
	return func(name string) (_ []float64, err error) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		if columns[name] == nil {
			columns[name], err = read(name)
		}
		return columns[name], err
	}
}

func (w *Workspace) vectorColumns(store root.Value) func(string) ([]float64, error) {
	vectors := map[string]root.Value{}
	for _, list := range []string{"_realStoreList", "_realfStoreList", "_catStoreList"} {
		for _, vector := range store.Get(list).Items() {
			vectors[nameOf(vector.Get("_nativeReal"))+nameOf(vector.Get("_cat"))] = vector.Get("_vec")
		}
	}
	return func(name string) ([]float64, error) {
		vector, found := vectors[name]
		if !found {
			return nil, fmt.Errorf("they have no values of %q", name)
		}
		values := vector.Numbers()
		if values == nil { // Before ROOT 6.22, each state is a RooCatType.
			for _, state := range vector.Column("_value") {
				values = append(values, state.Number())
			}
		}
		if store.Err() != nil {
			return nil, store.Err()
		}
		return values, nil
	}
}

// branchName spells a variable's name as RooFit does in a tree.
var branchName = strings.NewReplacer("/", "D", "-", "M", "+", "P", "*", "X", "[", "L", "]", "R", "(", "L", ")", "R", "{", "L", "}", "R")

func (w *Workspace) treeColumns(store root.Value) func(string) ([]float64, error) {
	variables := byName(itemsOf(store.Get("_vars")))
	return func(name string) (values []float64, err error) {
		tree := store.Get("_tree")
		if !tree.Exists() { // ROOT 6 writes it on its own.
			title := strings.NewReplacer(" ", "_", "-", "_").Replace(store.Get("fTitle").Text())
			if tree, err = w.file.Value(store.Class() + "_" + nameOf(store) + "_" + title); err != nil {
				return nil, err
			}
		}
		if variable, found := variables[name]; found && variable.Class() == Category {
			name += "_idx"
		}
		return tree.Branch(branchName.Replace(name))
	}
}
