// Package secret says what is a password, for the engine and the launcher alike,
// and hides passwords in a text. Package family knows which a job has.
package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/props"
)

// Mask stands in for a secret.
const Mask = "********"

// Cut marks where a text was cut short, so that what is left of a secret there is hidden too.
const Cut = "…"

// Head returns the first bytes of a text, and marks a cut.
func Head(text string, most int) string {
	if len(text) > most {
		text = text[:most] + Cut
	}
	return strings.ToValidUTF8(text, "")
}

// Tail returns the last bytes of a text, and marks a cut.
func Tail(text string, most int) string {
	if len(text) > most {
		return Cut + strings.ToValidUTF8(text[len(text)-most:], "")
	}
	return text
}

// Shortest is the least length of a secret that is also hidden wherever else it
// appears. A shorter one, such as "hive", would blot out ordinary words.
const Shortest = 6

// shortestPart is the least that is hidden of a secret at a Cut.
const shortestPart = 3

// mostFound bounds the secrets that a Masker remembers from texts, such as a log with a new token in each line.
const mostFound = 200

// Masker hides the secrets that it has been told, and those that a text gives away by
// name or form, which it remembers too. The zero Masker is ready. It serves one goroutine.
type Masker struct {
	// Elements are hidden in XML, beside those whose names give them away.
	Elements Elements

	known map[string]bool
	// forms has the ways to write the known secrets, and lengths their lengths, by their first Shortest bytes.
	forms   map[string]bool
	lengths map[string][]int
	// begins spares most bytes of a text the look into lengths.
	begins [256]bool
	found  int
}

// Learn adds secrets.
func (m *Masker) Learn(secrets ...string) {
	for _, value := range secrets {
		if len(value) < Shortest || m.known[value] || strings.Contains(value, Mask) {
			continue
		}
		if m.known == nil {
			m.known = map[string]bool{}
			m.forms = map[string]bool{}
			m.lengths = map[string][]int{}
		}
		m.known[value] = true
		for _, form := range formsOf(value) {
			start := form[:Shortest]
			if !slices.Contains(m.lengths[start], len(form)) {
				m.lengths[start] = append(m.lengths[start], len(form))
			}
			m.forms[form] = true
			m.begins[form[0]] = true
		}
	}
}

// Props returns a copy of the properties without their secrets.
func (m *Masker) Props(conf props.Map) props.Map {
	m.Learn(InProps(conf)...)
	masked := make(props.Map, len(conf))
	for name, value := range conf {
		masked[name] = m.field(field{name: name, text: value, elements: m.Elements})
	}
	return masked
}

// Text returns text without its secrets. XML keeps its markup and its layout.
func (m *Masker) Text(text string) string { return m.field(field{text: text, elements: m.Elements}) }

func (m *Masker) field(f field) string {
	end := f.secretEnd()
	switch {
	case end != "":
		return m.plain(strings.TrimSuffix(f.text, end)) + Mask
	case f.isXML():
		return m.xml(f)
	}
	return m.plain(f.text)
}

func (m *Masker) plain(text string) string {
	found := spans(text)
	for _, s := range found {
		if m.found < mostFound && !s.doubtful {
			before := len(m.known)
			m.Learn(s.in(text))
			m.found += len(m.known) - before
		}
	}
	return hide(text, slices.Concat(found, m.occurrences(text), m.parts(text)))
}

// occurrences returns where a text has a known secret.
func (m *Masker) occurrences(text string) (found []span) {
	if m.known == nil {
		return nil
	}
	for i := 0; i+Shortest <= len(text); i++ {
		if !m.begins[text[i]] {
			continue
		}
		for _, length := range m.lengths[text[i:i+Shortest]] {
			s := span{start: i, end: i + length}
			if s.end <= len(text) && m.forms[text[s.start:s.end]] && !inJarName(text, s) {
				found = append(found, s)
			}
		}
	}
	return outsideIDs(text, found)
}

var jobID = regexp.MustCompile(`\d{7}-\d{15}-[\w-]{1,32}?-[WCB]\b`)

// outsideIDs drops the spans that lie within a job's id, as the password "howdah" would.
func outsideIDs(text string, found []span) []span {
	const longestID = 60
	return slices.DeleteFunc(found, func(s span) bool {
		from := max(s.start-longestID, 0)
		around := text[from:min(s.end+longestID, len(text))]
		return slices.ContainsFunc(jobID.FindAllStringIndex(around, -1), func(id []int) bool {
			return from+id[0] <= s.start && s.end <= from+id[1]
		})
	})
}

// JobIDs returns the ids of jobs that a text mentions.
func JobIDs(text string) []string { return jobID.FindAllString(text, -1) }

// parts returns where a text has the start of a known secret before a Cut, or its end after one.
func (m *Masker) parts(text string) (found []span) {
	for at := range places(text, Cut) {
		for form := range m.forms {
			for n := shortestPart; n < len(form); n++ {
				if strings.HasSuffix(text[:at.start], form[:n]) {
					found = append(found, span{start: at.start - n, end: at.start})
				}
				if strings.HasPrefix(text[at.end:], form[len(form)-n:]) {
					found = append(found, span{start: at.end, end: at.end + n})
				}
			}
		}
	}
	return found
}

// Replace hides exactly the given secrets, however short they are.
func Replace(text string, secrets []string) string {
	var found []span
	for _, value := range secrets {
		for s := range places(text, value) {
			if !inJarName(text, s) {
				found = append(found, s)
			}
		}
	}
	return hide(text, found)
}

// inJarName reports whether a secret that is a plain word stands in a jar's name, as the
// password "postgres" does in postgresql-42.jar. Hiding it there would give it away.
func inJarName(text string, s span) bool {
	const longestName = 255
	end := s.end
	for end < min(len(text), s.end+longestName) && inName(text[end]) {
		end++
	}
	return isWord(s.in(text)) && strings.HasSuffix(strings.TrimRight(text[s.end:end], "."), ".jar")
}

func isWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

// hide puts one Mask in place of each span, or of several that overlap.
func hide(text string, found []span) string {
	if len(found) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range merge(found) {
		out.WriteString(text[done:s.start])
		out.WriteString(Mask)
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}
