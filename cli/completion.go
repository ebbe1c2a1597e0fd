package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// The scripts ask the program itself, so they never fall behind its table. Where
// it offers nothing, the shell completes file names.
var completionScripts = map[string]string{
	"bash": `_%[1]s() {
  local IFS=$'\n'
  COMPREPLY=($("${COMP_WORDS[0]}" completion -for "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _%[1]s %[1]s
`,
	"zsh": `_%[1]s() {
  local -a offers
  offers=(${(f)"$("${words[1]}" completion -for "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#offers )); then compadd -a offers; else _files; fi
}
compdef _%[1]s %[1]s
`,
	"fish": `complete -c %[1]s -a '(%[1]s completion -for (commandline -opc)[2..] (commandline -ct | string collect -a))'
`,
}

var completionCommand = Command{
	Name: "completion", Args: "bash|zsh|fish", Words: []string{"bash", "zsh", "fish"},
	Summary:  "print a script that completes commands and options",
	Flags:    []Flag{{Name: "for", Value: "WORDS…", Help: "print what may stand for the last word; the scripts call this", form: rest}},
	Examples: []string{"completion bash >> ~/.bashrc"},
	Run: func(_ context.Context, c *Call) error {
		if c.Has("for") {
			for _, offer := range c.complete(c.values["for"]) {
				fmt.Fprintln(c.Stdout, offer)
			}
			return nil
		}
		script, ok := completionScripts[strings.Join(c.Args, " ")]
		if !ok {
			return UsageError("name one shell: bash, zsh or fish")
		}
		fmt.Fprintf(c.Stdout, script, c.Name)
		return nil
	},
}

// complete returns the ways to finish the last of the words.
func (p *Program) complete(words []string) []string {
	if len(words) == 0 {
		words = []string{""}
	}
	last := words[len(words)-1]
	return slices.DeleteFunc(p.offers(words[:len(words)-1], last), func(offer string) bool { return !strings.HasPrefix(offer, last) })
}

func (p *Program) offers(before []string, last string) []string {
	var offers []string
	if len(before) == 0 || len(before) == 1 && before[0] == "help" {
		for _, command := range p.Commands {
			offers = append(offers, command.Name)
		}
		return offers
	}
	command, err := p.command(before[0])
	if err != nil {
		return nil
	}
	if flag, _, joined := command.flag(before[len(before)-1]); flag != nil && flag.Value != "" && !joined {
		return slices.Clone(flag.Choices)
	}
	switch {
	case strings.HasPrefix(last, "--"):
		for _, name := range command.flagNames() {
			offers = append(offers, "-"+name)
		}
	case strings.HasPrefix(last, "-") || command.Args == "":
		offers = command.flagNames()
	case len(before) == 1:
		offers = slices.Clone(command.Words)
	}
	return offers
}
