package files

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const maxLinks = 40

// Write replaces a file's contents atomically: after a failure or an interrupt, the
// earlier file is whole. It keeps that file's permissions and follows symbolic links.
// "-" is standard output; that, devices and pipes are written directly.
func Write(path string, data []byte) error {
	if keep(path, data) {
		return nil
	}
	if err := write(path, data); err != nil {
		if path == "-" {
			path = "standard output"
		}
		return named(path, err)
	}
	return nil
}

// WriteFrom is Write with the contents that render produces. If render fails, nothing is written.
func WriteFrom(path string, render func(io.Writer) error) error {
	var contents bytes.Buffer
	if err := render(&contents); err != nil {
		return err
	}
	return Write(path, contents.Bytes())
}

func write(path string, data []byte) error {
	earlier, err := os.Stat(path)
	if standard := standardStream(path, earlier); standard != nil {
		_, err := standard.Write(data)
		return err
	}
	switch {
	case err == nil && earlier.Mode().IsRegular() && isInput(earlier):
		return errors.New("writing it would replace an input; give the output another name")
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !earlier.Mode().IsRegular():
		return os.WriteFile(path, data, 0o666)
	case earlier.Mode()&0o222 == 0:
		return fs.ErrPermission
	}
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	return replace(target, data, earlier)
}

// standardStream returns standard output or error if path is that, as /dev/stdout is.
// Renaming over a file that the shell holds open would lose what else is written to it.
func standardStream(path string, info fs.FileInfo) *os.File {
	if path == "-" {
		return os.Stdout
	}
	for _, standard := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := standard.Stat(); err == nil && info != nil && os.SameFile(info, own) {
			return standard
		}
	}
	return nil
}

// followLinks returns the file that path leads to, which need not exist.
func followLinks(path string) (string, error) {
	for range maxLinks {
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(link) {
			folder, _ := filepath.Split(path) // Not cleaned: ".." may follow a linked folder.
			link = folder + link
		}
		path = link
	}
	return "", syscall.ELOOP
}

func replace(path string, data []byte, earlier fs.FileInfo) error {
	folder, _ := filepath.Split(path)
	temporary, err := os.OpenFile(folder+".wilks-"+rand.Text()[:12], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	err = cmp.Or(fill(temporary, data, earlier), temporary.Close())
	if err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name())
	}
	return err
}

func fill(file *os.File, data []byte, earlier fs.FileInfo) error {
	if earlier == nil {
		_, err := file.Write(data)
		return err
	}
	if err := file.Chmod(earlier.Mode().Perm()); err != nil {
		return err
	}
	_, err := file.Write(data)
	// The new contents must be on disk before they displace the old.
	return cmp.Or(err, file.Sync())
}
