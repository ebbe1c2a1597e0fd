package launch

import "context"

// An actionType turns one element's XML into a command. docs/launcher.md says
// how to add one.
type actionType struct {
	// plan completes a Plan that already has the action's configuration, its
	// libraries, files and archives.
	plan func(ctx context.Context, p *Plan) error
	// sharelib is the one it gets, when asked for, if the action names none.
	sharelib string
	// tool says that the command is a script that starts a JVM.
	tool bool
	// submits says that the command only submits a map-reduce job, whose outcome
	// is the action's.
	submits bool
	// counts says that the action's counters are the sums of its map-reduce jobs'.
	counts bool
}

// types holds every action that runs in a launcher, by its element's name.
var types = map[string]actionType{
	"shell":      {plan: planShell},
	"map-reduce": {plan: planMapReduce, tool: true, submits: true},
	"java":       {plan: planJava},
	"spark":      {plan: planSpark, tool: true, sharelib: "spark"},
	"hive":       {plan: planHive, tool: true, sharelib: "hive"},
	"hive2":      {plan: planHive2, tool: true, sharelib: "hive2"},
	"pig":        {plan: planPig, tool: true, sharelib: "pig"},
	"sqoop":      {plan: planSqoop, tool: true, sharelib: "sqoop", counts: true},
	"distcp":     {plan: planDistCp, tool: true, sharelib: "distcp"},
	"git":        {plan: planGit},
}
