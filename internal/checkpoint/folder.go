package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/wilks-hep/wilks/internal/files"
)

// header begins each file of a Folder, and holds the version of its format.
const header = "wilks checkpoint 1\n"

// A Folder keeps each piece of work in a file: the header, a checksum, then the data.
// It is created when it is first written to, and any number of processes may share it.
type Folder string

func (f Folder) file(key string) string {
	return filepath.Join(string(f), Digest(key)[:40]+".checkpoint")
}

// Load returns what was saved under key, or nil. A damaged file counts as none.
func (f Folder) Load(key string) []byte {
	contents, err := os.ReadFile(f.file(key))
	data := contents[min(len(header)+sha256.Size, len(contents)):]
	if err != nil || !bytes.Equal(contents, sealed(data)) {
		return nil
	}
	return data
}

// Save stores data under key, atomically.
func (f Folder) Save(key string, data []byte) error {
	err := os.MkdirAll(string(f), 0o777)
	if err == nil {
		err = files.Write(f.file(key), sealed(data))
	}
	if err != nil {
		return fmt.Errorf("cannot save a checkpoint: %w", err)
	}
	return nil
}

func sealed(data []byte) []byte {
	sum := sha256.Sum256(data)
	return slices.Concat([]byte(header), sum[:], data)
}

// A Temporary is the Folder, in the user's cache, of a run that did not ask for one.
// It costs a short run nothing, and never stops a long one.
type Temporary struct {
	folder   Folder // empty if the user has no cache
	resuming bool
	begin    time.Time
}

// NewTemporary returns the store of the run with a name. It begins to save after a delay.
func NewTemporary(name string, delay time.Duration) *Temporary {
	cache, err := os.UserCacheDir()
	if err != nil {
		return &Temporary{}
	}
	path := filepath.Join(cache, "wilks", "checkpoints", name)
	_, err = os.Stat(path)
	return &Temporary{Folder(path), err == nil, time.Now().Add(delay)}
}

// Active reports whether the store has anything to load, or has begun to save.
func (t *Temporary) Active() bool {
	return t.folder != "" && (t.resuming || time.Now().After(t.begin))
}

// Load returns what an interrupted run saved under key, or nil.
func (t *Temporary) Load(key string) []byte {
	if !t.resuming {
		return nil
	}
	return t.folder.Load(key)
}

// Save stores data under key, if the delay is over and the disk allows.
func (t *Temporary) Save(key string, data []byte) error {
	if t.Active() && os.MkdirAll(string(t.folder), 0o700) == nil {
		_ = t.folder.Save(key, data)
	}
	return nil
}

// Discard deletes the folder of a run that is complete, and those of runs that were abandoned a month ago.
func (t *Temporary) Discard() {
	if !t.Active() {
		return
	}
	_ = os.RemoveAll(string(t.folder))
	all := filepath.Dir(string(t.folder))
	others, _ := os.ReadDir(all)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.RemoveAll(filepath.Join(all, other.Name()))
		}
	}
}
