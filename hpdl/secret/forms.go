package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/hpdl/props"
)

// longestEncoded is far above any key's length. The forms of a longer value would take too much memory.
const longestEncoded = 64 << 10

var (
	escapeXMLText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	escapeXML     = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;").Replace
	shellSpecial  = regexp.MustCompile("[ !\"$&'()*,;<>?\\[\\\\\\]^`{|}]")
)

// escapes are the ways in which programs and formats commonly quote a value.
var escapes = []func(string) string{
	url.QueryEscape,
	url.PathEscape,
	func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") },
	func(text string) string { return url.User(text).String() },
	// Python's quote leaves slashes.
	func(text string) string {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(text))
	},

	escapeXMLText,
	escapeXML,
	func(text string) string { return strings.ReplaceAll(escapeXMLText(text), `"`, "&quot;") },
	html.EscapeString,

	func(text string) string { return unquoted(strconv.Quote(text)) },
	func(text string) string { return unquoted(strconv.QuoteToASCII(text)) },
	func(text string) string { return strings.ReplaceAll(unquoted(strconv.Quote(text)), "/", `\/`) },
	func(text string) string {
		quoted, _ := json.Marshal(text) // A string always encodes.
		return unquoted(string(quoted))
	},

	strings.NewReplacer("'", `'\''`).Replace,
	strings.NewReplacer("'", `'"'"'`).Replace,
	strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace,
	func(text string) string { return shellSpecial.ReplaceAllString(text, `\$0`) },

	func(text string) string {
		return strings.TrimSuffix(strings.TrimPrefix(props.Map{"k": text}.Properties(), "k="), "\n")
	},
}

func unquoted(text string) string { return text[1 : len(text)-1] }

// formsOf returns the ways in which a secret may be written, each at least Shortest bytes long.
func formsOf(value string) []string {
	if len(value) > longestEncoded {
		return []string{value}
	}
	// A secret that was found in a URL or in XML reaches its program decoded.
	plain := []string{value, html.UnescapeString(value)}
	if decoded, err := url.PathUnescape(value); err == nil {
		plain = append(plain, decoded)
	}
	var forms []string
	for _, text := range distinct(plain) {
		forms = append(forms, text)
		forms = append(forms, base64Forms(text)...)
		for _, escape := range escapes {
			forms = append(forms, escape(text))
		}
		// Logs take a secret of several lines apart.
		for line := range strings.Lines(text) {
			forms = append(forms, strings.TrimSpace(line))
		}
	}
	return slices.DeleteFunc(distinct(forms), func(form string) bool { return len(form) < Shortest })
}

// base64Forms returns a text's encodings by itself, and within a longer one such as
// user:password. There it may begin at any of three offsets, and the characters at its edges vary.
func base64Forms(text string) (forms []string) {
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(text)))
		for offset := range 3 {
			shifted := append(make([]byte, offset), text...)
			first := (offset*8 + 5) / 6
			end := len(shifted) * 8 / 6
			forms = append(forms, encoding.EncodeToString(shifted)[first:end])
		}
	}
	return forms
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
