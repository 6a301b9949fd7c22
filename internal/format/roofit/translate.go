package roofit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/model"
)

// A Scope holds the parameters of the model that is being built. A pointer that it returns is good until its next call.
type Scope interface {
	// Parameter returns the one that a variable stands for, and defines it if it is new.
	Parameter(variable *Node) *model.Parameter
	// Find returns the parameter that has some name in the model, or nil.
	Find(name string) *model.Parameter
	// Replace returns the formula that the input puts in the place of an object, if there is one.
	Replace(n *Node) (f model.Formula, found bool)
	IsPOI(name string) bool
}

// A Translator states nodes as the values of one model. After its first error, which Err returns, its results mean nothing.
type Translator struct {
	Notes []string

	scope Scope
	err   error
	// users holds the objects that are being translated, the outermost first.
	users []*Node
	// steps counts the parts of the current sample or channel, since a graph can use an object exponentially often.
	steps int

	// parameters lists the model's names, by their numbers in a term.
	parameters []string
	numbers    map[string]int
	terms      map[*Node]term
	// checked holds the texts of the formulas that are known to be sound.
	checked map[string]bool

	// x is the channel's observable, if it has just one. observables names all, and varies caches which nodes depend on them.
	x           Axis
	xVariable   *Node
	observables []string
	varies      map[*Node]bool

	// globals holds the auxiliary measurements, by name, and constraints the pdfs that have been found to be of them.
	globals     map[string]float64
	constraints []*Node
	// isKept holds the pdfs that have been taken for constraints, isReplaced the log-normals that have become
	// Gaussians, and searched the nodes that have been looked through for those.
	isKept, isReplaced, searched map[*Node]bool
	// floored holds the variables that are kept at or above zero for want of a range.
	floored map[string]bool
	// logarithms names the parameter that takes the place of each variable with a log-normal constraint.
	logarithms map[string]string
}

// maxSteps bounds the pdfs and the factors of one process of a datacard, or else of one channel.
const maxSteps = 100_000

// NewTranslator returns one that defines its parameters in a scope.
func NewTranslator(scope Scope) *Translator {
	return &Translator{
		scope: scope, numbers: map[string]int{}, terms: map[*Node]term{}, checked: map[string]bool{},
		varies: map[*Node]bool{}, globals: map[string]float64{}, logarithms: map[string]string{},
		isKept: map[*Node]bool{}, isReplaced: map[*Node]bool{}, searched: map[*Node]bool{}, floored: map[string]bool{},
	}
}

// Err returns the first error.
func (t *Translator) Err() error { return t.err }

// enter notes that a node is being translated, and reports whether to go on. The caller defers leave.
func (t *Translator) enter(n *Node) bool {
	t.users = append(t.users, n)
	return t.err == nil
}

func (t *Translator) leave() { t.users = t.users[:len(t.users)-1] }

// step counts one more part of a sample, and reports whether to go on.
func (t *Translator) step() bool {
	t.steps++
	if t.steps > maxSteps {
		t.failf("it has more than the limit of %d pdfs and factors", maxSteps)
	}
	return t.err == nil
}

// failf lays an error to the node that is being translated, and names the one that needs it.
func (t *Translator) failf(format string, args ...any) {
	if t.err != nil {
		return
	}
	t.err = fmt.Errorf(format, args...)
	if len(t.users) == 0 {
		return
	}
	n, place := t.users[len(t.users)-1], ""
	for _, user := range t.users {
		if user.Name != n.Name {
			place = fmt.Sprintf(", which %v needs", user)
		}
	}
	t.err = fmt.Errorf("%v%s: %w", n, place, t.err)
}

func (t *Translator) check(err error) {
	if err != nil {
		t.failf("%w", err)
	}
}

func (t *Translator) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
}

// refuse fails for a class that is not known in some role.
func (t *Translator) refuse(n *Node, role string) {
	remedy := "write it as a RooFormulaVar, a RooGenericPdf or a histogram"
	if strings.Contains(n.Class, "VerticalInterp") || strings.HasPrefix(n.Class, "CMSHist") {
		remedy = "text2workspace.py made it, so give the datacard itself"
	}
	t.failf("its class is not supported as %s; %s", role, remedy)
}

// argument returns the one node that a member must hold.
func (t *Translator) argument(n *Node, member string) *Node {
	if nodes := n.list(member); len(nodes) == 1 {
		return nodes[0]
	}
	t.failf("it lacks the argument %q, so it is damaged or is another class of the same name", member)
	return Constant(1)
}

