// Package roofit turns RooFit's objects into the values of a model.
//
// A RooWorkspace in a ROOT file and an HS3 document both become a graph of Nodes, which have the classes and the
// members of RooFit. A Translator then writes out what a model needs of that graph: densities, formulas and constraints.
package roofit

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

// The classes that have a value of their own.
const (
	RealVar  = "RooRealVar"
	ConstVar = "RooConstVar"
	Category = "RooCategory"
)

// maxHeight is how deep functions and pdfs may lie within one another.
const maxHeight = 100

// A Node is a variable, a function or a pdf. Nodes form no loop, and do not change once they are read.
type Node struct {
	Name, Class string
	IsPDF       bool
	// members are in the order of the class, and are named without their underscores.
	members []Member
	height  int

	// The rest describes a variable, a constant or a category. Min and Max may be infinite.
	Value, Min, Max float64
	IsConstant      bool
	// Bins counts equal bins, unless there are Boundaries.
	Bins       int
	Boundaries []float64
	// Labels names the states of a category, and states lists them in the order of a histogram's bins.
	Labels map[int]string
	states []int
	// ranges holds the named ones.
	ranges map[string][2]float64
}

// A Member is what an object holds under one name.
type Member struct {
	Name string
	// Nodes are those on which the object depends. Names lists others that it only mentions, or labels the Nodes.
	Nodes   []*Node
	Names   []string
	Numbers []float64
	Text    string
	Data    *Data
}

// Constant returns the node of a number.
func Constant(value float64) *Node {
	return &Node{Name: fmt.Sprint(value), Class: ConstVar, Value: value, IsConstant: true}
}

// Add gives a member to a node that is being read.
func (n *Node) Add(m Member) error {
	for _, server := range m.Nodes {
		n.height = max(n.height, server.height+1)
	}
	n.members = append(n.members, m)
	return CheckDepth(n.Name, n.height)
}

// CheckDepth refuses an object that lies too deep in others, or has too many levels below it.
func CheckDepth(name string, depth int) error {
	if depth > maxHeight {
		return fmt.Errorf("%q is in a chain of more than the limit of %d functions and pdfs", name, maxHeight)
	}
	return nil
}

// String names the node in a message.
func (n *Node) String() string { return fmt.Sprintf("%s %q", n.Class, n.Name) }

// member returns the zero value if there is none of the name.
func (n *Node) member(name string) Member {
	for _, m := range n.members {
		if m.Name == name {
			return m
		}
	}
	return Member{}
}

func (n *Node) list(member string) []*Node { return n.member(member).Nodes }

func (n *Node) has(member string) bool { return len(n.list(member)) > 0 }

// number returns a setting, which is 0 in the versions of a class that lack it.
func (n *Node) number(member string) float64 {
	if numbers := n.member(member).Numbers; len(numbers) > 0 {
		return numbers[0]
	}
	return 0
}

func (n *Node) flag(member string) bool { return n.number(member) != 0 }

// IsVariable reports whether the node is a RooRealVar or a RooCategory.
func (n *Node) IsVariable() bool { return n.Class == RealVar || n.Class == Category }

// Walk visits the node and all on which it depends, but for those that have been seen, to which it adds them.
func (n *Node) Walk(seen map[*Node]bool, visit func(*Node)) {
	if seen[n] {
		return
	}
	seen[n] = true
	visit(n)
	for _, m := range n.members {
		for _, server := range m.Nodes {
			server.Walk(seen, visit)
		}
	}
}

// Variables lists those on which the node depends.
func (n *Node) Variables() (variables []*Node) {
	n.Walk(map[*Node]bool{}, func(v *Node) {
		if v.IsVariable() {
			variables = append(variables, v)
		}
	})
	return variables
}

// Parameter returns a variable as a parameter. Its range counts as stated.
func (n *Node) Parameter() model.Parameter {
	p := model.Parameter{Name: n.Name, Init: n.Value, Min: n.Min, Max: n.Max, Fixed: n.IsConstant}
	if n.Class == ConstVar {
		p.Min, p.Max = math.Inf(-1), math.Inf(1)
	} else if p.Fixed {
		p.Min, p.Max = min(p.Min, p.Init), max(p.Max, p.Init)
	}
	return p
}

// Edges returns those of a variable's bins.
func (n *Node) Edges() ([]float64, error) {
	switch {
	case n.Boundaries != nil:
		if len(n.Boundaries) < 2 || !slices.IsSorted(n.Boundaries) {
			return nil, fmt.Errorf("the bins of %v need two or more edges, which increase", n)
		}
		return n.Boundaries, nil
	case n.Class != RealVar:
		return nil, fmt.Errorf("%v cannot be an observable, which must be a RooRealVar", n)
	case !(n.Min < n.Max) || math.IsInf(n.Max-n.Min, 0):
		return nil, fmt.Errorf("the observable %q runs from %g to %g; give it a finite range", n.Name, n.Min, n.Max)
	case n.Bins < 1 || n.Bins > model.MaxBins:
		return nil, fmt.Errorf("the observable %q has %d bins; give it from 1 to %d", n.Name, n.Bins, model.MaxBins)
	}
	return hist.Uniform(n.Bins, n.Min, n.Max), nil
}

// SameEdges allows for edges that have been through single precision.
func SameEdges(a, b []float64) bool {
	const rounding = 1e-5 // of the range
	return len(a) > 0 && slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= rounding*(a[len(a)-1]-a[0]) })
}
