package secret

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/props"
)

var (
	secretName = regexp.MustCompile(`(?i)passw(or)?d|passphrase|secret|(access|account|api|private)[._-]?key|(auth|access|api|session)[._-]?token|` +
		`(token|authorization|(^|[._-])(pass|pwd)|(?-i:[a-z]P)(ass|wd))$`)
	// plainName only says where a secret is, or is Oozie's tag for log lines.
	plainName = regexp.MustCompile(`(?i)(file|path|alias|dir|id|arn|jars?|\.log\.token)$`)
	// reference is what stands for a secret in a definition.
	reference = regexp.MustCompile(`^((?i:bearer|basic) +)?(\$\{[^}]*\})+$`)
	// placeholder is what stands for a secret in help text, or follows an option's name in a sentence.
	placeholder = regexp.MustCompile("^(<[a-zA-Z_-]+>|(TOKEN|PASSWORD|SECRET)[`.,)]+|is|or|and|must|option|requires)$")
)

// IsName reports whether a property, variable, option, header or element of this name holds a secret.
func IsName(name string) bool {
	return mayHint(name) && secretName.MatchString(name) && !plainName.MatchString(name)
}

// isSecret reports whether all of a value is a secret, by its name.
func isSecret(name, value string) bool {
	isFolder := strings.EqualFold(name, "pwd") && strings.HasPrefix(value, "/") && (name == "PWD" || strings.Count(value, "/") > 1)
	return IsName(name) && !isPlain(value) && !isFolder
}

// isPlain reports whether a value is no secret, whatever its name.
func isPlain(value string) bool {
	value = strings.Trim(value, `"'`)
	return value == "true" || value == "false" || strings.HasSuffix(value, ".jar") || reference.MatchString(value)
}

// Holds reports whether a property is a secret, or has one in its value.
func Holds(name, value string) bool { return isSecret(name, value) || len(spans(value)) > 0 }

// Find returns the secrets that a text, such as a command line or a URL, gives away by its form.
func Find(text string) (secrets []string) {
	for _, s := range spans(text) {
		if !s.doubtful {
			secrets = append(secrets, s.in(text))
		}
	}
	return secrets
}

// InProps returns the secrets in properties.
func InProps(conf props.Map) (secrets []string) {
	for name, value := range conf {
		secrets = append(secrets, field{name: name, text: value}.secrets()...)
	}
	return secrets
}

// InArgument returns the end of a program's argument or variable if all of that is a
// secret, as after `--password` or in `DB_PASSWORD=a b`. Otherwise it returns "".
func InArgument(previous, word string) string {
	if isSecretOption(previous) && !strings.HasPrefix(word, "--") && !isPlain(word) {
		return word
	}
	name, value, _ := strings.Cut(word, "=")
	if !strings.ContainsAny(name, " /?") && isSecret(name, value) {
		return value
	}
	return ""
}

// field is a named text: a property, or a part of XML.
type field struct {
	name, text string
	// isArgument is set for a program's argument or variable, and previous is then the one before.
	isArgument bool
	previous   string
	// elements are those to look for if the text is XML. isDeclared is set for the text of one of them.
	elements   Elements
	isDeclared bool
	// depth counts the XML documents around it.
	depth int
}

// secretEnd returns the end of the text, or all of it, that the field's place makes a secret. It may be "".
func (f field) secretEnd() string {
	switch {
	case isSecret(f.name, f.text), f.isDeclared && !reference.MatchString(f.text):
		return f.text
	case f.isArgument:
		return InArgument(f.previous, f.text)
	}
	return ""
}

func (f field) secrets() []string {
	if f.isXML() && f.secretEnd() == "" {
		return f.secretsInXML(nil)
	}
	secrets := Find(f.text)
	if end := f.secretEnd(); end != "" {
		secrets = append(secrets, end)
		// A program may print the token of an Authorization header by itself.
		secrets = append(secrets, Find("Authorization: "+end)...)
	}
	return secrets
}

func isSecretOption(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") && IsName(word)
}

// mayHold is a quick test of whether a text could give a secret away.
func mayHold(text string) bool { return strings.Contains(text, "@") || mayHint(text) }

// mayHint is a quick test that spares most texts the regular expressions.
func mayHint(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"pass", "pwd", "secret", "auth", "key", "token"},
		func(word string) bool { return strings.Contains(text, word) })
}

