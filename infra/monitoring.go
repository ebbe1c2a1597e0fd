package main

import (
	cw "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/aws-cdk-go/awscdk/v2/interfaces/interfacesawscloudwatch"

	"github.com/howdah/howdah/engine/doctor"
	"github.com/howdah/howdah/functions"
)

// period is that of every graph and alarm, in seconds.
const period = 300

// metric is one of those that the functions write.
func (st *stack) metric(name, statistic string) cw.IMetric {
	return cw.NewMetric(&cw.MetricProps{
		Namespace: new(functions.MetricNamespace), MetricName: &name, Statistic: &statistic, Period: seconds(period),
		DimensionsMap: &map[string]*string{functions.MetricDimension: &st.name},
	})
}

// perFunction is one of Lambda's own metrics, for each function.
func (st *stack) perFunction(name, statistic string) (metrics []cw.IMetric) {
	for _, function := range functionNames {
		metrics = append(metrics, st.functions[function].Metric(&name, &cw.MetricOptions{Statistic: &statistic, Label: new(function + " " + name), Period: seconds(period)}))
	}
	return metrics
}

func (st *stack) addMonitoring() {
	lag := st.metric(functions.MetricLag, "Maximum")
	errors := st.metric(functions.MetricErrors, "Sum")
	missed := st.metric(functions.MetricMissedSLAs, "Sum")
	dead := st.deadLetters.MetricApproximateNumberOfMessagesVisible(nil)

	topic := st.addTopic()
	var alarms []interfacesawscloudwatch.IAlarmRef
	alarm := func(id, description string, props cw.AlarmProps) {
		props.AlarmDescription = &description
		if props.ComparisonOperator == "" {
			props.ComparisonOperator, props.TreatMissingData = cw.ComparisonOperator_GREATER_THAN_THRESHOLD, cw.TreatMissingData_NOT_BREACHING
		}
		made := cw.NewAlarm(st.Stack, new(id+"Alarm"), &props)
		cfn(made).AddPropertyOverride(new("AlarmActions"), []any{topic.TopicArn()})
		alarms = append(alarms, made)
	}
	alarm("StalledSweep", "No sweep has succeeded for ten minutes, so nothing is scheduled. Run howdah doctor.", cw.AlarmProps{
		Metric: st.metric(functions.MetricLag, "SampleCount"), Threshold: new(1.0), EvaluationPeriods: new(2.0),
		ComparisonOperator: cw.ComparisonOperator_LESS_THAN_THRESHOLD, TreatMissingData: cw.TreatMissingData_BREACHING,
	})
	alarm("SchedulingLag", "Work is minutes overdue. Run howdah doctor, and look for throttled functions.",
		cw.AlarmProps{Metric: lag, Threshold: new(doctor.MaxLag.Seconds()), EvaluationPeriods: new(2.0)})
	alarm("DeadLetters", "A wake-up failed three times. Search the log for its key, then purge the dead-letter queue: the sweep keeps trying.",
		cw.AlarmProps{Metric: dead, Threshold: new(0.0), EvaluationPeriods: new(1.0)})
	alarm("Errors", "The functions have logged errors for ten minutes. Search the log for level ERROR.",
		cw.AlarmProps{Metric: errors, Threshold: new(0.0), EvaluationPeriods: new(2.0)})
	// Lambda's own count has the crashes and timeouts, which log nothing.
	for _, name := range functionNames {
		alarm(name+"Failures", "Invocations of the "+name+" function have failed for ten minutes. Read its log.",
			cw.AlarmProps{Metric: st.functions[name].MetricErrors(nil), Threshold: new(0.0), EvaluationPeriods: new(2.0)})
	}
	alarm("MissedSLAs", "A job has missed an SLA. Run howdah sla.", cw.AlarmProps{Metric: missed, Threshold: new(0.0), EvaluationPeriods: new(1.0)})

	graph := func(title string, metrics ...cw.IMetric) cw.IWidget {
		return cw.NewGraphWidget(&cw.GraphWidgetProps{Title: &title, Left: &metrics, Width: new(8.0)})
	}
	dashboard := cw.NewDashboard(st.Stack, new("Dashboard"), &cw.DashboardProps{DashboardName: new(st.name + "-" + *st.Region())})
	dashboard.AddWidgets(cw.NewAlarmStatusWidget(&cw.AlarmStatusWidgetProps{Alarms: &alarms, Width: new(24.0), Height: new(2.0)}))
	dashboard.AddWidgets(
		graph("Workflows", st.metric(functions.MetricSucceeded, "Sum"), st.metric(functions.MetricFailed, "Sum"), missed),
		graph("Scheduling lag, in seconds", lag),
		graph("Errors", append(st.perFunction("Errors", "Sum"), errors, dead)...))
	dashboard.AddWidgets(
		graph("API", st.api.MetricCount(nil), st.api.MetricClientError(nil), st.api.MetricServerError(nil)),
		graph("Functions", append(st.perFunction("ConcurrentExecutions", "Maximum"), st.perFunction("Throttles", "Sum")...)...),
		graph("Table", st.table.MetricConsumedReadCapacityUnits(nil), st.table.MetricConsumedWriteCapacityUnits(nil)))
}

func (st *stack) addTopic() awssns.Topic {
	topic := awssns.NewTopic(st.Stack, new("Alarms"), &awssns.TopicProps{EnforceSSL: new(true)})
	// A policy replaces the default one, by which alarms could publish.
	publish := when(allow("sns", "Publish", *topic.TopicArn()), "StringEquals", "aws:SourceAccount", st.Account())
	publish.AddServicePrincipal(new("cloudwatch.amazonaws.com"), nil)
	topic.AddToResourcePolicy(publish)
	if address := st.settings.AWS.AlarmEmail; address != "" {
		awssns.NewSubscription(st.Stack, new("AlarmEmail"), &awssns.SubscriptionProps{Topic: topic, Protocol: awssns.SubscriptionProtocol_EMAIL, Endpoint: &address})
	}
	st.output("AlarmTopic", *topic.TopicArn())
	return topic
}
