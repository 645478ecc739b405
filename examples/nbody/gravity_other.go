//go:build !amd64 || purego

package nbody

func attract(fields []Field, targets, sources []Body) {
	attractPortable(fields, targets, sources)
}
