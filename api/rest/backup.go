package rest

import (
	"net/http"
	"slices"
	"time"

	"github.com/howdah/howdah/hpdl/diag"
)

// A backup takes disk space while it is read, so its reader must take a chunk within this time.
const (
	downloadChunk   = 32 << 10
	downloadTimeout = 5 * time.Minute
)

func (c *call) backup() error {
	if c.Backup == nil {
		return diag.Errorf("E0301", "This server makes no backups: on AWS, its DynamoDB table has point-in-time recovery")
	}
	download := &download{w: c.w}
	err := c.Backup(download)
	if err != nil && download.begun {
		c.Log.ErrorContext(c.ctx, "backup failed", "error", err)
		panic(http.ErrAbortHandler) // Breaking the connection keeps a part from passing for the whole.
	}
	return err
}

// download is the body of a backup. It gives up on a reader that has stalled.
type download struct {
	w     http.ResponseWriter
	begun bool
}

func (d *download) Write(data []byte) (written int, err error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", "application/x-tar")
	}
	for chunk := range slices.Chunk(data, downloadChunk) {
		// Only a writer that is no connection lacks deadlines.
		_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(downloadTimeout))
		n, err := d.w.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
