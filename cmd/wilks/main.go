// Wilks does statistical inference for particle physics. Run "wilks --help" for its commands.
package main

import (
	"context"
	"os"

	"github.com/wilks-hep/wilks/internal/cli"
)

func main() {
	postponeCollection()
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
