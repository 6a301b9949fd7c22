package frontal

import (
	"container/heap"
	"slices"
)

// Group sorts sets into groups for NewPattern. It puts those that share variables side by side, and joins neighbours
// for as long as that saves a growing share of their work.
func Group(count int, sets []Set) (groups [][]int) {
	var (
		groupOf         = slices.Repeat([]int{-1}, count) // by variable: the last group that has it
		variables, rows int                               // of the last group
		apart           float64                           // the work of its sets, one by one
	)
	for _, s := range walk(count, sets) {
		set, last := sets[s], len(groups)-1
		added, alone := 0, BlockWork(len(set.Variables), set.Rows)
		for _, v := range set.Variables {
			if groupOf[v] != last {
				added++
			}
		}
		if last < 0 || BlockWork(variables+added, rows+set.Rows)/(apart+alone) > BlockWork(variables, rows)/apart {
			groups, last = append(groups, nil), last+1
			variables, rows, apart, added = 0, 0, 0, len(set.Variables)
		}
		groups[last] = append(groups[last], s)
		variables, rows, apart = variables+added, rows+set.Rows, apart+alone
		for _, v := range set.Variables {
			groupOf[v] = last
		}
	}
	return groups
}

// walk visits the sets through their variables, and always follows the one that is in the fewest. So it finishes the channels of one
// analysis before it goes on to another, in whatever order they are listed. Among equals it is a breadth-first search, as in the
// ordering of Cuthill and McKee, which keeps a chain in a narrow band.
func walk(count int, sets []Set) (order []int) {
	users := make([][]int, count)
	for s, set := range sets {
		for _, v := range set.Variables {
			users[v] = append(users[v], s)
		}
	}
	visited := make([]bool, len(sets))
	var open leads
	found := 0
	for start := range sets {
		heap.Push(&open, lead{sets: []int{start}})
		for len(open) > 0 {
			s := open[0].sets[open[0].next]
			open[0].next++
			if open[0].next == len(open[0].sets) {
				heap.Pop(&open)
			}
			if visited[s] {
				continue
			}
			visited[s], order = true, append(order, s)
			for _, v := range sets[s].Variables {
				if len(users[v]) > 1 {
					found++
					heap.Push(&open, lead{sets: users[v], found: found})
					users[v] = nil
				}
			}
		}
	}
	return order
}

// A lead is the sets of a variable, of which the walk has come to the next.
type lead struct {
	sets        []int
	next, found int
}

// leads is a heap, with the shortest first.
type leads []lead

func (l leads) Len() int      { return len(l) }
func (l leads) Swap(i, j int) { l[i], l[j] = l[j], l[i] }
func (l *leads) Push(x any)   { *l = append(*l, x.(lead)) }

func (l leads) Less(i, j int) bool {
	a, b := len(l[i].sets), len(l[j].sets)
	return a < b || a == b && l[i].found < l[j].found
}

func (l *leads) Pop() any {
	*l = (*l)[:len(*l)-1]
	return nil
}
