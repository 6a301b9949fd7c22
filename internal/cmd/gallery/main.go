// Gallery writes docs/gallery.md and draws its figures. Run it from the repository's root: go run ./internal/cmd/gallery.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// The page, and the folder of its figures.
const (
	pagePath    = "docs/gallery.md"
	figuresPath = "docs/gallery"
)

const introduction = `# Gallery

Each kind of figure is shown here with the command that draws it from [examples](../examples). A file's name may end in ` + "`.pdf`, `.svg` or `.png`" + `.
` + "`--method asymptotic`" + ` only keeps these commands quick; leave it out for numbers that you publish.
` + "`go run ./internal/cmd/gallery`" + ` writes this page and its figures.
`

// A section has a heading and some entries.
type section struct {
	heading string
	entries []entry
}

// An entry is some words about the figures that its commands draw.
type entry struct{ about, commands string }

var figureName = regexp.MustCompile(`[\w-]+\.(svg|png)`)

func (e entry) figures() []string { return figureName.FindAllString(e.commands, -1) }

func page() string {
	var b strings.Builder
	b.WriteString(introduction)
	for _, s := range sections {
		fmt.Fprintf(&b, "\n## %s\n", s.heading)
		for _, e := range s.entries {
			fmt.Fprintf(&b, "\n%s\n\n```sh\n%s\n```\n\n", e.about, e.commands)
			for _, name := range e.figures() {
				fmt.Fprintf(&b, "![%s](%s/%s)\n", strings.TrimSuffix(name, filepath.Ext(name)), filepath.Base(figuresPath), name)
			}
		}
	}
	return b.String()
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	folder, err := os.MkdirTemp("", "gallery")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }() // it holds only scratch
	if err := draw(folder); err != nil {
		return err
	}
	if err := os.RemoveAll(figuresPath); err != nil {
		return err
	}
	if err := os.CopyFS(figuresPath, os.DirFS(filepath.Join(folder, "figures"))); err != nil {
		return err
	}
	return os.WriteFile(pagePath, []byte(page()), 0o644)
}

// draw runs every command in a folder, and gathers the figures in its subfolder "figures".
func draw(folder string) error {
	if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("examples")); err != nil {
		return fmt.Errorf("run this from the repository's root: %w", err)
	}
	if out, err := exec.Command("go", "build", "-o", folder, "./cmd/wilks").CombinedOutput(); err != nil {
		return fmt.Errorf("building wilks: %w\n%s", err, out)
	}
	for _, s := range sections {
		for _, e := range s.entries {
			script := e.commands + "\nmkdir -p figures; mv " + strings.Join(e.figures(), " ") + " figures"
			cmd := exec.Command("bash", "-euc", script)
			cmd.Dir = folder
			cmd.Env = append(os.Environ(), "PATH="+folder+string(os.PathListSeparator)+os.Getenv("PATH"), "XDG_CACHE_HOME="+folder)
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w\n%s", e.commands, err, out)
			}
		}
	}
	return nil
}
