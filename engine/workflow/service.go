// Package workflow runs workflow jobs. A state machine decides which node comes
// next and calls Arrive; this package runs the node once, records the outcome,
// and answers. docs/architecture.md has the rules that make that reliable.
package workflow

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/workflowdef"
	"github.com/howdah/howdah/statemachines"
)

const (
	cachedGraphs = 256
	cachedPlans  = 4096
	// parallelNodes bounds the nodes of one job that one call works on at once.
	parallelNodes = 16
)

// Options is what workflows need beyond the platform.
type Options struct {
	Executions Executions
	// TaskFunction is the Lambda function that the machines' Tasks call.
	TaskFunction string
	// Executors, if set, may replace the executors that the action types have made.
	Executors func(byType map[string]action.Executor)
	// Secret signs callback URLs.
	Secret []byte
	// Alone promises that no other process uses the store. A lease that this one
	// does not hold is then void at once, and need not run out.
	Alone bool
	Watch job.Watch
}

// Service is the commands on workflows, and the reactions that drive them.
type Service struct {
	p *job.Platform
	o Options
	// executors has the executor of each action type, by its name.
	executors map[string]action.Executor

	graphs *lru.Cache[[sha256.Size]byte, *graph]
	plans  *lru.Cache[store.Key, *plan]
	// leases maps the holder of each lease in this process to what cancels its work.
	leases sync.Map
	// countingFamily is a lock. It is held across calls to the store, so a fake clock must see who waits for it.
	countingFamily chan struct{}
}

// New returns the workflow service.
func New(p *job.Platform, o Options) *Service {
	s := &Service{p: p, o: o, countingFamily: make(chan struct{}, 1)}
	s.executors = p.ActionTypes.Executors(&action.Host{Settings: p.Settings, SubWorkflows: subWorkflows{s}})
	if o.Executors != nil {
		o.Executors(s.executors)
	}
	s.graphs, _ = lru.New[[sha256.Size]byte, *graph](cachedGraphs) // Only a size below 1 fails.
	s.plans, _ = lru.New[store.Key, *plan](cachedPlans)
	return s
}

// Wake does the work that is due for a workflow or a node. It is safe at any time.
func (s *Service) Wake(ctx context.Context, key store.Key) error {
	if key.Type() == NodeRecord {
		return store.IgnoreNotFound(s.wakeNode(ctx, key))
	}
	return store.IgnoreNotFound(s.wakeJob(ctx, key.Partition))
}

// Job reads a job's own record.
func (s *Service) Job(ctx context.Context, id string) (*Job, error) {
	return job.Load[Job](ctx, s.p, job.Workflow, id)
}

// Jobs reads the records that a listing found, leaving out any that have gone since.
func (s *Service) Jobs(ctx context.Context, keys []store.Key) ([]*Job, error) {
	return store.LoadAll[Job](ctx, s.p.Records, keys...)
}

func (s *Service) loadJob(ctx context.Context, id string) (*Job, error) {
	return store.Load[Job](ctx, s.p.Records, job.Workflow.Key(id))
}

// graph is a parsed definition, shared by all its runs.
type graph struct {
	app     *workflowdef.App
	forks   bool
	machine func() *statemachines.Machine
	// checkForks is the result of the checks that a job may turn off.
	checkForks func() error
}

// plan is a run with its definition parsed.
type plan struct {
	*Run
	*graph
}

func (s *Service) graph(file string, definition []byte) (*graph, error) {
	key := sha256.Sum256(append([]byte(file+"\x00"), definition...))
	if g, ok := s.graphs.Get(key); ok {
		return g, nil
	}
	app, problems := s.p.ActionTypes.Language.Parse(file, definition)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	g := &graph{
		app:        app,
		forks:      slices.ContainsFunc(app.Nodes, func(n *workflowdef.Node) bool { return n.Kind == workflowdef.Fork }),
		machine:    sync.OnceValue(func() *statemachines.Machine { return statemachines.Compile(app, s.o.TaskFunction) }),
		checkForks: sync.OnceValue(func() error { return app.CheckForks().Err() }),
	}
	s.graphs.Add(key, g)
	return g, nil
}

func (s *Service) plan(ctx context.Context, id string, number int) (*plan, error) {
	if p, ok := s.plans.Get(runKey(id, number)); ok {
		return p, nil
	}
	run, err := s.run(ctx, id, number)
	if err != nil {
		return nil, err
	}
	g, err := s.graph(run.File, []byte(run.Definition))
	if err != nil {
		return nil, fmt.Errorf("read the stored definition of %s: %s", id, err.Error())
	}
	run.Definition = g.app.Text // One copy serves all cached runs.
	p := &plan{run, g}
	s.plans.Add(run.Key(), p)
	return p, nil
}

func (s *Service) run(ctx context.Context, id string, number int) (*Run, error) {
	if p, ok := s.plans.Peek(runKey(id, number)); ok {
		return p.Run, nil
	}
	return store.Load[Run](ctx, s.p.Records, runKey(id, number))
}
