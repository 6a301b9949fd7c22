package frontal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/internal/stream"
)

// randomSets gives each set some variables of its own and some of the first few. Every variable is in some set.
func randomSets(rng *rand.Rand, largest int) (count int, sets []Set) {
	shared := rng.IntN(largest)
	count, sets = shared, []Set{{Variables: rng.Perm(shared), Rows: 1}}
	for range 1 + rng.IntN(5) {
		set := Set{Variables: rng.Perm(shared)[:rng.IntN(shared+1)], Rows: 1 + rng.IntN(largest)}
		for range rng.IntN(largest) + len(sets)%2 {
			set.Variables = append(set.Variables, count)
			count++
		}
		sets = append(sets, set)
	}
	return count, sets
}

// randomMatrix returns one whose elements are random Gram matrices, and the same in full, with the held variables taken out.
func randomMatrix(rng *rand.Rand, p *Pattern, held []bool) (*Matrix, *mat.Dense) {
	m, full := NewMatrix(p), mat.NewDense(len(held), len(held), nil)
	for k, b := range p.Blocks {
		j := make([]float64, len(b.Variables)*b.Rows)
		for i := range j {
			j[i] = rng.NormFloat64()
		}
		m.AddElement(k, func(e *kernel.Cholesky) { e.AddRowGram(nil, j, slices.Repeat([]float64{1}, b.Rows), b.Rows) })
		for a, v := range b.Variables {
			for c, w := range b.Variables {
				entry := floats.Dot(j[a*b.Rows:][:b.Rows], j[c*b.Rows:][:b.Rows])
				if a == c || a == 0 || c == 0 {
					extra := map[bool]float64{true: 1, false: 0.01}[a == c]
					entry += extra
					if a >= c {
						m.Add(v, w, extra)
					}
				}
				if !held[v] && !held[w] {
					full.Set(v, w, full.At(v, w)+entry)
				}
			}
		}
	}
	for v := range held {
		if held[v] {
			full.Set(v, v, 1)
		}
	}
	return m, full
}

func TestMatrixAgreesWithADenseOne(t *testing.T) {
	for seed := range uint64(60) {
		rng := stream.New(seed)
		count, sets := randomSets(rng, [...]int{4, 12, 30, 12, 4, 110}[seed%6]/(1+int(seed/12%2)))
		groups := Group(count, sets)
		if seed%4 > 0 {
			groups = slices.Collect(slices.Chunk(rng.Perm(len(sets)), 1))
		}
		held, x := make([]bool, count), make([]float64, count)
		for v := range held {
			held[v], x[v] = rng.IntN(8) == 0, rng.NormFloat64()
		}
		m, full := randomMatrix(rng, NewPattern(count, sets, groups), held)
		var want mat.Dense
		if deficient := m.Factor(held, 1e-12); deficient >= 0 || want.Inverse(full) != nil {
			t.Fatalf("seed %d: variable %d is deficient", seed, deficient)
		}
		if logDet, _ := mat.LogDet(full); math.Abs(m.LogDet()-logDet) > 1e-8 {
			t.Errorf("seed %d: ln det is %v, want %v", seed, m.LogDet(), logDet)
		}
		var solution mat.VecDense
		solution.MulVec(&want, mat.NewVecDense(count, x))
		if m.Solve(x, m.Room()); !floats.EqualApprox(x, solution.RawVector().Data, 1e-9) {
			t.Errorf("seed %d: the solution is wrong", seed)
		}
		inverse, variances := m.Invert(), make([]float64, count)
		for k := range m.Blocks {
			marginal := inverse.Marginal(k)
			marginal.Variances(variances)
			const stride = 8
			g, z := mat.NewVecDense(count, nil), make([]float64, marginal.Height()*stride)
			for i, v := range marginal.Variables {
				g.SetVec(v, rng.NormFloat64())
				z[i*stride+3] = g.AtVec(v)
			}
			marginal.Whiten(z, stride)
			if got, want := floats.Dot(z, z), mat.Inner(g, &want, g); math.Abs(got-want) > 1e-9*want {
				t.Errorf("seed %d: a function's variance is %v, want %v", seed, got, want)
			}
		}
		for v, variance := range variances {
			if math.Abs(variance/want.At(v, v)-1) > 1e-9 {
				t.Errorf("seed %d: variance %d is %v, want %v", seed, v, variance, want.At(v, v))
			}
		}
	}
}

// The fronts leave only rounding errors of a shared variable that their own ones can stand in for.
func TestASharedVariableCanBeDeficient(t *testing.T) {
	m := NewMatrix(NewPattern(3, []Set{{[]int{0, 2}, 1}, {[]int{1, 2}, 1}}, [][]int{{0}, {1}}))
	for k := range m.Blocks {
		m.AddElement(k, func(e *kernel.Cholesky) { e.AddRowGram(nil, []float64{0.3, 0.7}, []float64{1}, 1) })
	}
	m.Add(2, 2, 1e-13)
	if deficient := m.Factor(make([]bool, 3), 1e-9); deficient != 2 {
		t.Errorf("variable %d is deficient, want 2", deficient)
	}
}

// Analyses of 10 channels share 30 variables each, neighbours share one, and all share 20.
func TestShuffledChannelsStaySparse(t *testing.T) {
	size := func(analyses int) float64 {
		const channels, own, common = 10, 31, 20
		var sets []Set
		for a := range analyses * channels {
			set := Set{Rows: 50}
			for v := range own + 1 {
				set.Variables = append(set.Variables, common+a/channels*own+v)
			}
			for v := range common {
				set.Variables = append(set.Variables, v)
			}
			sets = append(sets, set)
		}
		stream.New(1).Shuffle(len(sets), func(i, j int) { sets[i], sets[j] = sets[j], sets[i] })
		count := common + analyses*own + 1
		p := NewPattern(count, sets, Group(count, sets))
		return float64(p.Size())
	}
	if few, many := size(20), size(200); many > 12*few || many > 200*52*52 {
		t.Errorf("20 analyses take %v numbers, and 200 take %v", few, many)
	}
}
