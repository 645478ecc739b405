// Package atomicfile replaces a file whole or not at all. A process that is killed
// meanwhile leaves a file whose name is a dot, the name and some digits.
package atomicfile
