package present

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
)

// A binning lays a channel's bins out along an axis.
type binning struct {
	axis plot.Axis
	// drawn has the edges on the page, and edges those that give the bins' widths. They differ where an outer bin is cut short.
	drawn, edges []float64
	remarks      []string
}

// leastEvenness is that below which most bins are squeezed.
const leastEvenness = 0.5

// binningOf keeps uneven bins readable. It tries in turn a linear or logarithmic axis, one that cuts
// wide outer bins short, and a column for each bin.
func binningOf(c infer.ChannelYields) binning {
	const mostNumbered, mostNamed = 12, 40 // bins that each have a label
	bins := len(c.PreFit.Total.Bins)
	if len(c.Edges) != bins+1 || !(c.Edges[bins]-c.Edges[0] < math.Inf(1)) {
		if bins > mostNumbered {
			return binning{axis: plot.Axis{Label: plot.BinNumber}, drawn: numberedEdges(bins), edges: numberedEdges(bins)}
		}
		numbers := indexed(bins, func(i int) string { return strconv.Itoa(i + 1) })
		return binning{axis: plot.Axis{Label: plot.BinNumber, Categories: numbers}, drawn: plot.CategoryEdges(bins), edges: plot.CategoryEdges(bins)}
	}
	label := observableLabel(c.Observable)
	for _, drawn := range [][]float64{c.Edges, withShortEnds(c.Edges)} {
		isLog := suitsLogarithm(drawn)
		if evenness(either(isLog, each(drawn, math.Log), drawn)) >= leastEvenness {
			return binning{plot.Axis{Label: label, Log: isLog}, drawn, c.Edges, endRemarks(drawn, c.Edges)}
		}
	}
	if bins > mostNamed {
		return binning{axis: plot.Axis{Label: label, Log: suitsLogarithm(c.Edges)}, drawn: c.Edges, edges: c.Edges}
	}
	ranges := indexed(bins, func(i int) string { return "$[" + edgeTeX(c.Edges[i]) + ", " + edgeTeX(c.Edges[i+1]) + ")$" })
	return binning{axis: plot.Axis{Label: label, Categories: ranges}, drawn: plot.CategoryEdges(bins), edges: c.Edges}
}

// numberedEdges are those of bins at 1, 2, ..., n.
func numberedEdges(n int) []float64 { return floats.Span(make([]float64, n+1), 0.5, float64(n)+0.5) }

func widthsOf(edges []float64) []float64 {
	return indexed(len(edges)-1, func(i int) float64 { return edges[i+1] - edges[i] })
}

// lowerMedian is of one value or more.
func lowerMedian(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

// evenness is the median width of some bins over their mean width.
func evenness(edges []float64) float64 {
	widths := widthsOf(edges)
	return lowerMedian(widths) * float64(len(widths)) / floats.Sum(widths)
}

// suitsLogarithm reports whether a logarithmic axis makes bins much more even.
func suitsLogarithm(edges []float64) bool {
	const leastSpan, leastGain = 2.5, 1.5
	if low, high := edges[0], edges[len(edges)-1]; !(low > 0 && high > leastSpan*low) {
		return false
	}
	spread := func(widths []float64) float64 { return slices.Max(widths) / slices.Min(widths) }
	return spread(widthsOf(edges)) > leastGain*spread(widthsOf(each(edges, math.Log)))
}

// withShortEnds cuts an outer bin that is far wider than its neighbour, as one that collects an overflow is.
func withShortEnds(edges []float64) []float64 {
	const widest, kept = 3, 2 // in widths of the neighbour
	short, widths, last := slices.Clone(edges), widthsOf(edges), len(edges)-2
	if last > 0 && widths[last] > widest*widths[last-1] {
		short[last+1] = edges[last] + kept*widths[last-1]
	}
	if last > 0 && widths[0] > widest*widths[1] {
		short[0] = edges[1] - kept*widths[1]
	}
	return short
}

// endRemarks says how far the bins that were cut short reach.
func endRemarks(drawn, edges []float64) (remarks []string) {
	if drawn[0] != edges[0] {
		remarks = append(remarks, "First bin from $"+edgeTeX(edges[0])+"$")
	}
	if last := len(edges) - 1; drawn[last] != edges[last] {
		remarks = append(remarks, "Last bin to $"+edgeTeX(edges[last])+"$")
	}
	return remarks
}

func edgeTeX(edge float64) string { return round.TeX(round.Number(edge)) }

// hidesItsTails reports whether a linear axis would flatten most of some counts: whether the highest
// dwarfs the typical one, or they span over four decades.
func hidesItsTails(counts []float64) bool {
	const overMedian, overLowest = 50, 1e4
	filled := only(counts, func(n float64) bool { return n > 0 })
	if len(filled) == 0 {
		return false
	}
	top := slices.Max(filled)
	return top > overMedian*lowerMedian(filled) || top > overLowest*max(slices.Min(filled), 1)
}
