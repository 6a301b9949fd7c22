// Package load reads files of any supported format, which it tells by their contents.
//
// [Model] reads a likelihood and [Grid] its signal points. [Histogram] reads one histogram, and a [Reader]
// many. [Columns] and [Categories] read a table's data. [Inspect] lists what a file holds, and [Draft]
// writes a first analysis file for it. Every path may be gzipped, and "-" is standard input.
package load
