// Package wire holds the JSON of Oozie's REST API, for the server that writes it
// and the command line that reads it. Oozie's Java client needs every list to be
// present, every number whole and every status a word that it knows.
package wire

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// OozieVersion is the release whose API this is.
const OozieVersion = "5.2.1"

// The headers from which Oozie's clients read an error.
const (
	ErrorCodeHeader    = "oozie-error-code"
	ErrorMessageHeader = "oozie-error-message"
)

// Valid is the verdict on a valid file. As in Oozie, it is the same for a coordinator and a bundle.
const Valid = "Valid workflow-app"

// Error is the body of a refusal.
type Error struct {
	Message string `json:"errorMessage"`
	Status  int    `json:"httpStatusCode"`
}

// Text is a string that is null when it is empty.
type Text string

func (t Text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(t))
}

// Time is written in its own location, as in "Thu, 01 Jan 2009 08:00:00 GMT". The zero time is null.
type Time struct{ time.Time }

// Text is the time as it is written, or "" if it is zero.
func (t Time) Text() Text {
	if t.IsZero() {
		return ""
	}
	return Text(t.Format("Mon, 02 Jan 2006 15:04:05 ") + ZoneName(t.Time))
}

func (t Time) MarshalJSON() ([]byte, error) { return t.Text().MarshalJSON() }

// UnmarshalJSON reads times in GMT only: a zone's short name does not tell its offset.
func (t *Time) UnmarshalJSON(data []byte) (err error) {
	var text string
	err = json.Unmarshal(data, &text)
	if err != nil || text == "" {
		return err
	}
	t.Time, err = time.Parse("Mon, 02 Jan 2006 15:04:05 GMT", text)
	if err != nil {
		return fmt.Errorf("%q is no time in GMT", text)
	}
	return nil
}

// SLATime is a Time, or milliseconds since 1970 for a caller who named no zone.
type SLATime struct {
	Time
	Millis bool
}

func (t SLATime) MarshalJSON() ([]byte, error) {
	if t.Millis && !t.IsZero() {
		return strconv.AppendInt(nil, t.UnixMilli(), 10), nil
	}
	return t.Time.MarshalJSON()
}
