package wire

// Why is the answer to show=why.
type Why struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}
