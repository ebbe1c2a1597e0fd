package job

import (
	"context"
	"slices"
	"strings"

	"github.com/howdah/howdah/engine/store"
)

// maxBrowsed bounds the index rows that one page looks at in a partition.
const maxBrowsed = 120_000

// Browse returns the keys of up to limit matching jobs, newest first, from a
// cursor on; "" is the start. The next cursor is "" at the end. A page may be
// short although more follow. Unlike List it counts nothing, so it reads no
// further than the page, and filter.Text is part of a name or user, or the start of an id, in any case.
func (p *Platform) Browse(ctx context.Context, filter Filter, cursor string, limit int) (keys []store.Key, next string, err error) {
	text := strings.ToLower(filter.Text)
	filter.Names = fields(filter.Names)
	filter.Users = fields(filter.Users)
	filter.Text = ""
	index, partitions := filter.plan()

	var found []store.Entry
	// Below horizon, some partition has not been read.
	var horizon string
	for _, partition := range partitions {
		rows := store.Range{Partition: partition, To: cursor, Descending: true}
		if text == "" {
			rows.Page = limit + 1
		}
		if !filter.CreatedFrom.IsZero() {
			rows.From = KeyTime(filter.CreatedFrom)
		}
		if rows.To != "" && rows.To <= rows.From {
			return nil, "", nil
		}
		seen, matched := 0, 0
		for entry, err := range p.Records.Table.Lookup(ctx, index, rows) {
			if err != nil {
				return nil, "", err
			}
			if mentions(entry, text) && filter.matches(entry) {
				found, matched = append(found, entry), matched+1
			}
			seen++
			if matched > limit || seen == maxBrowsed {
				horizon = max(horizon, position(entry))
				break
			}
		}
	}
	found = slices.DeleteFunc(found, func(entry store.Entry) bool { return entry.Sort < horizon })
	slices.SortFunc(found, func(a, b store.Entry) int { return strings.Compare(b.Sort, a.Sort) })
	next = horizon
	if len(found) > limit {
		found, next = found[:limit], position(found[limit-1])
	}
	for _, entry := range found {
		keys = append(keys, entry.Item)
	}
	return keys, next, nil
}

func position(entry store.Entry) string {
	created, _, _ := strings.Cut(entry.Sort, separator)
	return created
}

// mentions looks for lower-case text in a row's user, group, name and id. The tag may be private.
func mentions(entry store.Entry, text string) bool {
	_, row, _ := strings.Cut(entry.Sort, separator)
	_, row, _ = strings.Cut(row, separator)
	row = row[:strings.LastIndex(row, separator)]
	// The date and the system's name are in every id, so only its start counts.
	id := entry.Item.Partition
	return strings.Contains(strings.ToLower(row), text) || len(text) <= len(id) && strings.EqualFold(id[:len(text)], text)
}
