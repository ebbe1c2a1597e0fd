package xmldoc

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/howdah/howdah/hpdl/diag"
)

// version11 finds a version of XML that Oozie reads and Go's decoder refuses.
var version11 = regexp.MustCompile(`^(\s*<\?xml\s+version\s*=\s*["']1\.)1`)

var declaration = regexp.MustCompile(`^(\s*<\?xml\s[^>]*?encoding\s*=\s*["'])([^"'>]*)(["'])`)

// ReadText returns a text file's content without its byte order mark, and in
// UTF-8 if the mark is that of UTF-16. It refuses a file above MaxSize.
func ReadText(file string, data []byte) (string, diag.Problems) {
	return readText(file, data, encoding.Nop)
}

// readText is where bytes become text. A byte order mark overrides the given encoding.
func readText(file string, data []byte, from encoding.Encoding) (string, diag.Problems) {
	at := diag.Position{File: file}
	if len(data) > MaxSize {
		return "", diag.Problems{{Position: at, Code: codeTooLarge, Message: fmt.Sprintf("the file is larger than the limit of %d MB", MaxSize>>20)}}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(from.NewDecoder()), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", malformed(at, "the file is not text, or is UTF-16 without a byte order mark")
	}
	return string(text), nil
}

// decode returns an XML file in UTF-8, with a declaration that says so.
// As in Oozie, valid UTF-8 is read as UTF-8, whatever the file declares.
func decode(file string, data []byte) (string, diag.Problems) {
	at := diag.Position{File: file, Line: 1, Column: 1}
	from := encoding.Nop
	var name string
	var warnings diag.Problems
	if found := declaration.FindSubmatch(data); found != nil {
		name = string(found[2])
		declared, canonical := charset.Lookup(name)
		isASCII := !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
		switch {
		case canonical == "utf-8" || isASCII:
		case utf8.Valid(data):
			warnings.Warn(at, "", "the file declares "+diag.Quote(name)+" but is valid UTF-8, and is read as UTF-8", "declare `UTF-8` and save it so")
		case declared == nil:
			return "", malformed(at, "unknown encoding "+diag.Quote(name))
		default:
			from = declared
		}
	}
	text, problems := readText(file, data, from)
	if problems != nil {
		return "", problems
	}
	// A decoder puts this character in the place of bytes that it cannot read.
	if before, _, bad := strings.Cut(text, "\uFFFD"); bad && from != encoding.Nop {
		at = diag.Position{File: file, Line: 1 + strings.Count(before, "\n")}
		return "", malformed(at, "the text is not in the declared encoding "+diag.Quote(name))
	}
	if found := declaration.FindStringSubmatch(text); found != nil && !strings.EqualFold(found[2], "UTF-8") {
		text = declaration.ReplaceAllString(text, "${1}UTF-8${3}")
	}
	return version11.ReplaceAllString(text, "${1}0"), warnings
}

func malformed(at diag.Position, message string) diag.Problems {
	return diag.Problems{{Position: at, Code: codeMalformed, Message: message, Hint: "save the file as UTF-8"}}
}

// InvalidUTF8 returns the offset of the first byte that is not UTF-8, or -1.
func InvalidUTF8(text string) int {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			return i
		}
	}
	return -1
}
