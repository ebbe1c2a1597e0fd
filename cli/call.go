package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/props"
)

// Flag is an option of a command. It is written with one dash or two, and its
// value follows as the next word or after an equals sign.
type Flag struct {
	Name string
	// Value names the flag's value, for help. A flag without it is a switch.
	Value string
	Help  string
	// Choices are offered by completion.
	Choices []string

	form form
}

// form is how a flag takes its value, if not as one plain word.
type form int

const (
	// pair is name=value, which may be joined to the flag: -Dname=value.
	pair form = iota + 1
	// words takes all up to the command's next flag.
	words
	// rest takes all that follows.
	rest
)

// Flags that several commands share. Call.Config reads the first two.
var (
	ConfigFlag   = Flag{Name: "config", Value: "FILE", Help: "job configuration, a .properties or .xml file"}
	PropertyFlag = Flag{Name: "D", Value: "NAME=VALUE", Help: "set or override a property", form: pair}
	JSONFlag     = Flag{Name: "json", Help: "print JSON"}
)

// headerPrefix marks a -D property that is an HTTP header.
const headerPrefix = "header:"

// Call is one parsed command line.
type Call struct {
	*Program
	// Args are the words that belong to no flag.
	Args []string

	command *Command
	values  map[string][]string
	system  map[string]string
	client  *client
}

// Has reports whether the flag was given.
func (c *Call) Has(name string) bool {
	_, ok := c.values[name]
	return ok
}

// All returns the values of a flag that may be repeated.
func (c *Call) All(name string) []string { return c.values[name] }

