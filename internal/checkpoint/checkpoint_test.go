package checkpoint

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wilks-hep/wilks/model"
)

func TestDigestTellsValuesApart(t *testing.T) {
	type nested struct {
		rows [][]float64
		name *string
	}
	seen := map[string]any{}
	for _, value := range []any{
		nested{}, nested{name: new("")}, nested{name: new("a")}, nested{rows: [][]float64{{1, 2}}}, nested{rows: [][]float64{{1}, {2}}},
		nested{rows: [][]float64{{math.Nextafter(1, 2), 2}}}, []string{"ab", "c"}, []string{"a", "bc"}, true, false, uint64(1), uint64(2),
		make([]float64, 5000), append(make([]float64, 4999), 1), append([]float64{1}, make([]float64, 4999)...),
	} {
		if other, ok := seen[Digest(value)]; ok {
			t.Errorf("%v and %v share a digest", value, other)
		}
		seen[Digest(value)] = value
	}
	if _, ok := seen[Digest(nested{name: new("a")})]; !ok {
		t.Error("a digest depends on an address")
	}
}

// Each number, text and switch within a model, at any depth, is changed in turn.
func TestDigestCoversEveryFieldOfAModel(t *testing.T) {
	var m model.Model
	var change func(v reflect.Value, path string)
	change = func(v reflect.Value, path string) {
		if strings.HasSuffix(path, ".Parts.Parts") { // densities nest without end
			return
		}
		before := Digest(&m)
		switch kind := v.Kind(); {
		case kind == reflect.Struct:
			for i := range v.NumField() {
				field := v.Field(i)
				change(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem(), path+"."+v.Type().Field(i).Name)
			}
		case kind == reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			change(v.Index(0), path)
		case kind == reflect.Array:
			change(v.Index(v.Len()-1), path)
		case kind == reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			change(v.Elem(), path)
		case kind == reflect.String:
			v.SetString("a")
		case kind == reflect.Bool:
			v.SetBool(true)
		case v.CanFloat(), v.CanInt(), v.CanUint():
			v.Set(reflect.ValueOf(1).Convert(v.Type()))
		}
		if Digest(&m) == before {
			t.Errorf("%s, a %s, is not shown to be in the digest", path, v.Kind())
		}
	}
	change(reflect.ValueOf(&m).Elem(), "Model")
}

func TestFolderIgnoresDamage(t *testing.T) {
	f := Folder(filepath.Join(t.TempDir(), "new"))
	if err := f.Save("key", []byte("data")); err != nil || string(f.Load("key")) != "data" || f.Load("other") != nil {
		t.Fatalf("loaded %q, %v", f.Load("key"), err)
	}
	path := f.file("key")
	whole := sealed([]byte("data"))
	for i := range whole {
		flipped := sealed([]byte("data"))
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil || f.Load("key") != nil {
				t.Fatalf("loaded %q from %q, %v", f.Load("key"), damaged, err)
			}
		}
	}
}

func TestTemporaryKeepsOnlyLongUnfinishedRuns(t *testing.T) {
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
	resumed := func() string { return string(NewTemporary("run", time.Hour).Load("key")) }
	if err := NewTemporary("run", time.Hour).Save("key", []byte("data")); err != nil || resumed() != "" {
		t.Errorf("a short run left %q, %v", resumed(), err)
	}
	long := NewTemporary("run", -time.Second)
	if err := long.Save("key", []byte("data")); err != nil || resumed() != "data" {
		t.Errorf("a long run left %q, %v", resumed(), err)
	}
	if long.Discard(); resumed() != "" {
		t.Error("a finished run left its work")
	}
}

func shard(index int) Shard {
	return Shard{Index: index, Count: 2, Command: []string{"grid"}, Pieces: map[string][]byte{string(rune('a' + index)): {1}}}
}

func TestMerge(t *testing.T) {
	names := []string{"a.json", "b.json"}
	if whole, err := Merge([]Shard{shard(2), shard(1)}, names); err != nil || len(whole.Pieces) != 2 {
		t.Errorf("%v, %v", whole, err)
	}
	inputs, command := shard(2), shard(2)
	inputs.Inputs, command.Command = "other", []string{"test"}
	for want, second := range map[string]Shard{`"2/2"`: shard(1), "different inputs": inputs, "different command": command} {
		if _, err := Merge([]Shard{shard(1), second}, names); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParseShard(f *testing.F) {
	text, _ := shard(1).Marshal()
	f.Add(text)
	f.Add(text[:len(text)/2])
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := ParseShard(text)
		if err != nil {
			return
		}
		text, _ = s.Marshal()
		if again, err := ParseShard(text); err != nil || !reflect.DeepEqual(again, s) {
			t.Errorf("%v became %v, %v", s, again, err)
		}
		_, _ = Merge([]Shard{s}, []string{"shard"})
	})
}
