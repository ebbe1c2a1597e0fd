package job

import "strings"

// Ends reads a range, or one value as both of its ends.
func Ends[T any](item, separator string, parse func(string) (T, error)) (first, last T, ok bool) {
	from, to, isRange := strings.Cut(item, separator)
	if !isRange {
		to = from
	}
	first, err := parse(strings.TrimSpace(from))
	last, err2 := parse(strings.TrimSpace(to))
	return first, last, err == nil && err2 == nil
}
