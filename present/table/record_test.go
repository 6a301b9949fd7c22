package table

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestRecordListsItsDataFiles(t *testing.T) {
	var out bytes.Buffer
	filled := Table{{Name: "mass", Independent: true, Values: []float64{100}}, {Name: "limit", Values: []float64{0.5}}}
	if err := (Record{{Name: "empty", Table: Table{{Name: "x"}}}, {Name: `a: "b"`, Table: filled}}).Write(&out); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	var entry struct {
		Name string
		File string `yaml:"data_file"`
	}
	submission, _ := fs.ReadFile(archive, "submission.yaml")
	if err := yaml.Unmarshal(submission, &entry); err != nil || entry.Name != `a: "b"` || len(archive.File) != 2 {
		t.Fatalf("%v in %d files, with:\n%s", err, len(archive.File), submission)
	}
	if data, err := fs.ReadFile(archive, entry.File); err != nil || !bytes.Contains(data, []byte("{value: 0.5}")) {
		t.Errorf("%v in:\n%s", err, data)
	}
}
