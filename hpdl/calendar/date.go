// Package calendar holds Oozie's dates, time zones, frequencies and cron
// expressions, with the arithmetic of Java's calendar.
package calendar

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// As in Java, a field may have fewer or more digits than usual.
var dateForm = regexp.MustCompile(`^(\d{1,4})-(\d{1,4})-(\d{1,4})T(\d{1,4}):(\d{1,4})(?:Z|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)$`)

// Parse reads a date such as 2024-01-31T18:30Z, with Z or any ISO 8601 offset.
// The result is in UTC.
func Parse(text string) (time.Time, error) {
	match := dateForm.FindStringSubmatch(xmldoc.Trim(text))
	if match == nil {
		return time.Time{}, fmt.Errorf("%s is not a date like 2024-01-31T18:30Z or 2024-01-31T18:30+0800", diag.Quote(text))
	}
	var n [9]int
	for i, digits := range match {
		n[i], _ = strconv.Atoi(digits)
	}
	year := n[1]
	month := time.Month(n[2])
	day := n[3]
	hour := n[4]
	minute := n[5]
	if year < 2 || month < 1 || month > 12 || day < 1 || day > daysIn(year, month) || hour > 23 || minute > 59 {
		return time.Time{}, fmt.Errorf("the calendar has no %s", diag.Quote(text))
	}
	offset := n[7]*60 + n[8]
	if match[6] == "-" {
		offset = -offset
	}
	return time.Date(year, month, day, hour, minute-offset, 0, 0, time.UTC), nil
}

// Format writes a date as Oozie does in the given processing zone:
// 2024-01-31T18:30Z, or 2024-02-01T02:30+0800.
func Format(t time.Time, processing *time.Location) string {
	return t.In(processing).Format("2006-01-02T15:04Z0700")
}

// DaysInMonth is the length of t's month, in t's zone.
func DaysInMonth(t time.Time) int { return daysIn(t.Year(), t.Month()) }

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// HoursInDay is the length of t's day, in t's zone: 23, 24 or 25. As in Oozie,
// it is measured from half past midnight.
func HoursInDay(t time.Time) int {
	switch atWall(midnight(t).Add(30*time.Minute), t.Location()).Add(24 * time.Hour).Hour() {
	case 1:
		return 23
	case 23:
		return 25
	}
	return 24
}
