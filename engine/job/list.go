package job

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/engine/store"
)

// CountAhead is how far past the end of a page List counts the matches.
const CountAhead = 10_000

// Filter selects jobs of one kind. A job must match one value of each list that is not empty.
type Filter struct {
	Kind     Kind
	IDs      []string
	Names    []string
	Users    []string
	Groups   []string
	Statuses []Status
	// Tags are a kind's own: a coordinator's is its frequency.
	Tags []string
	// Text is part of the name or of the user, or the whole id.
	Text string
	// CreatedFrom and CreatedTo are inclusive; zero leaves that end open.
	CreatedFrom, CreatedTo time.Time
}

// Page is a part of a listing.
type Page struct {
	// Keys are the jobs' own records, newest first.
	Keys []store.Key
	// Total counts the matches, up to CountAhead past the page.
	Total int
}

// List returns up to limit matching jobs, after skipping the newest skip of them.
func (p *Platform) List(ctx context.Context, filter Filter, skip, limit int) (Page, error) {
	filter.Names, filter.Users = fields(filter.Names), fields(filter.Users)
	filter.Groups, filter.Tags = fields(filter.Groups), fields(filter.Tags)
	index, partitions := filter.plan()
	most := skip + limit + CountAhead

	var page Page
	var newest []store.Entry
	for _, partition := range partitions {
		keys := store.Range{Partition: partition, Descending: true}
		if !filter.CreatedFrom.IsZero() {
			keys.From = KeyTime(filter.CreatedFrom)
		}
		if !filter.CreatedTo.IsZero() {
			keys.To = KeyTime(filter.CreatedTo.Add(time.Millisecond))
		}
		found := 0
		for entry, err := range p.Records.Table.Lookup(ctx, index, keys) {
			if err != nil {
				return Page{}, err
			}
			if !filter.matches(entry) {
				continue
			}
			found++
			if found <= skip+limit {
				newest = append(newest, entry)
			}
			if found == most || found == len(filter.IDs) {
				break
			}
		}
		page.Total = min(page.Total+found, most)
	}
	slices.SortStableFunc(newest, func(a, b store.Entry) int { return strings.Compare(b.Sort, a.Sort) })
	for _, entry := range newest[min(skip, len(newest)):min(skip+limit, len(newest))] {
		page.Keys = append(page.Keys, entry.Item)
	}
	return page, nil
}

// CountJobs counts all the jobs of a kind that have a status. It reads an index entry for each, so it suits the unfinished ones.
func (p *Platform) CountJobs(ctx context.Context, kind Kind, status Status) (int, error) {
	filter := Filter{Kind: kind, Statuses: []Status{status}}
	index, partitions := filter.plan()
	count := 0
	for _, err := range p.Records.Table.Lookup(ctx, index, store.Range{Partition: partitions[0]}) {
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

// plan picks the partitions that are likely to hold the fewest other jobs.
func (f *Filter) plan() (store.Index, []string) {
	index, values := store.ByKind, []string(nil)
	switch {
	case len(f.Names) > 0:
		index, values = store.ByName, f.Names
	case len(f.Statuses) > 0 && (len(f.Users) == 0 || !slices.Contains(f.Statuses, Succeeded)):
		index = store.ByStatus
		for _, status := range f.Statuses {
			values = append(values, KeyText(string(status)))
		}
	case len(f.Users) > 0:
		index, values = store.ByUser, f.Users
	default:
		return index, []string{string(f.Kind)}
	}
	partitions := make([]string, len(values))
	for i, value := range values {
		partitions[i] = string(f.Kind) + "/" + value
	}
	slices.Sort(partitions)
	return index, slices.Compact(partitions)
}

func (f *Filter) matches(entry store.Entry) bool {
	var row [6]string
	rest := entry.Sort
	for i := range row {
		row[i], rest, _ = strings.Cut(rest, separator)
	}
	id := entry.Item.Partition
	status := Status(row[1])
	user := row[2]
	group := row[3]
	name := row[4]
	tag := row[5]
	return among(f.IDs, id) && among(f.Statuses, status) && among(f.Users, user) &&
		among(f.Groups, group) && among(f.Names, name) && among(f.Tags, tag) &&
		(strings.Contains(name, f.Text) || strings.Contains(user, f.Text) || id == f.Text)
}

func among[T comparable](values []T, value T) bool {
	return len(values) == 0 || slices.Contains(values, value)
}

func fields(texts []string) []string {
	keys := make([]string, len(texts))
	for i, text := range texts {
		keys[i] = KeyText(text)
	}
	return keys
}
