// Package chart plots figures into a PNG file, with gonum/plot.
//
// [Flag] gives a command line's "run" the flag --plot, for the metrics of any
// model over time. A [Chart] plots other figures in the same style.
package chart
