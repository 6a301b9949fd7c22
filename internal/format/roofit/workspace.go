package roofit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/wilks-hep/wilks/internal/format/root"
)

// WorkspaceClass is that of a workspace in a ROOT file.
const WorkspaceClass = "RooWorkspace"

// A Workspace reads the objects of a RooWorkspace as they are asked for. Many goroutines may use it at once.
type Workspace struct {
	Name string
	// mutex guards the reading of values, and all that follows.
	mutex sync.Mutex
	file  *root.File
	value root.Value
	// objects and dataSets find them by name.
	objects, dataSets map[string]root.Value
	// nodes and data hold what has been read, by its ID. A node is nil while it is being read.
	nodes map[int]*Node
	data  map[int]*Data
	err   error
}

// Open reads the list of a workspace's objects.
func Open(f *root.File, name string) (*Workspace, error) {
	if class := f.Class(name); class != WorkspaceClass {
		return nil, fmt.Errorf("%q has the class %q, not %s", name, class, WorkspaceClass)
	}
	value, err := f.Value(name)
	if err != nil {
		return nil, fmt.Errorf("workspace %q: %w", name, err)
	}
	w := &Workspace{Name: name, file: f, value: value, nodes: map[int]*Node{}, data: map[int]*Data{}}
	w.objects, w.dataSets = byName(itemsOf(value.Get("_allOwnedNodes"))), byName(value.Get("_dataList").Items())
	return w, w.fault()
}

func nameOf(v root.Value) string { return v.Get("fName").Text() }

// itemsOf returns those of a RooArgSet or a RooArgList.
func itemsOf(v root.Value) []root.Value { return v.Get("_list").Items() }

func byName(values []root.Value) map[string]root.Value {
	named := make(map[string]root.Value, len(values))
	for _, v := range values {
		named[nameOf(v)] = v
	}
	return named
}

func namesOf(values []root.Value) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = nameOf(v)
	}
	return names
}

func (w *Workspace) fail(err error) { w.err = cmp.Or(w.err, err) }

// fault returns the first error in reading, after which nothing more is read.
func (w *Workspace) fault() error {
	if err := cmp.Or(w.value.Err(), w.err); err != nil {
		return fmt.Errorf("workspace %q: %w", w.Name, err)
	}
	return nil
}

// Has reports whether there is an object or a data set of some name.
func (w *Workspace) Has(name string) bool {
	_, isObject := w.objects[name]
	_, isData := w.dataSets[name]
	return isObject || isData
}

// Names lists the objects and the data sets.
func (w *Workspace) Names() []string {
	return slices.Concat(slices.Sorted(maps.Keys(w.dataSets)), slices.Sorted(maps.Keys(w.objects)))
}

