package launch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/xmldoc"
)

var (
	sparkOptionName = regexp.MustCompile(`--[a-zA-Z0-9.][-a-zA-Z0-9.]*=?`)
	whollyQuoted    = regexp.MustCompile(`^([a-zA-Z0-9.]+=)?"([^"\r\n]+)"$`)
)

// A sparkOption is one option of spark-submit's. A switch has no value.
type sparkOption struct{ name, value string }

type sparkOptions []sparkOption

// splitSparkOptions reads <spark-opts> by Oozie's rule, which is no shell's: a
// value is all the text up to the next "--name", blanks included, and loses its
// quotes only if one pair encloses it, or all that follows its "key=".
func splitSparkOptions(text string) (options sparkOptions) {
	values := sparkOptionName.Split(text, -1)
	for i, name := range sparkOptionName.FindAllString(text, -1) {
		value := whollyQuoted.ReplaceAllString(xmldoc.Trim(values[i+1]), "$1$2")
		options = append(options, sparkOption{strings.TrimSuffix(name, "="), value})
	}
	return options
}

// take removes an option, and the --conf that means the same, and returns their
// values: the option's come last, since it overrides. Either name may be empty.
func (o *sparkOptions) take(name, property string) []string {
	var properties, values []string
	*o = slices.DeleteFunc(*o, func(option sparkOption) bool {
		if value, ok := strings.CutPrefix(option.value, property+"="); ok && property != "" && option.name == "--conf" {
			properties = append(properties, value)
			return true
		}
		if option.name == name {
			values = append(values, option.value)
		}
		return option.name == name
	})
	return append(properties, values...)
}

// add appends an option, unless its value is empty.
func (o *sparkOptions) add(name, value string) {
	if value != "" {
		*o = append(*o, sparkOption{name, value})
	}
}

func (o *sparkOptions) args() (args []string) {
	for _, option := range *o {
		args = append(args, option.name)
		if option.value != "" {
			args = append(args, option.value)
		}
	}
	return args
}
