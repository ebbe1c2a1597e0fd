package coordinatordef

import (
	"slices"
	"strings"
	"time"
)

// Progress is what is known of an action's inputs. As in Oozie, an instance
// that was found is not looked for again. It can be stored as JSON.
type Progress struct {
	Ready bool `json:"ready,omitempty"`
	// Found has a bit for each of an input's URIs.
	Found map[string][]byte `json:"found,omitempty"`
	// Searched holds what each input's latest and future gave.
	Searched map[string][]string `json:"searched,omitempty"`
}

func (p *Progress) has(input string, i int) bool {
	bits := p.Found[input]
	return i/8 < len(bits) && bits[i/8]&(1<<(i%8)) != 0
}

func (p *Progress) add(input string, i int) {
	if p.Found == nil {
		p.Found = map[string][]byte{}
	}
	bits := p.Found[input]
	bits = append(bits, make([]byte, max(i/8+1-len(bits), 0))...)
	bits[i/8] |= 1 << (i % 8)
	p.Found[input] = bits
}

// Exists reports whether a file, a folder or a partition exists. If it cannot
// find out, it gives an error, which ends the check.
type Exists func(uri string) (bool, error)

// Absent is something that a check looked for in vain.
type Absent struct {
	URI string
	// Folder is set if there is no done flag, so that the URI may be a folder.
	Folder bool
}

// Outcome is what would make another check worth while: one of Absent
// appearing, or the action having waited for Wait, if that is not zero.
type Outcome struct {
	Absent []Absent
	Wait   time.Duration
}

// Check looks for the inputs of an action that has waited for some time, and
// notes in progress what it found, even if it ends in an error.
func (a *Action) Check(progress *Progress, waited time.Duration, exists Exists) (Outcome, error) {
	if progress.Ready {
		return Outcome{}, nil
	}
	progress.Searched = nil
	c := &checker{action: a, progress: progress, waited: waited, exists: exists}
	var ready bool
	if a.app.Logic != nil {
		ready = c.condition(a.app.Logic).verdict == met
	} else {
		ready = c.all()
	}
	progress.Ready = ready && c.err == nil
	if !progress.Ready {
		progress.Searched = nil
		return c.outcome, c.err
	}
	if a.app.Logic == nil {
		progress.Found = nil
	}
	return Outcome{}, nil
}

// checker is one look at an action's inputs. After an error it finds nothing more.
type checker struct {
	action   *Action
	progress *Progress
	waited   time.Duration
	// exists is nil when only what progress holds counts.
	exists  Exists
	outcome Outcome
	err     error
}

func (c *checker) probe(d *Dataset, uri string) (found bool) {
	if c.err != nil || c.exists == nil {
		return false
	}
	flag := d.flag(uri)
	found, c.err = c.exists(flag)
	if !found || c.err != nil {
		c.outcome.Absent = append(c.outcome.Absent, Absent{flag, flag == uri})
		return false
	}
	return true
}

func (c *checker) has(input *Data, i int) bool {
	if !c.progress.has(input.Name, i) && c.probe(&input.Dataset, input.URIs[i]) {
		c.progress.add(input.Name, i)
	}
	return c.progress.has(input.Name, i)
}

// all stops at the first missing file and at the first missing partition. It
// searches last, so that latest is as late as it can be.
func (c *checker) all() bool {
	blocked := map[bool]bool{}
	for _, input := range c.action.Inputs {
		for i, uri := range input.URIs {
			if kind := IsPartition(uri); !blocked[kind] && !c.has(&input, i) {
				blocked[kind] = true
			}
		}
	}
	return len(blocked) == 0 && !slices.ContainsFunc(c.action.Inputs, func(input Data) bool {
		uris, complete := c.searchAll(&input)
		c.keep(&input, uris)
		return !complete
	})
}

func (c *checker) searchAll(input *Data) (uris []string, complete bool) {
	if c.exists == nil {
		uris, complete = c.progress.Searched[input.Name]
		return slices.Clone(uris), complete || len(input.Searches) == 0
	}
	complete = true
	for _, s := range input.Searches {
		found := c.search(&input.Dataset, s)
		uris, complete = append(uris, found...), complete && len(found) == s.count
	}
	return uris, complete
}

func (c *checker) keep(input *Data, searched []string) {
	if len(input.Searches) > 0 && c.exists != nil {
		if c.progress.Searched == nil {
			c.progress.Searched = map[string][]string{}
		}
		c.progress.Searched[input.Name] = slices.Clone(searched)
	}
}

// Lack is what one input has not been found to have.
type Lack struct {
	Input string
	// URIs include their done flags.
	URIs []string
	// Searches are calls of latest and future, in instances like Template.
	Searches []string
	Template string
}

// Missing lists what an action that is not ready still lacks, in the order in which it looks.
func (a *Action) Missing(progress *Progress) (lacks Lacks) {
	if progress.Ready {
		return nil
	}
	for _, input := range a.Inputs {
		lack := Lack{Input: input.Name, Template: input.Dataset.Template.Text}
		for i, uri := range input.URIs {
			if !progress.has(input.Name, i) {
				lack.URIs = append(lack.URIs, input.Dataset.flag(uri))
			}
		}
		for _, s := range input.Searches {
			lack.Searches = append(lack.Searches, s.Text)
		}
		if len(lack.URIs)+len(lack.Searches) > 0 {
			lacks = append(lacks, lack)
		}
	}
	return lacks
}

// Lacks is what all of an action's inputs lack.
type Lacks []Lack

// Fields returns Oozie's missingDependencies and pushMissingDependencies.
func (ls Lacks) Fields() (files, partitions string) {
	uris := map[bool][]string{}
	var searches strings.Builder
	for _, lack := range ls {
		for _, uri := range lack.URIs {
			uris[IsPartition(uri)] = append(uris[IsPartition(uri)], uri)
		}
		if len(lack.Searches) > 0 {
			searches.WriteString("!!" + strings.Join(lack.Searches, separator))
		}
	}
	return strings.Join(uris[false], separator) + searches.String(), strings.Join(uris[true], separator)
}

// BlockedOn is the first thing that is missing, or "".
func (ls Lacks) BlockedOn() string {
	if i := slices.IndexFunc(ls, func(lack Lack) bool { return len(lack.URIs) > 0 }); i >= 0 {
		return ls[i].URIs[0]
	} else if len(ls) > 0 {
		return ls[0].Items()[0]
	}
	return ""
}

// Items lists the URIs, and each search with its template, as Oozie shows them.
func (l Lack) Items() []string {
	items := slices.Clone(l.URIs)
	for _, search := range l.Searches {
		items = append(items, search+" -> "+l.Template)
	}
	return items
}
