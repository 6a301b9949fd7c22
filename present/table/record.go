package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"

	"github.com/wilks-hep/wilks/internal/files"
)

// An Entry is one table of a HEPData record.
type Entry struct {
	Name, Description string
	Table             Table
}

// A Record is a submission for HEPData.
type Record []Entry

// Save writes the record to a file, atomically.
func (r Record) Save(path string) error { return files.WriteFrom(path, r.Write) }

// Write writes the zip archive that HEPData takes: submission.yaml, and a data file for each table that has rows.
func (r Record) Write(out io.Writer) error {
	archive := zip.NewWriter(out)
	add := func(name string, data []byte) error {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write(data)
		}
		return err
	}
	var submission bytes.Buffer
	for i, e := range r {
		if e.Table.Rows() == 0 {
			continue
		}
		name := fmt.Sprintf("table%d.yaml", i+1)
		data, err := e.Table.Encode(name)
		if err == nil {
			err = add(name, data)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&submission, "---\nname: %s\ndescription: %s\nkeywords: []\ndata_file: %s\n", yamlText(e.Name), yamlText(e.Description), name)
	}
	if err := add("submission.yaml", submission.Bytes()); err != nil {
		return err
	}
	return archive.Close()
}
