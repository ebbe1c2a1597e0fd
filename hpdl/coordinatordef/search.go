package coordinatordef

import (
	"errors"
	"fmt"
)

// Search is a coord:latest or coord:future, whose instances depend on which exist.
type Search struct {
	// Text is the call as Oozie shows it.
	Text string
	// The search passes over skip instances that exist, and then takes count.
	skip, count int
	// ahead is how many periods a future may look ahead. It is 0 for a latest.
	ahead int
}

// searchOf returns the search that an <instance> gave, if it gave one.
func searchOf(c call, text string) (*Search, error) {
	n := c.numbers
	switch c.name {
	case "latest":
		return latest(text, n[0], n[0])
	case "latestRange":
		return latest(text, n[0], n[1])
	case "future":
		return future(text, n[0], n[0], n[1])
	case "futureRange":
		return future(text, n[0], n[1], n[2])
	}
	return nil, nil
}

// searchBetween returns the search that a range is, if it is one.
func searchBetween(start, end call) (*Search, error) {
	switch {
	case start.name == "latest" && end.name == "latest":
		from, to := start.numbers[0], end.numbers[0]
		return latest(fmt.Sprintf("${coord:latestRange(%d,%d)}", from, to), from, to)
	case start.name == "future" && end.name == "future":
		from := start.numbers[0]
		to := end.numbers[0]
		limit := end.numbers[1]
		return future(fmt.Sprintf("${coord:futureRange(%d,%d,'%d')}", from, to, limit), from, to, limit)
	}
	return nil, nil
}

func latest(text string, from, to int) (*Search, error) {
	switch {
	case from > to:
		return nil, errBackwards
	case to > 0:
		return nil, errors.New("coord:latest takes 0 or a negative number")
	case -from >= MaxInstances:
		return nil, errTooMany
	}
	return &Search{Text: text, skip: -to, count: to - from + 1}, nil
}

func future(text string, from, to, limit int) (*Search, error) {
	switch {
	case from > to:
		return nil, errBackwards
	case from < 0 || limit < 1:
		return nil, errors.New("coord:future takes 0 or a positive number, and a positive limit")
	}
	return &Search{Text: text, skip: from, count: to - from + 1, ahead: limit}, nil
}

// search returns the instances that it took, which may be too few. A latest goes
// back from when the action was made, and a future on from its nominal time.
func (c *checker) search(d *Dataset, s Search) (uris []string) {
	k := d.grid.Floor(c.action.Actual)
	step := -1
	tries := MaxInstances
	if s.ahead > 0 {
		k = d.grid.Floor(c.action.Nominal)
		step = 1
		tries = min(s.ahead+1, MaxInstances)
	}
	for skip := s.skip; tries > 0 && k >= 0 && len(uris) < s.count && c.err == nil; k, tries = k+step, tries-1 {
		uri, err := d.uri(d.grid.At(k), c.action.app.processing)
		c.err = err
		if !c.probe(d, uri) {
			continue
		}
		skip--
		if skip < 0 {
			uris = append(uris, uri)
		}
	}
	return uris
}
