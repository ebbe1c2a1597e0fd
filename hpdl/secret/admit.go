package secret

import (
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
)

// IsMasked reports whether a property has the Mask where a secret stands, by name or by form.
// Asterisks anywhere else are ordinary text.
func IsMasked(name, value string) bool { return field{name: name, text: value}.isMasked() }

// maskedPiece returns the name of an element, attribute or property of
// XML that has the Mask where a secret stands, or "" if there is none.
func (f field) maskedPiece() string {
	if !strings.Contains(f.text, Mask) {
		return ""
	}
	for _, p := range f.pieces() {
		if !p.isComment && p.isMasked() {
			return p.name
		}
	}
	return ""
}

func (f field) isMasked() bool {
	switch {
	case !strings.Contains(f.text, Mask):
		return false
	case strings.Contains(f.secretEnd(), Mask):
		return true
	case f.isXML():
		return f.maskedPiece() != ""
	}
	return slices.ContainsFunc(spans(f.text), func(s span) bool { return strings.Contains(s.in(f.text), Mask) })
}

// CheckDefinition refuses a definition that was saved with a password masked.
func (e Elements) CheckDefinition(file string, data []byte) error {
	if name := (field{text: string(data), elements: e}).maskedPiece(); name != "" {
		return diag.Errorf("E0303", "%s has %s in [%s], where a password was masked: give its real value", file, Mask, name)
	}
	return nil
}
