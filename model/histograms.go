package model

import (
	"errors"
	"slices"

	"github.com/wilks-hep/wilks/hist"
)

// HistogramOptions says how FromHistograms treats its inputs. The zero value takes the
// errors that the histograms store, and no other uncertainty.
type HistogramOptions struct {
	RegionOptions
	// BackgroundNorm and SignalNorm are log-normal rate uncertainties over all bins:
	// 0.1 is a factor of 1.1 up and 1/1.1 down.
	BackgroundNorm, SignalNorm float64
}

// FromHistograms builds the model of one channel, named "SR", in which mu scales the signal.
// Without data, which may be nil, the model gives expected results only.
func FromHistograms(signal *hist.Histogram, backgrounds []*hist.Histogram, data *hist.Histogram, options HistogramOptions) (*Model, error) {
	if signal == nil || len(backgrounds) == 0 || slices.Contains(backgrounds, nil) {
		return nil, errors.New("a model needs a signal and a background")
	}
	if options.Covariance != nil {
		total, err := hist.Sum("background", backgrounds...)
		if err != nil {
			return nil, err
		}
		backgrounds = []*hist.Histogram{total}
	}
	region := Region{Name: "SR", Data: data, Axis: signal, RegionOptions: options.RegionOptions}
	for _, h := range backgrounds {
		region.Backgrounds = append(region.Backgrounds,
			Process{Name: h.Name, Histogram: h, Rates: logNormal("background_norm", options.BackgroundNorm)})
	}
	search, err := NewSearch(region)
	if err != nil {
		return nil, err
	}
	return search.Model(map[string][]Process{
		region.Name: {{Name: signal.Name, Histogram: signal, Rates: logNormal("signal_norm", options.SignalNorm)}},
	})
}

func logNormal(parameter string, relative float64) []Rate {
	if relative == 0 {
		return nil
	}
	return []Rate{{Parameter: parameter, Up: 1 + relative, Down: 1 / (1 + relative)}}
}
