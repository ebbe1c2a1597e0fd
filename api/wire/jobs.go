package wire

// Owner is who a job belongs to. Group and ACL are two names for the same.
type Owner struct {
	User  string `json:"user"`
	Group Text   `json:"group"`
	ACL   Text   `json:"acl"`
}

// Workflow is a workflow job.
type Workflow struct {
	ID      string `json:"id"`
	Name    string `json:"appName"`
	AppPath Text   `json:"appPath"`
	Status  string `json:"status"`
	Run     int    `json:"run"`
	Owner
	Parent     Text             `json:"parentId"`
	ExternalID Text             `json:"externalId"`
	Created    Time             `json:"createdTime"`
	Started    Time             `json:"startTime"`
	Modified   Time             `json:"lastModTime"`
	Ended      Time             `json:"endTime"`
	ConsoleURL Text             `json:"consoleUrl" secret:"-"`
	Conf       Text             `json:"conf"`
	Summary    string           `json:"toString" secret:"-"`
	Actions    []WorkflowAction `json:"actions"`
	// ExecutionURL is Howdah's own: the run's page in the Step Functions console.
	ExecutionURL string `json:"executionUrl,omitempty"`
}

// WorkflowAction is a node that a workflow has reached.
type WorkflowAction struct {
	ID                string  `json:"id"`
	Name              string  `json:"name" secret:"-"`
	Type              string  `json:"type"`
	Status            string  `json:"status"`
	Transition        Text    `json:"transition"`
	Started           Time    `json:"startTime"`
	Ended             Time    `json:"endTime"`
	ErrorCode         Text    `json:"errorCode"`
	ErrorMessage      Text    `json:"errorMessage"`
	ExternalID        Text    `json:"externalId"`
	ExternalStatus    Text    `json:"externalStatus"`
	ChildIDs          Text    `json:"externalChildIDs"`
	TrackerURI        Text    `json:"trackerUri"`
	ConsoleURL        Text    `json:"consoleUrl"`
	Retries           int     `json:"retries"`
	UserRetryCount    int     `json:"userRetryCount"`
	UserRetryMax      int     `json:"userRetryMax"`
	UserRetryInterval int     `json:"userRetryInterval"`
	Cred              Text    `json:"cred"`
	Conf              *string `json:"conf"`
	Data              Text    `json:"data"`
	Stats             Text    `json:"stats"`
	Summary           string  `json:"toString" secret:"-"`
}

// Retry is one attempt of an action. All its members are strings.
type Retry struct {
	Attempt    string `json:"attempt"`
	Started    Text   `json:"startTime"`
	Ended      Text   `json:"endTime"`
	ConsoleURL Text   `json:"consoleUrl,omitempty"`
	ChildIDs   Text   `json:"externalChildIDs,omitempty"`
}

// Retries answers show=retries.
type Retries struct {
	Retries []Retry `json:"retries"`
}

// Coordinator is a coordinator job.
type Coordinator struct {
	ID      string `json:"coordJobId"`
	Name    string `json:"coordJobName"`
	AppPath Text   `json:"coordJobPath"`
	Status  string `json:"status"`
	Owner
	Bundle           Text   `json:"bundleId"`
	ExternalID       Text   `json:"coordExternalId"`
	Frequency        string `json:"frequency"`
	TimeUnit         string `json:"timeUnit" secret:"-"`
	TimeZone         string `json:"timeZone"`
	Concurrency      int    `json:"concurrency"`
	Throttle         int    `json:"mat_throttling"`
	Execution        string `json:"executionPolicy" secret:"-"`
	Timeout          int    `json:"timeOut"`
	Created          Time   `json:"createdTime"`
	Start            Time   `json:"startTime"`
	End              Time   `json:"endTime"`
	Pause            Time   `json:"pauseTime"`
	LastAction       Time   `json:"lastAction"`
	NextMaterialized Time   `json:"nextMaterializedTime"`
	ConsoleURL       Text   `json:"consoleUrl"`
	Conf             Text   `json:"conf"`
	Summary          string `json:"toString" secret:"-"`
	// Total counts the actions that match the request's filter.
	Total   int                 `json:"total"`
	Actions []CoordinatorAction `json:"actions"`
}

// CoordinatorAction is a coordinator's run for one nominal time.
type CoordinatorAction struct {
	ID             string `json:"id"`
	Coordinator    string `json:"coordJobId"`
	Number         int    `json:"actionNumber"`
	Type           Text   `json:"type"`
	Status         string `json:"status"`
	Nominal        Time   `json:"nominalTime"`
	Created        Time   `json:"createdTime"`
	Modified       Time   `json:"lastModifiedTime"`
	ExternalID     Text   `json:"externalId"`
	ExternalStatus Text   `json:"externalStatus"`
	ErrorCode      Text   `json:"errorCode"`
	ErrorMessage   Text   `json:"errorMessage"`
	// Missing and PushMissing list the awaited paths and partitions, with # between.
	Missing     string `json:"missingDependencies"`
	PushMissing string `json:"pushMissingDependencies"`
	TrackerURI  Text   `json:"trackerUri"`
	ConsoleURL  Text   `json:"consoleUrl"`
	CreatedConf Text   `json:"createdConf"`
	RunConf     Text   `json:"runConf"`
	Summary     string `json:"toString" secret:"-"`
}

