package filesystem

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/howdah/howdah/hpdl/paths"
)

// sandbox is a fresh folder on some filesystem.
type sandbox struct {
	*testing.T
	files Files
	root  string
}

func (s sandbox) uri(name string) string { return paths.Join(s.root, name) }

func (s sandbox) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) is(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Errorf("got error %v, want %v", err, want)
	}
}

func (s sandbox) refused(err error) {
	s.Helper()
	if _, ok := errors.AsType[*Refusal](err); !ok {
		s.Errorf("got error %v, want a refusal", err)
	}
}

// write makes files that hold their own names, and folders for names that end in a slash.
func (s sandbox) write(names ...string) {
	s.Helper()
	for _, name := range names {
		if strings.HasSuffix(name, "/") {
			s.ok(s.files.Mkdir(s.Context(), s.uri(name), 0o755))
		} else {
			s.ok(s.files.Create(s.Context(), s.uri(name), strings.NewReader(name), 0o644))
		}
	}
}

func (s sandbox) read(name string) string {
	s.Helper()
	data, err := ReadFile(s.Context(), s.files, s.uri(name), 64<<20)
	s.ok(err)
	return string(data)
}

func (s sandbox) stat(name string) error {
	_, err := s.files.Stat(s.Context(), s.uri(name))
	return err
}

func (s sandbox) names(infos []Info, err error) (names []string) {
	s.Helper()
	s.ok(err)
	for _, info := range infos {
		name := strings.TrimPrefix(info.URI, s.root+"/")
		if info.Dir {
			name += "/"
		}
		names = append(names, name)
	}
	return names
}

func (s sandbox) has(folder string, want ...string) {
	s.Helper()
	if got := s.names(s.files.List(s.Context(), s.uri(folder))); !slices.Equal(got, want) {
		s.Errorf("%q holds %q, want %q", folder, got, want)
	}
}

// race reports how many of several callers succeed. The others must get fs.ErrExist.
func (s sandbox) race(call func(i int) error) int32 {
	var wg sync.WaitGroup
	var wins atomic.Int32
	for i := range 6 {
		wg.Go(func() {
			if err := call(i); err == nil {
				wins.Add(1)
			} else {
				s.is(err, fs.ErrExist)
			}
		})
	}
	wg.Wait()
	return wins.Load()
}

