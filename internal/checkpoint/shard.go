package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/internal/suggest"
)

const (
	shardFormat  = "wilks shard"
	shardVersion = 1
	// MaxShards is the most parts that a run may be split into.
	MaxShards = 100_000
)

// A Shard is one part of a run: what the run was, and the pieces of work that this part finished.
type Shard struct {
	// Index counts from 1 to Count.
	Index int `json:"shard"`
	Count int `json:"shards"`
	// Command is the command line, without the flags that leave a result unchanged.
	Command []string `json:"command"`
	// Program and Inputs are digests of the executable and of the models.
	Program string            `json:"program"`
	Inputs  string            `json:"inputs"`
	Pieces  map[string][]byte `json:"pieces"`
}

type shardFile struct {
	Format  string `json:"format"`
	Version int    `json:"format_version"`
	Shard
	Checksum string `json:"checksum"`
}

// Marshal returns the contents of the shard's file.
func (s Shard) Marshal() ([]byte, error) {
	text, err := json.Marshal(shardFile{shardFormat, shardVersion, s, s.checksum()})
	return append(text, '\n'), err
}

func (s Shard) checksum() string {
	parts := []any{s.Index, s.Count, s.Program, s.Inputs}
	for _, key := range slices.Sorted(maps.Keys(s.Pieces)) {
		parts = append(parts, key, string(s.Pieces[key]))
	}
	return Digest(parts...)
}

// ParseShard undoes Marshal.
func ParseShard(text []byte) (Shard, error) {
	var file shardFile
	err := json.Unmarshal(text, &file)
	switch {
	case err != nil:
		return Shard{}, fmt.Errorf("it is not a whole shard (%w); give the output of a run with the option Work.Shard", err)
	case file.Format != shardFormat:
		return Shard{}, errors.New("it is not a shard; give the output of a run with the option Work.Shard")
	case file.Version != shardVersion:
		return Shard{}, fmt.Errorf("its format has version %d, and this program reads version %d; merge with the wilks that made it", file.Version, shardVersion)
	case file.Checksum != file.checksum() || file.Index < 1 || file.Index > file.Count || file.Count > MaxShards || len(file.Command) == 0:
		return Shard{}, errors.New("it is damaged; run that shard again")
	}
	return file.Shard, nil
}

// Merge joins all the shards of one run. names says what to call each in a message.
func Merge(shards []Shard, names []string) (Shard, error) {
	whole, seen := shards[0], make([]bool, shards[0].Count)
	whole.Pieces = make(map[string][]byte)
	for i, s := range shards {
		switch {
		case s.Count != whole.Count || !slices.Equal(s.Command, whole.Command):
			return whole, fmt.Errorf("%s and %s come from different command lines; merge the shards of one run", names[0], names[i])
		case s.Program != whole.Program || s.Inputs != whole.Inputs:
			return whole, fmt.Errorf("%s and %s were made from different inputs, or by different builds of wilks; run the older one again", names[0], names[i])
		}
		seen[s.Index-1] = true
		maps.Copy(whole.Pieces, s.Pieces)
	}
	var absent []string
	for i := range seen {
		if !seen[i] {
			absent = append(absent, fmt.Sprintf("%d/%d", i+1, whole.Count))
		}
	}
	if absent != nil {
		return whole, fmt.Errorf("these shards are missing: %s; run them, and merge again", suggest.List(absent))
	}
	return whole, nil
}

// A Store is anything that keeps pieces of work.
type Store interface {
	Load(key string) []byte
	Save(key string, data []byte) error
}

// A Memory stands before another Store, and holds every piece that passes either way.
type Memory struct {
	Pieces map[string][]byte
	Behind Store

	mu sync.Mutex
}

// Load implements Store.
func (m *Memory) Load(key string) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Pieces[key] == nil {
		if data := m.Behind.Load(key); data != nil {
			m.Pieces[key] = data
		}
	}
	return m.Pieces[key]
}

// Save implements Store.
func (m *Memory) Save(key string, data []byte) error {
	m.mu.Lock()
	m.Pieces[key] = data
	m.mu.Unlock()
	return m.Behind.Save(key, data)
}