// Actions lists the actions that a command changed.
type Actions struct {
	Actions []CoordinatorAction `json:"actions"`
}

// MissingList answers show=missing-dependencies.
type MissingList struct {
	Actions []MissingInputs `json:"missingDependencies"`
}

// MissingInputs is what one action waits for.
type MissingInputs struct {
	Number    int              `json:"id"`
	BlockedOn Text             `json:"blockedOn"`
	Datasets  []MissingDataset `json:"dataSets"`
}

// MissingDataset is the awaited instances of one input.
type MissingDataset struct {
	Name    string   `json:"dataSet"`
	Missing []string `json:"missingDependencies"`
}

// NodeRuns answers show=wf-actions.
type NodeRuns struct {
	Coordinator string    `json:"coordJobId"`
	Runs        []NodeRun `json:"actions"`
}

// NodeRun is a node in one action's workflow, or the reason that there is none.
type NodeRun struct {
	Number int             `json:"actionNumber"`
	Action *WorkflowAction `json:"action"`
	Reason Text            `json:"nullReason"`
}

// Bundle is a bundle job.
type Bundle struct {
	ID      string `json:"bundleJobId"`
	Name    string `json:"bundleJobName"`
	AppPath Text   `json:"bundleJobPath"`
	Status  string `json:"status"`
	Owner
	ExternalID   Text          `json:"bundleExternalId"`
	TimeUnit     string        `json:"timeUnit" secret:"-"`
	Timeout      int           `json:"timeOut"`
	Created      Time          `json:"createdTime"`
	Kickoff      Time          `json:"kickoffTime"`
	Start        Time          `json:"startTime"`
	End          Time          `json:"endTime"`
	Pause        Time          `json:"pauseTime"`
	ConsoleURL   Text          `json:"consoleUrl"`
	Conf         Text          `json:"conf"`
	Summary      string        `json:"toString" secret:"-"`
	Coordinators []Coordinator `json:"bundleCoordJobs"`
}

// Page says where a list stands among the matches. Offset counts from 1.
type Page struct {
	Total  int `json:"total"`
	Offset int `json:"offset"`
	Len    int `json:"len"`
}

// Jobs is a page of jobs of one kind; the other lists are nil.
type Jobs struct {
	Page
	Workflows    []Workflow    `json:"workflows,omitzero"`
	Coordinators []Coordinator `json:"coordinatorjobs,omitzero"`
	Bundles      []Bundle      `json:"bundlejobs,omitzero"`
	// IDs are the jobs that a bulk command changed.
	IDs []string `json:"ids,omitzero"`
}

// BulkList is a page of bundles' actions.
type BulkList struct {
	Page
	Rows []BulkRow `json:"bulkresponses"`
}

// BulkRow is an action with the jobs above it.
type BulkRow struct {
	Bundle      Bundle            `json:"bulkbundle"`
	Coordinator Coordinator       `json:"bulkcoord"`
	Action      CoordinatorAction `json:"bulkaction"`
}

// Submitted holds a new job's id, or the report of a dry run.
type Submitted struct {
	ID string `json:"id"`
}

// Status answers show=status.
type Status struct {
	Status string `json:"status"`
}

// Updated answers action=update.
type Updated struct {
	Update struct {
		Diff string `json:"diff"`
	} `json:"update"`
}

// Validated answers a validation that found no error.
type Validated struct {
	Message string `json:"validate"`
}

// SLAList answers /v2/sla.
type SLAList struct {
	SLAs []SLA `json:"slaSummaryList"`
}

// SLA is how one SLA stands. Durations are in milliseconds and delays in minutes.
type SLA struct {
	ID               string  `json:"id"`
	Parent           Text    `json:"parentId,omitempty"`
	AppName          string  `json:"appName"`
	AppType          string  `json:"appType"`
	User             string  `json:"user"`
	Nominal          SLATime `json:"nominalTime"`
	ExpectedStart    SLATime `json:"expectedStart"`
	ActualStart      SLATime `json:"actualStart"`
	ExpectedEnd      SLATime `json:"expectedEnd"`
	ActualEnd        SLATime `json:"actualEnd"`
	ExpectedDuration int64   `json:"expectedDuration"`
	ActualDuration   int64   `json:"actualDuration"`
	StartDelay       *int64  `json:"startDelay,omitempty"`
	EndDelay         *int64  `json:"endDelay,omitempty"`
	DurationDelay    *int64  `json:"durationDelay,omitempty"`
	JobStatus        Text    `json:"jobStatus"`
	SLAStatus        string  `json:"slaStatus"`
	EventStatus      string  `json:"eventStatus"`
	AlertStatus      string  `json:"slaAlertStatus"`
	Modified         SLATime `json:"lastModified"`
}