var (
	// nameEnd parts a name from its value.
	nameEnd    = regexp.MustCompile(`(?i)^(?:["']?[ \t]*\\?=[ \t]*|"\s*:\s*"|:[ \t]*(?:bearer|basic) +|\s+)`)
	plainValue = regexp.MustCompile(`^(?:"[^"]*"|'[^']*'|(?:\$\{[^}]*\}|[^\s;&"']|["']\w)+)`)
	jsonValue  = regexp.MustCompile(`^(?:[^"\\]|\\.)+`)
	// login is the password in a URL, or in Oracle's user/password@host.
	login = regexp.MustCompile(`://[^/\s:@]*:([^/\s]+)@|:thin:[^/@\s]+/(\S+)@`)
	// tokenLogin is a web address whose user is a token, as git hosts take it.
	tokenLogin = regexp.MustCompile(`(?i)\bhttps?://([^/\s:@?#"<>]+)(?::(?:x-oauth-basic)?)?@`)
	// portAndMore is what follows the colon in host:port;principal=name@REALM.
	portAndMore = regexp.MustCompile(`^\d+[;?,].*[=:]`)
)

// A span is where a secret is in a text, with any quotes around it.
type span struct {
	start, end int
	// doubtful is set for what may as well be a user's name. It is hidden where it stands, and nowhere else.
	doubtful bool
}

// places yields where a text has a part.
func places(text, part string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for end := 0; part != ""; {
			i := strings.Index(text[end:], part)
			if i < 0 {
				return
			}
			end += i + len(part)
			if !yield(span{start: end - len(part), end: end}) {
				return
			}
		}
	}
}

func (s span) in(text string) string { return strings.Trim(text[s.start:s.end], `"'`) }

// spans returns the places of a text's secrets, in order and apart.
func spans(text string) []span { return merge(append(labelled(text), logins(text)...)) }

// merge puts spans in order, and joins those that overlap.
func merge(found []span) (apart []span) {
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	for _, s := range found {
		if last := len(apart) - 1; last >= 0 && s.start < apart[last].end {
			apart[last].end = max(apart[last].end, s.end)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}

func labelled(text string) (found []span) {
	if !mayHint(text) {
		return nil
	}
	for start, end := 0, 0; start < len(text); start = end + 1 {
		end = start
		for end < len(text) && inName(text[end]) {
			end++
		}
		name := text[start:end]
		if !IsName(name) {
			continue
		}
		// In a connection string, even a pwd that looks like a folder is a password.
		isParameter := start > 0 && strings.Contains(";&?", text[start-1:start])
		if s, ok := valueOf(name, text, end); ok && (isParameter || isSecret(name, s.in(text))) {
			found = append(found, s)
			end = s.end - 1
		}
	}
	return found
}

func inName(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '-'
}

// valueOf finds the value of a name that ends at a place in the text.
func valueOf(name, text string, end int) (span, bool) {
	separator := nameEnd.FindString(text[end:])
	start, form := end+len(separator), plainValue
	if strings.HasSuffix(separator, `"`) {
		form = jsonValue
	} else if strings.TrimSpace(separator) == "" && (separator == "" || !strings.HasPrefix(name, "--") || strings.HasPrefix(text[start:], "--")) {
		return span{}, false
	}
	value := form.FindString(text[start:])
	if strings.HasPrefix(value, Mask+"<") {
		value = Mask // It is masked already, and markup follows.
	}
	s := span{start: start, end: start + len(value)}
	return s, value != "" && !isPlain(s.in(text)) && !placeholder.MatchString(value)
}

func logins(text string) (found []span) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, at := range login.FindAllStringSubmatchIndex(text, -1) {
		s := span{start: max(at[2], at[4]), end: max(at[3], at[5])}
		if password := s.in(text); !portAndMore.MatchString(password) && password != "x-oauth-basic" && !reference.MatchString(password) {
			found = append(found, s)
		}
	}
	for _, at := range tokenLogin.FindAllStringSubmatchIndex(text, -1) {
		s := span{start: at[2], end: at[3]}
		standsAlone := text[s.end] == '@'
		s.doubtful = standsAlone && !looksRandom(s.in(text))
		if !reference.MatchString(s.in(text)) {
			found = append(found, s)
		}
	}
	return found
}

// looksRandom tells a token from a user's name.
func looksRandom(text string) bool {
	return len(text) >= 16 || len(text) >= 10 && strings.ContainsAny(text, "0123456789")
}
