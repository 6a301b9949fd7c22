// Package present turns results into figures, tables, text and the page of a report.
//
// Each is a value, which can be looked into and changed before it is written:
//
//	err := present.Limit(result).Save("limit.pdf")
//
// A function whose name ends in Table gives a [table.Table], and one that ends in Text a [Text].
// The others give a [plot.Figure], or one panel of it. Nothing here fits, or throws a toy.
package present
