package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A typed value is a step, and whether C++ gives it the type int or bool.
type typed struct {
	place   int
	integer bool
}

// CheckTFormula refuses an expression that ROOT's TFormula, which follows C++, evaluates otherwise
// than Compile: a division of integers that leaves a remainder, or a chain of comparisons.
// Faults of syntax are left to Compile.
func CheckTFormula(expression string) (fault error) {
	var g graph
	var places []int
	_, _ = Fold(expression, func(term Term, operands []typed) (result typed, err error) {
		switch term.Kind {
		case Number:
			return typed{g.constant(term.Value), !strings.ContainsAny(term.Text, ".eE") || strings.ContainsAny(term.Text, "xX")}, nil
		case Name:
			return typed{place: g.variable(0)}, nil
		}
		places = places[:0]
		for _, operand := range operands {
			places = append(places, operand.place)
		}
		result.integer = hasIntegerType(canonical(term.Text), operands)
		if result.place, err = g.apply(term.Text, places); err != nil {
			return result, err
		}
		switch {
		case term.Chained:
			fault = errors.New("ROOT reads a<b<c as (a<b)<c and not as a<b && b<c; write the one that is meant")
		case term.Text == "/" && result.integer && math.Mod(g.valueOf(result.place), 1) != 0:
			fault = fmt.Errorf("%q divides integers, which ROOT rounds towards zero, so that 1/2 is 0 and not 0.5; "+
				"write a decimal point, as in 1./2, or the whole number that is meant", term.Source)
		}
		return result, fault
	})
	return fault
}

func hasIntegerType(operation string, operands []typed) bool {
	switch operation {
	case "?":
		return operands[1].integer && operands[2].integer
	case "+", "-", "*", "/", "%", "abs", "min", "max":
		return !slices.ContainsFunc(operands, func(t typed) bool { return !t.integer })
	}
	return operation == "!" || logical[operation] != nil
}