// Observe makes a variable the observable of the densities that follow. They are normalised over its axis.
func (t *Translator) Observe(variable *Node, x Axis) {
	t.observe(x.Name)
	t.x, t.xVariable = x, variable
}

func (t *Translator) observe(names ...string) {
	if !slices.Equal(names, t.observables) {
		t.observables, t.varies, t.terms = names, map[*Node]bool{}, map[*Node]term{}
	}
	t.x, t.xVariable = Axis{}, nil
}

func (t *Translator) isObservable(n *Node) bool {
	return n.Class == RealVar && slices.Contains(t.observables, n.Name)
}

// isVarying reports whether a node depends on an observable.
func (t *Translator) isVarying(n *Node) bool {
	varies, known := t.varies[n]
	if !known {
		varies = t.isObservable(n) || slices.ContainsFunc(n.members, func(m Member) bool { return slices.ContainsFunc(m.Nodes, t.isVarying) })
		t.varies[n] = varies
	}
	return varies
}

// A term is an expression in which # is the observable, and @ with a number is a parameter. It needs no parentheses around it.
type term string

func number(x float64) term {
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if math.Signbit(x) {
		text = "(" + text + ")"
	}
	return term(text)
}

func (t *Translator) parameterTerm(name string) term {
	i, known := t.numbers[name]
	if !known {
		i, t.parameters = len(t.parameters), append(t.parameters, name)
		t.numbers[name] = i
	}
	return term("@" + strconv.Itoa(i))
}

// formula numbers a term's parameters from x0 onwards.
func (t *Translator) formula(name string, text term) model.Formula {
	f := model.Formula{Name: name}
	if t.err != nil {
		return f
	}
	positions := map[string]string{"#": "x"}
	var expression strings.Builder
	for word := range words(operands(string(text), "", "")[0]) {
		if word[0] == '@' && positions[word] == "" {
			i, _ := strconv.Atoi(word[1:])
			positions[word] = "x" + strconv.Itoa(len(f.Parameters))
			f.Parameters = append(f.Parameters, t.parameters[i])
		}
		if word[0] == '@' || word[0] == '#' {
			word = positions[word]
		}
		expression.WriteString(word)
	}
	f.Expression = expression.String()
	return f
}

// Formula returns a variable or a function of parameters, with the functions that it uses written out.
func (t *Translator) Formula(n *Node) model.Formula {
	defer t.leave()
	if t.enter(n) && t.isVarying(n) {
		t.failf("it depends on the observable %s, which only a shape may do", strings.Join(t.observables, " or "))
	}
	return t.formula(n.Name, t.term(n))
}

// start returns a node's value where the parameters start.
func (t *Translator) start(n *Node) float64 {
	if n.Class == ConstVar {
		return n.Value
	}
	return t.Start(t.Formula(n))
}

// Start returns a formula's value where the parameters start.
func (t *Translator) Start(f model.Formula) float64 {
	if t.err != nil {
		return math.NaN()
	}
	return (&model.Sample{Formulas: []model.Formula{f}}).Scale(func(name string) float64 { return t.scope.Find(name).Init })
}

// variable returns the term of a RooRealVar or a RooCategory.
func (t *Translator) variable(n *Node) term {
	if value, isGlobal := t.globals[n.Name]; isGlobal {
		return t.literal(value)
	}
	switch {
	case t.isObservable(n):
		return "#"
	case t.logarithms[n.Name] != "":
		return "exp(" + t.parameterTerm(t.logarithms[n.Name]) + ")"
	case math.IsNaN(n.Min):
		t.failf("its range depends on other variables, which is not supported; give it fixed ends")
	}
	p := t.scope.Parameter(n)
	if n.Class == Category && p.Choices == nil && !p.Fixed {
		t.failf("only a RooMultiPdf can have a category as a parameter; make it constant")
	}
	return t.parameterTerm(p.Name)
}

func (t *Translator) literal(x float64) term {
	if !finite.Is(x) {
		t.failf("it holds %g where a finite number belongs", x)
	}
	return number(x)
}

// plain returns the parameter that a node is, or "" if it is anything else.
func (t *Translator) plain(n *Node) string {
	if n.Class != RealVar {
		return ""
	}
	if digits, ok := strings.CutPrefix(string(t.term(n)), "@"); ok {
		i, _ := strconv.Atoi(digits)
		return t.parameters[i]
	}
	return ""
}
