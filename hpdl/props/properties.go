package props

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

const blanks = " \t\f"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ParseProperties reads a file in the syntax of java.util.Properties. Like
// Java, it keeps empty values and trailing blanks; Expand removes both.
func ParseProperties(file string, data []byte) (Map, error) {
	text, problems := xmldoc.ReadText(file, data)
	m := Map{}
	var entry strings.Builder
	at := diag.Position{File: file}
	number := 0
	// The added line ends an entry that the file leaves open.
	for line := range strings.SplitSeq(lineEnds.Replace(text)+"\n", "\n") {
		number++
		line = strings.TrimLeft(line, blanks)
		if entry.Len() == 0 {
			if line == "" || line[0] == '#' || line[0] == '!' {
				continue
			}
			at.Line = number
		}
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		entry.WriteString(line[:len(line)-backslashes%2])
		if backslashes%2 == 1 {
			continue
		}
		if err := m.addEntry(entry.String()); err != nil {
			problems.Add(at, codeBadFile, err.Error(), "")
		}
		entry.Reset()
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m Map) addEntry(entry string) error {
	if bad := xmldoc.InvalidUTF8(entry); bad >= 0 {
		return fmt.Errorf("the byte 0x%02X is not UTF-8; save the file as UTF-8", entry[bad])
	}
	end := 0
	for end < len(entry) && !strings.ContainsRune("=:"+blanks, rune(entry[end])) {
		if entry[end] == '\\' {
			end++
		}
		end++
	}
	rawName, rest := entry[:end], strings.TrimLeft(entry[end:], blanks)
	if rest != "" && (rest[0] == '=' || rest[0] == ':') {
		rest = strings.TrimLeft(rest[1:], blanks)
	}
	name, nameErr := unescape(rawName)
	value, valueErr := unescape(rest)
	if nameErr != nil || valueErr != nil {
		return errors.New("`\\u` needs four hexadecimal digits; write `\\\\` for a backslash")
	}
	if name != "" {
		m[name] = value
	}
	return nil
}

func unescape(text string) (string, error) {
	if !strings.Contains(text, `\`) {
		return text, nil
	}
	// Java writes a character beyond U+FFFF as two escapes, so work in UTF-16.
	in := utf16.Encode([]rune(text))
	out := in[:0]
	for i := 0; i < len(in); i++ {
		c := in[i]
		if c == '\\' && i+1 < len(in) {
			i++
			c = in[i]
			if control := strings.IndexRune("tnrf", rune(c)); control >= 0 {
				c = uint16("\t\n\r\f"[control])
			} else if c == 'u' {
				if i+4 >= len(in) {
					return "", strconv.ErrSyntax
				}
				code, err := strconv.ParseUint(string(utf16.Decode(in[i+1:i+5])), 16, 16)
				if err != nil {
					return "", err
				}
				c, i = uint16(code), i+4
			}
		}
		out = append(out, c)
	}
	return string(utf16.Decode(out)), nil
}

// Properties writes the properties in the syntax of java.util.Properties,
// sorted by name. It is ASCII, so Java reads it in any default encoding.
func (m Map) Properties() string {
	var out strings.Builder
	for _, name := range m.Names() {
		escape(&out, name, true)
		out.WriteByte('=')
		escape(&out, m[name], false)
		out.WriteByte('\n')
	}
	return out.String()
}

func escape(out *strings.Builder, text string, isName bool) {
	for i, r := range text {
		control := strings.IndexRune("\t\n\r\f", r)
		switch {
		case control >= 0:
			out.WriteByte('\\')
			out.WriteByte("tnrf"[control])
		case strings.ContainsRune(`\=:#!`, r), r == ' ' && (isName || i == 0):
			out.WriteByte('\\')
			out.WriteRune(r)
		case r < ' ' || r > '~':
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(out, `\u%04X`, unit)
			}
		default:
			out.WriteRune(r)
		}
	}
}
