package cli

import (
	"errors"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// luminosityFlag adds a flag that takes a number of 1/fb, or a luminosity with its unit.
func luminosityFlag(cmd *cobra.Command, target *float64, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if *target, err = quantity.Number(text); err != nil {
			*target, err = quantity.Luminosity(text)
			*target /= 1000
		}
		if err != nil || *target <= 0 {
			return errors.New("give a positive number of 1/fb, such as 140, or one with its unit, such as '3 /ab'")
		}
		return nil
	})
}

// checkLuminosity refuses a --lumi that contradicts the file: it is easily taken for the luminosity to scale to.
func checkLuminosity(given float64, grid *model.Grid) error {
	if given != 0 && grid.Luminosity != 0 && math.Abs(given/grid.Luminosity-1) > 1e-9 {
		return usageErrorf("--lumi is the luminosity of the inputs, which the file gives as %g /fb; leave it out, and scale with wilks reach --to", grid.Luminosity)
	}
	return nil
}

// gridInput is the flag group that gives a command its signal points.
type gridInput struct {
	modelInput
	where   map[string]float64
	named   []string // patterns, all of which a point's name must match
	axes    []string
	edge    *float64
	regions []study.Region
}

func (in *gridInput) register(cmd *cobra.Command) {
	in.modelInput.register(cmd)
	flags := cmd.Flags()
	flags.Func("where", "keep only the points with `COORDINATE=VALUE`, or with name=PATTERN (repeatable)", func(text string) error {
		if pattern, ok := strings.CutPrefix(text, "name="); ok {
			in.named = append(in.named, pattern)
			_, err := path.Match(pattern, "")
			return err
		}
		if (parameterValues{&in.where}).Set(text) != nil {
			return errors.New("give each coordinate one number, as in mass=100, or match the points' names, as in 'name=wino_*'")
		}
		return nil
	})
	flags.StringVar(&in.options.CrossSections, "cross-sections", "", "compare with the theory's cross sections in the table `FILE`")
	flags.StringVar(&in.options.NormalisedTo, "normalised-to", "", "with --cross-sections, the `CROSS-SECTION` that the files' signals have: such as 1pb, or table")
	flags.StringSliceVar(&in.axes, "axes", nil, "the one or two `COORDINATES` of the contours (default: those that vary)")
	flags.Func("edge", "draw a plane's kinematic edge where the first mass less the second is `GAP` (default: where the grid stops)", func(text string) error {
		gap, err := quantity.Float(text)
		if in.edge = &gap; err != nil {
			return errors.New("give a number in the unit of the masses, such as 172.5")
		}
		return nil
	})
	flags.Func("region", "use only the best expected of the channels that match `PATTERNS`, or with NAME=PATTERNS, of such sets (repeatable)", func(text string) error {
		name, patterns, named := strings.Cut(text, "=")
		if !named {
			name, patterns = "", text
		}
		in.regions = append(in.regions, study.Region{Name: name, Channels: strings.Split(patterns, ",")})
		return nil
	})
}

func (in *gridInput) loadGrid(args []string) (*model.Grid, error) {
	input := in.modelInput
	input.options.Separately = true
	grid, err := input.loadGrid(args)
	if err != nil {
		return nil, err
	}
	return grid.Where(in.where, in.named...)
}

// shapesGrid reports whether a flag was given that only a grid can use.
func (in *gridInput) shapesGrid() bool {
	return in.where != nil || in.named != nil || in.axes != nil || in.regions != nil || in.options.CrossSections != "" || in.options.NormalisedTo != ""
}

// loadIfGrid is loadGrid for an input that, unless it must be a grid, may be one model. The grid is then nil.
func (in *gridInput) loadIfGrid(args []string, must bool) (*model.Grid, error) {
	if must || in.shapesGrid() {
		return in.loadGrid(args)
	}
	// Only the file can tell, and only a regular one can be read again.
	readsOnce := func(path string) bool {
		mode, exists := files.Stat(path)
		return path == "-" || exists && !mode.IsRegular()
	}
	if len(args) == 0 || slices.ContainsFunc(slices.Concat(unlabelled(args), in.options.Patches), readsOnce) {
		return nil, nil
	}
	grid, _ := in.loadGrid(args) // reading it as a model reports any fault
	return grid, nil
}
