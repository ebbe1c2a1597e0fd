package wire

import (
	"time"

	"github.com/howdah/howdah/engine/coordinator"
)

// ImportStatus answers GET /v2/import.
type ImportStatus struct {
	ProcessingZone string `json:"processingZone"`
	// Admin says whether the caller may take jobs over.
	Admin bool `json:"admin"`
	// Taken is when the job that was asked about was taken over, and Last the last action that it came with.
	// For a bundle, Last counts its coordinators.
	Taken time.Time `json:"taken,omitzero"`
	Last  int       `json:"last,omitempty"`
	// Pauses is what imports have done to its pause time on Oozie.
	Pauses coordinator.Pauses `json:"pauses,omitzero"`
}
