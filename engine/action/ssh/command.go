package ssh

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// commandLine returns the program and its arguments. Oozie lets the host's shell
// read them; of all that a shell does, only the removal of quotes happens here.
func commandLine(body *etree.Element) ([]string, error) {
	argv, err := words("<command>", homeFolder.ReplaceAllString(xmldoc.Text(body, "command"), "./"), commandSyntax)
	if err != nil {
		return nil, err
	}
	if kept := xmldoc.Texts(body, "arg"); len(kept) > 0 && len(argv) > 0 {
		for _, arg := range kept {
			if arg != "" {
				argv = append(argv, unquote(arg))
			}
		}
	} else if len(argv) > 0 {
		more, err := words("<args>", strings.Join(xmldoc.Texts(body, "args"), " "), argumentSyntax)
		if err != nil {
			return nil, err
		}
		// Without <arg>, Oozie splits at every blank, even one that was quoted.
		argv = strings.FieldsFunc(strings.Join(append(argv, more...), " "), isBlank)
	}
	if len(argv) == 0 {
		return nil, errors.New("<command> is empty")
	}
	return argv, nil
}

// homeFolder is where the command starts, so a program's path can do without it.
var homeFolder = regexp.MustCompile(`^(~|\$HOME)/`)

// Shell syntax is refused, not passed on: `rm x && ls y` must not remove y. In
// <args>, which carries values, only a word that is all operator counts.
var (
	commandSyntax  = regexp.MustCompile("[;&|<>`$]")
	argumentSyntax = regexp.MustCompile(`^(\d?[;&|<>]+|\d?>&\d)$`)
)

func isBlank(r rune) bool { return r < unicode.MaxASCII && unicode.IsSpace(r) }

// words splits text at blanks that are not quoted, and removes the quotes.
func words(element, text string, refused *regexp.Regexp) ([]string, error) {
	var all []string
	// bare is the word with a stand-in for whatever is quoted.
	var word, bare strings.Builder
	var quote rune
	var escaped bool
	for _, c := range text + " " {
		switch {
		case escaped:
			escaped = false
			if quote == '"' && !strings.ContainsRune("\"\\$`", c) {
				word.WriteByte('\\')
			}
			word.WriteRune(c)
		case c == '\\' && quote != '\'':
			escaped = true
			bare.WriteByte('_')
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			quote = c
			bare.WriteByte('_')
		case !isBlank(c):
			word.WriteRune(c)
			bare.WriteRune(c)
		case refused.MatchString(bare.String()):
			return nil, fmt.Errorf("%s has the shell syntax %s, and no shell reads it: put it in a script, or run `sh -c` with <arg> elements",
				element, diag.Quote(refused.FindString(bare.String())))
		case bare.Len() > 0:
			all = append(all, word.String())
			word.Reset()
			bare.Reset()
		}
	}
	if bare.Len() > 0 {
		return nil, fmt.Errorf("%s ends inside a quote or with a backslash: use <arg> for text that must stay as it is", element)
	}
	return all, nil
}

// unquote removes the quotes around a whole argument.
func unquote(arg string) string {
	if q := arg[:1]; (q == `"` || q == `'`) && strings.HasSuffix(arg[1:], q) && strings.Count(arg, q) == 2 {
		return arg[1 : len(arg)-1]
	}
	return arg
}
