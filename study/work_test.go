package study_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// A countingStore counts what is saved, which is what was computed.
type countingStore struct {
	sync.Mutex
	pieces map[string][]byte
	saved  int
}

func newStore() *countingStore { return &countingStore{pieces: map[string][]byte{}} }

func (s *countingStore) Load(key string) []byte {
	s.Lock()
	defer s.Unlock()
	return s.pieces[key]
}

func (s *countingStore) Save(key string, data []byte) error {
	s.Lock()
	defer s.Unlock()
	s.pieces[key], s.saved = data, s.saved+1
	return nil
}

func sparseGrid(signals ...float64) *model.Grid {
	grid := &model.Grid{Labels: []string{"mass"}}
	for i, s := range signals {
		grid.Points = append(grid.Points, point(sparse(s), float64(i)))
	}
	return grid
}

func digits(t *testing.T, r *study.GridResult) string {
	t.Helper()
	text, err := jsonio.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestShardsAndThreadsChangeNothing(t *testing.T) {
	grid := sparseGrid(6, 4, 2)
	options := study.GridOptions{Options: infer.Options{Toys: 300, Threads: 1}, GlobalToys: 600}
	want := digits(t, runGrid(t, grid, options))
	for _, shards := range []int{2, 7} {
		store := newStore()
		for shard := 1; shard <= shards; shard++ {
			options.Work, options.Threads = study.Work{Store: store, Shard: shard, Shards: shards}, shard
			if _, err := study.Grid(t.Context(), grid, options); err != nil && !errors.Is(err, infer.ErrPending) {
				t.Fatal(err)
			}
		}
		// Shard 0 throws no toys, so it succeeds only if the others left none.
		options.Work.Shard = 0
		if got := digits(t, runGrid(t, grid, options)); got != want {
			t.Errorf("%d shards give\n%s\nwant\n%s", shards, got, want)
		}
	}
}

func TestACheckpointServesOnlyItsOwnInputs(t *testing.T) {
	store := newStore()
	computed := func(grid *model.Grid, options infer.Options) int {
		before := store.saved
		options.Method = infer.Asymptotic
		runGrid(t, grid, study.GridOptions{Options: options, Work: study.Work{Store: store}})
		return store.saved - before
	}
	otherSystematic, otherCrossSection := sparseGrid(6, 4), sparseGrid(6, 4)
	otherSystematic.Points[0] = point(withRate(counting(6, 1.2, 1), 1, "rate", 0.21), 0)
	otherCrossSection.Points[1].CrossSection = 2
	for i, c := range []struct {
		grid    *model.Grid
		options infer.Options
		want    int
	}{
		{sparseGrid(6, 4), infer.Options{}, 2},
		{sparseGrid(6, 4), infer.Options{Threads: 3}, 0},
		{sparseGrid(6, 4.0000001), infer.Options{}, 1},
		{otherSystematic, infer.Options{}, 1},
		{otherCrossSection, infer.Options{}, 1},
		{sparseGrid(6, 4), infer.Options{CL: 0.9}, 2},
		{sparseGrid(6, 4), infer.Options{Expected: infer.PreFit}, 2},
	} {
		if got := computed(c.grid, c.options); got != c.want {
			t.Errorf("run %d computed %d points, want %d", i, got, c.want)
		}
	}
}

func TestAnotherBuildComputesAgain(t *testing.T) {
	store := newStore()
	options := study.GridOptions{Options: infer.Options{Method: infer.Asymptotic}, Work: study.Work{Store: store}}
	runGrid(t, sparseGrid(6, 4), options)
	build := checkpoint.Build
	defer func() { checkpoint.Build = build }()
	checkpoint.Build = func() string { return "another" }
	runGrid(t, sparseGrid(6, 4), options)
	if store.saved != 4 {
		t.Errorf("two builds computed %d points of 2 each", store.saved)
	}
}
