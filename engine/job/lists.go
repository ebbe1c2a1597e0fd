package job

import "strings"

// SplitList returns the items of a property that lists them with commas between.
func SplitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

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
