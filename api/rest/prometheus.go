package rest

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/howdah/howdah/engine/doctor"
)

// prometheus serves the readings of admin/metrics, and the backlog. They quote no user's text, so nothing needs masking.
func (c *call) prometheus() error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(c.metrics.seconds)
	add := promauto.With(registry)
	gauge := func(name, help string, value float64) {
		add.NewGauge(prometheus.GaugeOpts{Name: name, Help: help}).Set(value)
	}

	jobs := add.NewGaugeVec(prometheus.GaugeOpts{Name: "howdah_jobs", Help: "Unfinished jobs."}, []string{"kind", "status"})
	if err := c.countJobs(func(kind, status string, count int) { jobs.WithLabelValues(kind, status).Set(float64(count)) }); err != nil {
		return err
	}
	backlog, err := doctor.MeasureBacklog(c.ctx, c.Platform)
	if err != nil {
		return err
	}
	gauge("howdah_scheduling_lag_seconds", "How long the most overdue record has waited.", backlog.Lag.Seconds())
	gauge("howdah_overdue_records", "Records whose time has come.", float64(backlog.Records))

	m := c.metrics.read(time.Now())
	gauge("howdah_uptime_seconds", "The age of this process.", float64(m.Gauges["process.uptime.seconds"].Value))
	gauge("howdah_goroutines", "Goroutines in this process.", float64(m.Gauges["process.goroutines"].Value))
	gauge("howdah_heap_bytes", "Heap in use.", float64(m.Gauges["process.heap.bytes"].Value))
	failed := add.NewCounter(prometheus.CounterOpts{Name: "howdah_failed_requests_total", Help: "Requests that were refused or failed."})
	failed.Add(float64(m.Counters["webservices.failed"].Count))

	promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(c.w, c.r)
	return nil
}
