package family

import (
	"context"
	"log/slog"
	"time"

	"github.com/howdah/howdah/hpdl/secret"
)

// logTimeout keeps a store that does not answer from holding up the line that says so.
const logTimeout = 2 * time.Second

// Logger returns a logger that masks each line before it passes it on. A warning or an error is
// masked with the secrets of the jobs that it names; other lines quote no job, and cost no read.
func (s *Service) Logger(next *slog.Logger) *slog.Logger {
	return slog.New(logHandler{Handler: next.Handler(), s: s})
}

type logHandler struct {
	slog.Handler
	s *Service
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logHandler{Handler: h.Handler.WithAttrs(attrs), s: h.s}
}

func (h logHandler) WithGroup(name string) slog.Handler {
	return logHandler{Handler: h.Handler.WithGroup(name), s: h.s}
}

func (h logHandler) Handle(ctx context.Context, record slog.Record) error {
	reading, cancel := context.WithTimeout(context.WithoutCancel(ctx), logTimeout)
	defer cancel()
	_, v := h.s.View(reading)
	m := v.masker("")
	if record.Level >= slog.LevelWarn {
		// If the store fails, the line still goes out, masked with what is known.
		record.Attrs(func(attr slog.Attr) bool {
			for _, id := range secret.JobIDs(attr.Value.String()) {
				v.learn(m, id, true)
			}
			return true
		})
	}
	masked := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	record.Attrs(func(attr slog.Attr) bool {
		text := attr.Value.String()
		if hidden := m.Text(text); hidden != text && !isPlain(attr.Key) {
			attr.Value = slog.StringValue(hidden)
		}
		masked.AddAttrs(attr)
		return true
	})
	return h.Handler.Handle(ctx, masked)
}