var contract = map[string]func(s sandbox){
	"a file is read back, with its parents made": func(s sandbox) {
		const name = "a/b c/é+%20=#?.txt"
		s.write(name)
		info, err := s.files.Stat(s.Context(), s.root+"//a/./x/../b c/é+%20=#?.txt")
		s.ok(err)
		if info.URI != s.uri(name) || info.Dir || info.Size != int64(len(name)) || info.Modified.IsZero() || s.read(name) != name {
			s.Errorf("got %+v", info)
		}
		s.ok(s.files.Rename(s.Context(), s.uri(name), s.uri("a/n+ %41")))
		s.has("a", "a/b c/", "a/n+ %41")
	},
	"a reader seeks": func(s sandbox) {
		s.write("0123456789")
		file, err := s.files.Open(s.Context(), s.uri("0123456789"))
		s.ok(err)
		defer file.Close()
		s.ok(iotest.TestReader(struct{ io.ReadSeeker }{file}, []byte("0123456789")))
	},
	"a large file is whole, and ReadFile is bounded": func(s sandbox) {
		large := bytes.Repeat([]byte("0123456789"), 900_000)
		s.ok(s.files.Create(s.Context(), s.uri("large"), bytes.NewReader(large), 0o644))
		if s.read("large") != string(large) {
			s.Error("the content differs")
		}
		_, err := ReadFile(s.Context(), s.files, s.uri("large"), 100)
		s.is(err, ErrTooLarge)
	},
	"absent paths": func(s sandbox) {
		s.write("file")
		for _, name := range []string{"no", "no/such", "fil", "file/below", "file/far/below"} {
			s.is(s.stat(name), fs.ErrNotExist)
			_, err := s.files.Open(s.Context(), s.uri(name))
			s.is(err, fs.ErrNotExist)
			_, err = s.files.List(s.Context(), s.uri(name))
			s.is(err, fs.ErrNotExist)
			s.is(s.files.Rename(s.Context(), s.uri(name), s.uri("other")), fs.ErrNotExist)
			s.ok(s.files.Delete(s.Context(), s.uri(name)))
		}
		s.has("", "file")
	},
	"of several creators one wins": func(s sandbox) {
		winner := make(chan string, 6)
		wins := s.race(func(i int) error {
			err := s.files.Create(s.Context(), s.uri("new/claim"), strings.NewReader(fmt.Sprint(i)), 0o644)
			if err == nil {
				winner <- fmt.Sprint(i)
			}
			return err
		})
		if wins != 1 || s.read("new/claim") != <-winner {
			s.Errorf("%d won", wins)
		}
		s.is(s.files.Create(s.Context(), s.uri("new"), strings.NewReader(""), 0o644), fs.ErrExist)
	},
	"a failed create leaves nothing": func(s sandbox) {
		broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(iotest.ErrTimeout))
		s.is(s.files.Create(s.Context(), s.uri("f"), broken, 0o644), iotest.ErrTimeout)
		s.has("")
	},
	"folders": func(s sandbox) {
		s.write("d/e/", "d/e/", "d/f", "d/e2", "d.x")
		s.has("", "d/", "d.x")
		s.has("d", "d/e/", "d/e2", "d/f")
		s.has("d/e")
		s.has("d/f", "d/f")
		s.is(s.files.Mkdir(s.Context(), s.uri("d/f"), 0o755), fs.ErrExist)
		_, err := s.files.Open(s.Context(), s.uri("d"))
		s.refused(err)
	},
	"delete takes a tree, and leaves its parent and its neighbours": func(s sandbox) {
		s.write("p/d/e/f", "p/d2", "q/only")
		s.ok(s.files.Delete(s.Context(), s.uri("p/d")))
		s.ok(s.files.Delete(s.Context(), s.uri("q/only")))
		s.has("p", "p/d2")
		s.has("q")
	},
	"rename never overwrites": func(s sandbox) {
		s.write("f", "g", "d/x", "d/sub/", "d/_SUCCESS", "d2", "empty/")
		for _, pair := range [][2]string{{"f", "g"}, {"f", "empty"}, {"d", "empty"}, {"d", "g"}, {"f", "f"}} {
			s.is(s.files.Rename(s.Context(), s.uri(pair[0]), s.uri(pair[1])), fs.ErrExist)
		}
		s.refused(s.files.Rename(s.Context(), s.uri("d"), s.uri("d/sub/d")))
		s.ok(s.files.Rename(s.Context(), s.uri("d"), s.uri("e")))
		s.has("", "d2", "e/", "empty/", "f", "g")
		s.has("e", "e/_SUCCESS", "e/sub/", "e/x")
	},
	"overwrite replaces a file or an empty folder": func(s sandbox) {
		s.write("f", "g", "d/x", "empty/")
		s.ok(s.files.Overwrite(s.Context(), s.uri("f"), s.uri("g")))
		s.ok(s.files.Overwrite(s.Context(), s.uri("d"), s.uri("empty")))
		s.has("", "empty/", "g")
		if s.read("g") != "f" || s.read("empty/x") != "d/x" {
			s.Error("the old content stayed")
		}
	},
	"touch never truncates": func(s sandbox) {
		s.write("full", "d/")
		s.ok(s.files.Touch(s.Context(), s.uri("flag"), 0o644))
		s.ok(s.files.Touch(s.Context(), s.uri("flag"), 0o644))
		s.is(s.files.Touch(s.Context(), s.uri("full"), 0o644), fs.ErrExist)
		s.is(s.files.Touch(s.Context(), s.uri("d"), 0o644), fs.ErrExist)
		if s.read("flag") != "" || s.read("full") != "full" {
			s.Error("wrong content")
		}
	},
	"globs": func(s sandbox) {
		s.write("a1.log", "a2.log", "b1.log", ".hidden", "x*y", "xzy", "p/tmp/f", "q/tmp", "q/k,l")
		for pattern, want := range map[string]string{
			"*.log": "a1.log a2.log b1.log", "a?.log": "a1.log a2.log", "[a-b]1.*": "a1.log b1.log",
			"[^a-p]*": ".hidden q/ x*y xzy", "[!.a-w]*": "x*y xzy", "{a2,b{1,2}}.log": "a2.log b1.log", `x\*y`: "x*y", "a1?log": "a1.log",
			"*/tmp": "p/tmp/ q/tmp", "*/tmp/*": "p/tmp/f", "*/tmp/f": "p/tmp/f", "{p/tmp/f,q/t*,q/tmp}": "p/tmp/f q/tmp",
			"q/k,?": "q/k,l", "p": "p/", "a.*": "", "no/*": "", "no": "", "xzy/*": "",
		} {
			if got := strings.Join(s.names(s.files.Glob(s.Context(), s.root+"/"+pattern)), " "); got != want {
				s.Errorf("%s matches %q, want %q", pattern, got, want)
			}
		}
		for _, pattern := range []string{"[a", "{a,b", `a\`, "[z-a]"} {
			_, err := s.files.Glob(s.Context(), s.root+"/"+pattern)
			s.refused(err)
		}
	},
}

// posixContract is for the filesystems that have real folders and modes.
var posixContract = map[string]func(s sandbox){
	"modes are exact": func(s sandbox) {
		s.ok(s.files.Create(s.Context(), s.uri("private/f"), strings.NewReader(""), 0o600))
		s.ok(s.files.Mkdir(s.Context(), s.uri("open"), 0o777))
		s.write("sticky/")
		s.ok(s.files.Chmod(s.Context(), s.uri("sticky"), 0o770|fs.ModeSticky))
		for name, want := range map[string]fs.FileMode{"private": 0o700, "private/f": 0o600, "open": 0o777, "sticky": 0o770 | fs.ModeSticky} {
			if info, err := s.files.Stat(s.Context(), s.uri(name)); err != nil || info.Mode != want || info.Owner == "" {
				s.Errorf("%s: got %+v, %v", name, info, err)
			}
		}
	},
	"nothing is made below a file": func(s sandbox) {
		s.write("f", "g")
		s.is(s.files.Mkdir(s.Context(), s.uri("f/d/e"), 0o755), errParentIsFile)
		s.refused(s.files.Create(s.Context(), s.uri("f/x"), strings.NewReader(""), 0o644))
		s.refused(s.files.Rename(s.Context(), s.uri("g"), s.uri("f/g")))
		s.is(s.files.Rename(s.Context(), s.uri("g"), s.uri("no/g")), fs.ErrNotExist)
	},
	"of several renames onto one name one wins": func(s sandbox) {
		for round := range 5 {
			name := func(i int) string { return fmt.Sprintf("%d/%d", round, i) }
			for i := range 6 {
				s.ok(s.files.Create(s.Context(), s.uri(name(i)), strings.NewReader(""), 0o644))
			}
			if wins := s.race(func(i int) error { return s.files.Rename(s.Context(), s.uri(name(i)), s.uri(name(9))) }); wins != 1 {
				s.Errorf("%d won", wins)
			}
		}
	},
}

func runContract(t *testing.T, fresh func(*testing.T) sandbox, suites ...map[string]func(sandbox)) {
	for _, suite := range suites {
		for name, check := range suite {
			t.Run(name, func(t *testing.T) { check(fresh(t)) })
		}
	}
}
