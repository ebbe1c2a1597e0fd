package filesystem

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/hpdl/diag"
)

// Umask holds the permissions that new files and folders do not get.
type Umask fs.FileMode

// Folder returns the mode of a new folder.
func (u Umask) Folder() fs.FileMode { return 0o777 &^ fs.FileMode(u) }

// File returns the mode of a new file.
func (u Umask) File() fs.FileMode { return 0o666 &^ fs.FileMode(u) }

var symbolicUmask = regexp.MustCompile(`^([ugoa]*)=([rwx]*)$`)

// ParseUmask reads clusters.UmaskProperty, which is octal or says what is allowed, as in
// u=rwx,g=rx,o=. Empty text is Hadoop's default, 022.
func ParseUmask(text string) (Umask, error) {
	text = cmp.Or(strings.TrimSpace(text), "022")
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return Umask(mask), nil
	}
	var allowed fs.FileMode
	for clause := range strings.SplitSeq(text, ",") {
		parts := symbolicUmask.FindStringSubmatch(strings.TrimSpace(clause))
		if parts == nil {
			return 0, fmt.Errorf("%s is %s, which is neither an octal nor a symbolic umask", clusters.UmaskProperty, diag.Quote(text))
		}
		allowed |= bits(cmp.Or(parts[1], "a")) & bits(parts[2])
	}
	return Umask(fs.ModePerm &^ allowed), nil
}

var letterBits = map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}

func bits(letters string) (mode fs.FileMode) {
	for _, letter := range letters {
		mode |= letterBits[letter]
	}
	return mode
}