// Get returns a flag's value, or "". As in Oozie, the first of several counts.
func (c *Call) Get(name string) string {
	if values := c.values[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Int returns a flag's value as a number, or fallback if it was not given.
func (c *Call) Int(name string, fallback int) (int, error) {
	if !c.Has(name) {
		return fallback, nil
	}
	n, err := strconv.Atoi(c.Get(name))
	if err != nil {
		return 0, usagef("-%s takes a whole number, not %s", name, diag.Quote(c.Get(name)))
	}
	return n, nil
}

// User is who runs the command, as Oozie's client would send it in user.name.
func (c *Call) User() string { return cmp.Or(c.Get("doas"), c.osUser()) }

func (c *Call) osUser() string {
	if name := c.system["user.name"]; name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return c.Getenv("USER")
}

// Config returns user.name, overlaid by the -config file and then by -D. Without
// -config it reads fallback, unless that is empty.
func (c *Call) Config(fallback string) (props.Map, error) {
	var read props.Map
	if file := cmp.Or(c.Get("config"), fallback); file != "" {
		parse := props.ParseProperties
		if strings.HasSuffix(file, ".xml") {
			parse = props.ParseXML
		}
		data, err := os.ReadFile(file)
		if os.IsNotExist(err) {
			return nil, fmt.Errorf("configuration file [%s] not found%s", file, hint(file, nil))
		}
		if err != nil {
			return nil, err
		}
		read, err = parse(file, data)
		if err != nil {
			return nil, err
		}
	}
	return props.Merge(props.Map{"user.name": c.User()}, read, c.pairs("D")), nil
}

func (c *Call) pairs(flag string) props.Map {
	pairs := props.Map{}
	for _, pair := range c.values[flag] {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			value = "true"
		}
		pairs[strings.TrimSpace(name)] = value
	}
	return pairs
}

// PrintJSON writes a value to standard output.
func (c *Call) PrintJSON(value any) error {
	encoder := json.NewEncoder(c.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (c *Call) parse(args []string) error {
	c.values = map[string][]string{}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		flag, value, joined := c.command.flag(arg)
		switch {
		case arg == "--":
			c.Args, args = append(c.Args, args...), nil
			continue
		case flag == nil && len(arg) > 1 && arg[0] == '-':
			name, _, _ := strings.Cut(arg, "=")
			return usagef("Unrecognized option: %s%s", name, hint("-"+strings.TrimLeft(name, "-"), c.command.flagNames()))
		case flag == nil:
			if err := checkPasted(arg); err != nil {
				return err
			}
			c.Args = append(c.Args, arg)
			continue
		case flag.Value == "":
			if joined {
				return usagef("-%s takes no value", flag.Name)
			}
			c.values[flag.Name] = nil
			continue
		case flag.form == rest:
			c.values[flag.Name], args = args, nil
			continue
		}

		if !joined {
			if len(args) == 0 || c.command.isFlag(args[0]) {
				return usagef("Missing argument for option: %s", flag.Name)
			}
			value, args = args[0], args[1:]
		}
		if flag.form == pair && !strings.Contains(value, "=") && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			value, args = value+"="+args[0], args[1:]
		}
		if err := c.set(flag, value); err != nil {
			return err
		}
		for flag.form == words && len(args) > 0 && !c.command.isFlag(args[0]) {
			c.values[flag.Name], args = append(c.values[flag.Name], args[0]), args[1:]
		}
	}
	// Oozie ignores such words, and so kills a whole coordinator for `-kill ID action 2`.
	if len(c.Args) > 0 && c.command.Args == "" {
		return usagef("%s belongs to no option%s", diag.Quote(c.Args[0]), hint(c.Args[0], c.command.flagNames()))
	}
	return nil
}

func (c *Call) set(flag *Flag, value string) error {
	name, text, _ := strings.Cut(value, "=")
	if err := checkPasted(value); err != nil {
		return err
	}
	if flag.form == pair {
		if fix := diag.Pasted(name); fix != "" {
			return usagef("in -%s %s, %s", flag.Name, diag.Quote(name), fix)
		}
		if strings.HasPrefix(text, "“") || strings.HasPrefix(text, "‘") {
			return usagef("in -%s %s, %s", flag.Name, diag.Quote(name), diag.Pasted(text))
		}
		// A header often holds a token, which must not become a property of the job.
		if strings.HasPrefix(name, headerPrefix) {
			c.system[name] = text
			return nil
		}
	}
	c.values[flag.Name] = append(c.values[flag.Name], value)
	return nil
}

// checkPasted refuses a word that begins with what was a dash or a quote before
// a web page beautified it. Further in, such a character may be meant.
func checkPasted(word string) error {
	if first, _ := utf8.DecodeRuneInString(word); strings.ContainsRune("‘’“”„‐‑–—−\u00a0", first) {
		return usagef("in %s, %s", diag.Quote(word), diag.Pasted(word))
	}
	return nil
}

var helpFlag = Flag{Name: "help"}

// flag finds the flag that a word names, and the value that is joined to it.
func (c *Command) flag(word string) (flag *Flag, value string, joined bool) {
	text, ok := strings.CutPrefix(word, "-")
	if !ok {
		return nil, "", false
	}
	text = strings.TrimPrefix(text, "-")
	name, value, joined := strings.Cut(text, "=")
	if i := slices.IndexFunc(c.Flags, func(f Flag) bool { return f.Name == name }); i >= 0 {
		return &c.Flags[i], value, joined
	}
	if i := slices.IndexFunc(c.Flags, func(f Flag) bool { return f.form == pair && strings.HasPrefix(text, f.Name) }); i >= 0 {
		return &c.Flags[i], text[len(c.Flags[i].Name):], true
	}
	if text == "help" || text == "h" {
		return &helpFlag, "", false
	}
	return nil, "", false
}

// isFlag tells the command's flags from values that begin with a dash. Those of
// the form --name are left to the value, for they are often another tool's: sqoop has --username.
func (c *Command) isFlag(word string) bool {
	flag, _, _ := c.flag(word)
	foreign := strings.HasPrefix(word, "--") && slices.ContainsFunc(c.Flags, func(f Flag) bool { return f.form == words })
	return flag != nil && !foreign
}

func (c *Command) flagNames() []string {
	names := make([]string, len(c.Flags))
	for i, flag := range c.Flags {
		names[i] = "-" + flag.Name
	}
	return names
}

// one returns which of the flags was given, and refuses none and several.
func (c *Call) one(names []string) (string, error) {
	given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.Has(name) })
	switch len(given) {
	case 0:
		return "", usagef("Missing required option: one of -%s", strings.Join(names, ", -"))
	case 1:
		return given[0], nil
	}
	return "", usagef("-%s and -%s cannot be used together", given[0], given[1])
}