// Node returns a variable, a function or a pdf, or nil if there is none of the name.
func (w *Workspace) Node(name string) (*Node, error) {
	v, found := w.objects[name]
	if !found {
		return nil, nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	n := w.node(v, 0)
	return n, w.fault()
}

func (w *Workspace) node(v root.Value, depth int) *Node {
	n, seen := w.nodes[v.ID()]
	if n != nil {
		return n
	}
	n = &Node{Name: nameOf(v), Class: v.Class(), IsPDF: v.Inherits("RooAbsPdf")}
	if seen {
		w.fail(fmt.Errorf("%v depends on itself", n))
	}
	w.fail(CheckDepth(n.Name, depth))
	if w.fault() != nil {
		return n
	}
	w.nodes[v.ID()] = nil
	switch n.Class {
	case RealVar:
		readVariable(n, v)
	case Category:
		readCategory(n, v)
	case ConstVar:
		n.Value, n.IsConstant = v.Get("_value").Number(), true
	default:
		isComplete := v.Members(func(name string, value root.Value) {
			w.fail(n.Add(w.member(strings.Trim(name, "_"), value, depth+1)))
		}, "RooAbsReal", "RooAbsCategory")
		if n.height == 0 || !isComplete { // It keeps its arguments in some way of its own.
			servers, m := v.Get("_serverList"), Member{Name: "servers"}
			for _, server := range slices.Concat(servers.Get("_storage").Items(), servers.Get("RooLinkedList").Items()) {
				m.Nodes = append(m.Nodes, w.node(server, depth+1))
			}
			w.fail(n.Add(m))
		}
	}
	w.nodes[v.ID()] = n
	return n
}

// mentions lists the proxies whose objects are no arguments.
var mentions = []string{"refCoefNorm", "plotCoefNormSet", "cacheObs", "normSet", "params"}

func (w *Workspace) member(name string, v root.Value, depth int) Member {
	m := Member{Name: name}
	add := func(servers ...root.Value) {
		for _, server := range servers {
			if server.Exists() {
				m.Nodes = append(m.Nodes, w.node(server, depth))
			}
		}
	}
	switch {
	case v.IsText():
		m.Text = v.Text()
	case name == "pdfProxyList": // A RooSimultaneous names each proxy after a state.
		for _, proxy := range v.Items() {
			m.Names = append(m.Names, nameOf(proxy))
			add(proxy.Get("_arg"))
		}
	case name == "pdfNSetList":
		for _, set := range v.Items() {
			m.Names = append(m.Names, namesOf(itemsOf(set))...)
		}
	case name == "logAsymmKappa":
		for _, side := range slices.Concat(v.Column("first"), v.Column("second")) {
			m.Numbers = append(m.Numbers, side.Number())
		}
	case v.Class() == "":
		m.Numbers = v.Numbers()
	case v.Class() == "TNamed":
		m.Text = nameOf(v)
	case v.Class() == dataHist:
		m.Data = w.readData(v)
	case v.Inherits("RooArgProxy"):
		add(v.Get("_arg"))
	case v.Inherits("RooAbsProxy") && !slices.Contains(mentions, name):
		add(itemsOf(v)...)
	case v.Inherits("RooAbsCollection"):
		m.Names = namesOf(itemsOf(v))
	}
	return m
}

func isConstant(v root.Value) bool {
	return slices.ContainsFunc(v.Get("_boolAttrib").Items(), func(attribute root.Value) bool { return attribute.Text() == "Constant" })
}

func readVariable(n *Node, v root.Value) {
	n.Value, n.IsConstant = v.Get("_value").Number(), isConstant(v)
	binning := v.Get("_binning")
	n.Min, n.Max = rangeOf(binning)
	n.Bins = int(binning.Get("_nbins").Number())
	if binning.Class() == "RooBinning" {
		margin := 1e-12 * (n.Max - n.Min)
		inner := slices.DeleteFunc(binning.Get("_boundaries").Numbers(), func(x float64) bool { return x <= n.Min+margin || x >= n.Max-margin })
		n.Boundaries = slices.Concat([]float64{n.Min}, inner, []float64{n.Max})
	}
	others := v.Get("_sharedProp").Get("_altBinning")
	for _, named := range slices.Concat(others.Items(), others.Column("second")) {
		if n.ranges == nil {
			n.ranges = map[string][2]float64{}
		}
		low, high := rangeOf(named)
		n.ranges[nameOf(named)] = [2]float64{low, high}
	}
}

// rangeOf returns the ends of a binning, or NaN if they are functions.
func rangeOf(binning root.Value) (low, high float64) {
	ends := slices.Concat(binning.Get("_range").Numbers(), binning.Get("_xlo").Numbers(), binning.Get("_xhi").Numbers())
	if len(ends) != 2 {
		return math.NaN(), math.NaN()
	}
	for i, end := range ends {
		const infinity = 1e30 // until ROOT 6.28
		if math.Abs(end) >= infinity {
			ends[i] = math.Copysign(math.Inf(1), end)
		}
	}
	return ends[0], ends[1]
}

// readCategory reads the states as a map or, before ROOT 6.22, as a list of RooCatType.
func readCategory(n *Node, v root.Value) {
	n.IsConstant, n.Labels = isConstant(v), map[int]string{}
	n.Value = v.Get("_currentIndex").Number() + v.Get("_value").Get("_value").Number()
	add := func(label string, index float64) {
		n.Labels[int(index)], n.states = label, append(n.states, int(index))
		n.Min, n.Max = min(n.Min, index), max(n.Max, index)
	}
	for _, state := range v.Get("_types").Items() {
		add(state.Get("_label").Text(), state.Get("_value").Number())
	}
	states, indexOf := v.Get("_stateNames"), map[string]float64{}
	labels, indices := states.Column("first"), states.Column("second")
	for i := range min(len(labels), len(indices)) {
		indexOf[labels[i].Text()] = indices[i].Number()
	}
	if inOrder := v.Get("_insertionOrder").Items(); len(inOrder) == len(labels) {
		labels = inOrder
	}
	for _, label := range labels {
		add(label.Text(), indexOf[label.Text()])
	}
}
