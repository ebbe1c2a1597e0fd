//go:build integration

package main

import (
	"maps"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/testbed/cloud"
)

const apps = "s3://example-apps"

// workflow wraps nodes, which begin at the one named first.
func workflow(name, nodes string) string {
	return `<workflow-app xmlns="uri:oozie:workflow:1.0" name="` + name + `"><start to="first"/>` + nodes +
		`<kill name="fail"><message>${wf:errorMessage(wf:lastErrorNode())}</message></kill><end name="end"/></workflow-app>`
}

// with returns conf and more properties, given as names and values in turn.
func with(conf props.Map, more ...string) props.Map {
	conf = maps.Clone(conf)
	for i := 0; i < len(more); i += 2 {
		conf[more[i]] = more[i+1]
	}
	return conf
}

// putApplications returns the properties that they need. They live wholly on S3.
func putApplications(u cloud.Client) props.Map {
	u.Put(apps+"/child/workflow.xml", workflow("child", `<action name="first"><fs><mkdir path="${data}/${wf:id()}"/></fs><ok to="end"/><error to="fail"/></action>`))
	u.Put(apps+"/parent/workflow.xml", workflow("parent", `
		<fork name="first"><path start="left"/><path start="right"/></fork>
		<action name="left"><fs><touchz path="${data}/left/x"/></fs><ok to="meet"/><error to="fail"/></action>
		<action name="right"><sub-workflow><app-path>`+apps+`/child</app-path><propagate-configuration/></sub-workflow><ok to="meet"/><error to="fail"/></action>
		<join name="meet" to="made"/>
		<decision name="made"><switch><case to="miss">${fs:exists(concat(data, '/left/x'))}</case><default to="fail"/></switch></decision>
		<action name="miss"><fs><move source="${data}/absent" target="${data}/x"/></fs><ok to="fail"/><error to="mend"/></action>
		<action name="mend"><fs><move source="${data}/left" target="${data}/mended"/></fs><ok to="end"/><error to="fail"/></action>`))
	u.Put(apps+"/daily/coordinator.xml", `<coordinator-app xmlns="uri:oozie:coordinator:0.4" name="daily"
		  frequency="${coord:days(1)}" start="2024-01-01T00:00Z" end="2024-01-03T00:00Z" timezone="UTC">
		<controls><timeout>-1</timeout></controls>
		<datasets><dataset name="in" frequency="${coord:days(1)}" initial-instance="2024-01-01T00:00Z" timezone="UTC">
		  <uri-template>${data}/in/${DAY}</uri-template></dataset></datasets>
		<input-events><data-in name="in" dataset="in"><instance>${coord:current(0)}</instance></data-in></input-events>
		<action><workflow><app-path>`+apps+`/child</app-path></workflow></action></coordinator-app>`)
	u.Put("s3://example-data/sales/in/01/_SUCCESS", "")
	return props.Map{"data": "s3://example-data/sales"}
}

// runPipelines runs a workflow, and a coordinator whose second input comes late.
func runPipelines(u cloud.Client, conf props.Map) {
	parent := u.Run(with(conf, "oozie.wf.application.path", apps+"/parent"))
	daily := u.Run(with(conf, "oozie.coord.application.path", apps+"/daily"))
	u.Await(parent, "SUCCEEDED")
	_, err := s3.NewFromConfig(u.AWS).HeadObject(u.Context(), &s3.HeadObjectInput{Bucket: new("example-data"), Key: new("sales/mended/x")})
	u.Must(err)
	u.Await(daily+"@1", "SUCCEEDED")
	u.Await(daily+"@2", "WAITING")
	u.Put("s3://example-data/sales/in/02/_SUCCESS", "")
	u.Await(daily, "SUCCEEDED")
}
