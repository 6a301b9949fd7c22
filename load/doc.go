// Package load reads histograms, models and grids of signal points from files of any supported format.
package load
