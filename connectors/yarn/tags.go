package yarn

import "strings"

// TagProperties are the properties from which YARN's clients take the tags of
// the applications that they submit.
var TagProperties = []string{"mapreduce.job.tags", "tez.application.tags", "spark.yarn.tags"}

// AddTagToEnv passes a tag to the one client that does not look for it in
// Hadoop's configuration. Any command may start that client.
func AddTagToEnv(env map[string]string, tag string) {
	env["SPARK_SUBMIT_OPTS"] = strings.TrimSpace(env["SPARK_SUBMIT_OPTS"] + " -Dspark.yarn.tags=" + tag)
}
