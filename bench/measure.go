package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"time"
)

// timeLimit is how long anything may take before its group fails.
const timeLimit = 5 * time.Minute

// samples are the times of one piece of work, done again and again.
type samples []time.Duration

// quantile is the least sample that the given share of all do not exceed.
func (s samples) quantile(share float64) time.Duration {
	return slices.Sorted(slices.Values(s))[max(int(math.Ceil(share*float64(len(s))))-1, 0)]
}

func (s samples) median() time.Duration {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

func (s samples) String() string {
	if len(s) == 1 {
		return short(s[0]) + " (once)"
	}
	return fmt.Sprintf("%s (%s–%s, n=%d)", short(s.median()), short(slices.Min(s)), short(slices.Max(s)), len(s))
}

// short writes a time with three digits.
func short(d time.Duration) string {
	if d.Abs() >= time.Second {
		return digits(d.Seconds()) + " s"
	}
	return digits(d.Seconds()*1000) + " ms"
}

func digits(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	if rounded >= 1000 {
		return thousands(int(rounded))
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// thousands writes a count with commas.
func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// repeat takes samples until it has enough or has spent the budget. The first
// only warms up, unless there is no time for another.
func (b *bench) repeat(budget time.Duration, sample func() time.Duration) samples {
	began := time.Now()
	all := samples{sample()}
	for !b.quick && len(all) <= b.repeats && time.Since(began) < budget*time.Duration(b.effort) {
		all = append(all, sample())
	}
	return all[min(1, len(all)-1):]
}

// often is repeat for work that takes milliseconds.
func (b *bench) often(work func()) samples {
	many := *b
	many.repeats *= 5
	return many.repeat(time.Second, func() time.Duration { return timed(work) })
}

// await polls until done says yes. It pauses for a fiftieth of the time since
// began, and at least for least, so that asking takes little from what is measured.
func (b *bench) await(what string, began time.Time, least time.Duration, done func() bool) {
	for !done() {
		expect(time.Since(began) < timeLimit, "gave up waiting for %s", what)
		b.sleep(max(least, time.Since(began)/50))
	}
}

func (b *bench) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
		check(b.ctx.Err())
	}
}

// entries counts what is in a folder.
func entries(dir string) int { return len(must(os.ReadDir(dir))) }

// expectFolders checks that the actions which were reported done have done their work.
func expectFolders(dir string, want int) {
	got := entries(dir)
	expect(got == want, "the actions made %d folders, not %d", got, want)
}

// appeared waits for a file or folder, and returns when it was made. The kernel
// stamps files with a clock that can be one tick, 4 ms or so, behind.
func (b *bench) appeared(path string) time.Time {
	var info os.FileInfo
	b.await(path, time.Now(), 10*time.Millisecond, func() bool {
		info, _ = os.Stat(path)
		return info != nil
	})
	return info.ModTime()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
