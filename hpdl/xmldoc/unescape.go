package xmldoc

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// Unescape returns what well-formed XML text stands for: its entities, character
// references and CDATA sections are decoded once. Anything else, such as a text
// with a bare & or with markup, is returned as it is.
func Unescape(text string) string {
	if !strings.ContainsAny(text, "&<") {
		return text
	}
	var decoded strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return decoded.String()
		}
		data, ok := token.(xml.CharData)
		if !ok {
			return text
		}
		decoded.Write(data)
	}
}
