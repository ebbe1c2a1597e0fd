// Package builtin registers Howdah's action types. docs/action-types.md says how to add one.
package builtin

import (
	"github.com/howdah/howdah/engine/action"
	"github.com/howdah/howdah/engine/action/email"
	"github.com/howdah/howdah/engine/action/fsaction"
	"github.com/howdah/howdah/engine/action/httpaction"
	"github.com/howdah/howdah/engine/action/launch"
	"github.com/howdah/howdah/engine/action/ssh"
	"github.com/howdah/howdah/engine/action/subworkflow"
)

// Types is every action type that Howdah has.
var Types = action.NewTypes(
	email.Type,
	fsaction.Type,
	httpaction.Type,
	launch.DistCp,
	launch.Git,
	launch.Hive,
	launch.Hive2,
	launch.Java,
	launch.MapReduce,
	launch.Pig,
	launch.Shell,
	launch.Spark,
	launch.Sqoop,
	ssh.Type,
	subworkflow.Type,
)
