package xmldoc

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/howdah/howdah/hpdl/diag"
)

// version11 finds a version of XML that Oozie reads and Go's decoder refuses.
var version11 = regexp.MustCompile(`^(\s*<\?xml\s+version\s*=\s*["']1\.)1`)

var declaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]*)["']`)

// ReadText returns a text file's content without its byte order mark, and in
// UTF-8 if the mark is that of UTF-16. It refuses a file above MaxSize.
func ReadText(file string, data []byte) (string, diag.Problems) {
	var problems diag.Problems
	at := diag.Position{File: file}
	if len(data) > MaxSize {
		problems.Add(at, codeTooLarge, fmt.Sprintf("the file is larger than the limit of %d MB", MaxSize>>20), "")
		return "", problems
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := string(data)
	if err != nil || strings.Contains(text, "\x00") {
		problems.Add(at, codeMalformed, "the file is not text, or is UTF-16 without a byte order mark", "save it as UTF-8")
		return "", problems
	}
	return text, nil
}

// decode returns an XML file in UTF-8, with a declaration that says so.
func decode(file string, data []byte) (string, diag.Problems) {
	text, problems := ReadText(file, data)
	if version11.MatchString(text) {
		text = version11.ReplaceAllString(text, "${1}0")
	}
	found := declaration.FindStringSubmatchIndex(text)
	if found == nil {
		return text, problems
	}
	head := text[:found[2]]
	name := text[found[2]:found[3]]
	rest := text[found[3]:]
	at := diag.Position{File: file, Line: 1, Column: 1}
	encoding, canonical := charset.Lookup(name)
	switch {
	case canonical == "utf-8":
		return text, nil
	case utf8.ValidString(rest):
		// Oozie reads every definition as UTF-8, whatever it declares.
		if text[0] == data[0] && len(rest) != utf8.RuneCountInString(rest) {
			problems = diag.Problems{{Position: at, Warning: true, Hint: "declare `UTF-8` and save it so",
				Message: "the file declares " + diag.Quote(name) + " but is valid UTF-8, and is read as UTF-8"}}
		}
	case encoding == nil:
		problems.Add(at, codeMalformed, "unknown encoding "+diag.Quote(name), "save the file as UTF-8")
	default:
		var err error
		rest, err = encoding.NewDecoder().String(rest)
		if bad := strings.IndexRune(rest, utf8.RuneError); err != nil || bad >= 0 {
			at = diag.Position{File: file, Line: 1 + strings.Count(rest[:max(bad, 0)], "\n")}
			problems.Add(at, codeMalformed, "the text is not in the declared encoding "+diag.Quote(name), "save the file as UTF-8")
		}
	}
	return head + "UTF-8" + rest, problems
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
