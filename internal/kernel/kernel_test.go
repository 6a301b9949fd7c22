package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func random(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64()
	}
	return v
}

func randomSparse(rng *rand.Rand, rows, columns, planes int) *Sparse {
	s := &Sparse{}
	for range columns {
		s.AddColumn()
		fill := rng.Float64() - 0.1
		for row := range rows {
			if rng.Float64() < fill {
				values := random(rng, planes)
				floats.Scale(0.05, values)
				s.Set(row, values...)
			}
		}
	}
	return s
}

func same(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		rows, columns := rng.IntN(40), rng.IntN(12)
		s, v, weights := randomSparse(rng, rows, columns, 2), random(rng, Padded(rows)), random(rng, 2*columns)

		got, want := slices.Clone(v), slices.Clone(v)
		s.Spread(got, weights)
		spread(want, weights, s.Counts, s.Offsets, s.Values)
		same(t, "Spread", got, want)

		got, want = make([]float64, 2*columns), make([]float64, 2*columns)
		s.Project(got, v)
		project(want, v, s.Counts, s.Offsets, s.Values)
		same(t, "Project", got, want)

		s = randomSparse(rng, rows, columns, 8)
		n := len(v)
		got = random(rng, 2*n+len(s.Values)/4)
		want = slices.Clone(got)
		s.Powers(got[:n], got[n:2*n], got[2*n:], weights)
		powers(want[:n], want[n:2*n], want[2*n:], weights, s.Counts, s.Offsets, s.Values)
		same(t, "Powers", got, want)
	}
}

func TestRepeatedEntriesBothAct(t *testing.T) {
	var s Sparse
	s.AddColumn()
	s.Set(5, 1, 0)
	s.Set(5, 0, 2)
	got := make([]float64, 8)
	s.Spread(got, []float64{10, 100})
	same(t, "Spread", got, []float64{5: 210, 7: 0})
}

func TestScaleByExp(t *testing.T) {
	x := make([]float64, 4000)
	floats.Span(x, -699, 699)
	got := slices.Repeat([]float64{0.5}, len(x))
	ScaleByExp(got, x)
	for i := range x {
		if want := math.Exp(x[i]) / 2; math.Abs(got[i]/want-1) > 3*0x1p-52 {
			t.Fatalf("exp(%v)/2 = %v, want %v", x[i], got[i], want)
		}
	}
}

func TestDenseAlgebraMatchesGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{8, 16, 56} {
		rows := Padded(3*n + rng.IntN(150))
		a, w := mat.NewDense(rows, n, random(rng, rows*n)), random(rng, rows)
		floats.Mul(w, w)
		for r := rows / 2; r < rows && n > 8; r++ { // half of the rows touch the last columns alone
			clear(a.RawRowView(r)[:n/2])
		}
		for r := range rows / 2 { // and the others leave a gap, so that the factor has an envelope
			clear(a.RawRowView(r)[n/2 : n/2+n/4-2])
		}

		var product mat.VecDense
		product.MulVec(a.T(), mat.NewVecDense(rows, w))
		for _, f := range []func(dst, a, x []float64){Combine, combine} {
			got := make([]float64, n)
			f(got, a.RawMatrix().Data, w)
			same(t, "Combine", got, product.RawVector().Data)
		}

		for _, f := range []func(dst, a, x []float64){Multiply, multiply} {
			got := slices.Clone(product.RawVector().Data)
			f(got, mat.DenseCopyOf(a.T()).RawMatrix().Data, w)
			floats.Scale(0.5, got)
			same(t, "Multiply", got, product.RawVector().Data)
		}

		var gram mat.Dense
		gram.Product(a.T(), mat.NewDiagDense(rows, w), a)
		c := NewCholesky(n)
		c.AddGram(nil, a.RawMatrix().Data, w, n)
		for i := range n {
			same(t, "Gram", c.Row(i), gram.RawRowView(i)[:i+1])
		}

		x := random(rng, n)
		var b mat.VecDense
		b.MulVec(&gram, mat.NewVecDense(n, x))
		if row := c.Factor(1e-14); row >= 0 {
			t.Fatalf("row %d of a positive matrix is deficient", row)
		}
		c.Solve(b.RawVector().Data)
		if !floats.EqualApprox(b.RawVector().Data, x, 1e-9) {
			t.Errorf("Solve: got %v, want %v", b.RawVector().Data, x)
		}
	}
}

func TestTilesMatchADenseProduct(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		const columns, mix = 24, 0.7
		runs := make([]Run, 1+rng.IntN(14))
		for i := range runs {
			runs[i].First = rng.IntN(columns)
			runs[i].Length = 1 + rng.IntN(columns-runs[i].First)
		}
		tiles, s, x := NewTiles(runs), randomSparse(rng, len(runs), 1, 2), make([]float64, Padded(len(runs)))
		s.Spread(x, []float64{1, mix})
		want := random(rng, columns)
		got, twin := slices.Clone(want), slices.Clone(want)
		for row, r := range runs {
			entries := random(rng, r.Length)
			tiles.SetRow(row, entries)
			floats.AddScaled(want[r.First:][:r.Length], x[row], entries)
		}
		tiles.Combine(got, mix, s.Offsets, s.Values)
		combineTiles(twin, mix, s.Offsets, s.Values, tiles.ends, tiles.columns, tiles.values)
		same(t, "Tiles", got, want)
		same(t, "their twin", twin, want)
	}
}
