package datacard

import (
	"errors"
	"fmt"
	"math"
)

// row returns the line of a name and kind, which it adds if there is none.
func (e *editor) row(name, kind string) (*nuisance, error) {
	if n := (nuisance{kind: kind}); !n.isLogNormal() && !n.isShape() && kind != "trG" || kind == "shapeL" {
		return nil, fmt.Errorf("%q must be an lnN, lnU, trG or shape to be edited so", name)
	}
	for _, n := range e.nuisances {
		if n.name == name && n.kind == kind {
			return n, nil
		}
	}
	n := &nuisance{line: e.line, name: name, kind: kind, entries: map[int]entry{}}
	e.nuisances = append(e.nuisances, n)
	return n, nil
}

// rowAndEntry is row, and a cell for it.
func (e *editor) rowAndEntry(name, kind, value string) (*nuisance, entry, error) {
	n, err := e.row(name, kind)
	if err != nil {
		return nil, entry{}, err
	}
	cell, err := n.readEntry(value)
	if err == nil && cell.value == 1 && cell.down == 0 {
		err = fmt.Errorf("an edit that sets a %s to 1 is ignored by Combine; give %q a line of its own", kind, name)
	}
	return n, cell, err
}

func (e *editor) add(args []string) error {
	n, cell, err := e.rowAndEntry(args[0], keyword(args[1]), args[2])
	switch {
	case err != nil || cell.value == 0:
		return err
	case len(e.selected) == 0:
		return e.nothingFound(n.name, true)
	}
	for _, i := range e.selected {
		_, taken := n.entries[i]
		switch {
		case e.has("addq"):
			err = e.addInQuadrature(n, i, cell)
		case taken && !e.has("overwrite"):
			err = fmt.Errorf("%q has a value for %v already; end the line with addq or overwrite", n.name, &e.columns[i])
		default:
			n.entries[i] = cell
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addInQuadrature adds the logarithms of two log-normals in quadrature, on each side.
func (e *editor) addInQuadrature(n *nuisance, column int, cell entry) error {
	earlier, taken := n.entries[column]
	if !n.isLogNormal() && (taken || n.isShape()) {
		return fmt.Errorf("%q is a %s, and only lnN and lnU add in quadrature", n.name, n.kind)
	}
	if taken {
		down1, up1 := earlier.kappas()
		down2, up2 := cell.kappas()
		if (down1-1)*(down2-1) < 0 || (up1-1)*(up2-1) < 0 {
			return fmt.Errorf("the two values for %v move it in opposite directions, so they cannot add in quadrature; flip one", &e.columns[column])
		}
		sum := func(a, b float64) float64 {
			return math.Exp(math.Copysign(math.Hypot(math.Log(a), math.Log(b)), a+b-2))
		}
		cell.value = sum(up1, up2)
		if cell.down != 0 || earlier.down != 0 {
			cell.down = sum(down1, down2)
		}
	}
	n.entries[column] = cell
	return nil
}

func (e *editor) drop(args []string) error {
	return e.eachEntry(args[0], func(n *nuisance, column int, _ entry) error {
		delete(n.entries, column)
		return nil
	})
}

func (e *editor) merge(args []string) error {
	return e.eachEntry(args[1], func(n *nuisance, column int, cell entry) error {
		into, err := e.row(args[0], n.kind)
		if err != nil {
			return err
		}
		if into == n {
			return fmt.Errorf("%q would be merged into itself; narrow the pattern %q", n.name, args[1])
		}
		delete(n.entries, column)
		return e.addInQuadrature(into, column, cell)
	})
}

func (e *editor) split(args []string) error {
	return e.eachEntry(args[0], func(n *nuisance, column int, whole entry) error {
		if whole.value == 1 && whole.down == 0 {
			return fmt.Errorf("a %s of 1 is dropped by Combine, and not split; give the parts of %q lines of their own", n.kind, n.name)
		}
		for i, name := range args[1:3] {
			part, cell, err := e.rowAndEntry(name, n.kind, args[3+i])
			if err != nil {
				return err
			}
			if part == n {
				return fmt.Errorf("%q would be split into itself; give both parts new names", name)
			}
			if cell.value != 0 {
				part.entries[column] = cell
			}
		}
		delete(n.entries, column)
		return nil
	})
}

// flip inverts the factors that rise with the parameter (p2n), those that fall (n2p), or both.
func (e *editor) flip(args []string) error {
	if !e.has("p2n") && !e.has("n2p") {
		return errors.New("end the line with p2n, n2p or both")
	}
	return e.eachEntry(args[0], func(n *nuisance, column int, cell entry) error {
		if n.kind != "lnN" {
			return fmt.Errorf("%q is a %s, and only an lnN can be flipped", n.name, n.kind)
		}
		if down, _ := cell.kappas(); down < 1 && e.has("p2n") || down > 1 && e.has("n2p") {
			cell.value = 1 / cell.value
			if cell.down != 0 {
				cell.down = 1 / cell.down
			}
			n.entries[column] = cell
		}
		return nil
	})
}
