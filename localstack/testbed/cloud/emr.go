package cloud

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/emr"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// EMRCluster is a cluster as EMR describes it.
type EMRCluster struct {
	ID, Name string
	// State is WAITING if it is empty.
	State string
	// Primaries are the host names of the running primary nodes.
	Primaries       []string
	Fleet, Kerberos bool
}

// EMR answers the calls by which Howdah finds a cluster. moto's EMR makes up its
// nodes' addresses, so it cannot lead to a real Hadoop.
type EMR struct {
	mu       sync.Mutex
	clusters []EMRCluster
}

// Set replaces the account's clusters. The first is the oldest.
func (e *EMR) Set(clusters ...EMRCluster) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.clusters = clusters
}

type object = map[string]any

func (e *EMR) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var in struct {
		ClusterID, InstanceFleetType                      string
		ClusterStates, InstanceGroupTypes, InstanceStates []string
	}
	_ = json.NewDecoder(r.Body).Decode(&in) // An empty request names no cluster.
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	i := slices.IndexFunc(e.clusters, func(c EMRCluster) bool { return c.ID == in.ClusterID })
	var items []object
	var out object
	switch {
	case operation == "ListClusters":
		for age, c := range slices.Backward(e.clusters) {
			if slices.Contains(in.ClusterStates, c.state()) {
				items = append(items, c.describe(age))
			}
		}
		out = object{"Clusters": items}
	case i >= 0 && operation == "DescribeCluster":
		out = object{"Cluster": e.clusters[i].describe(i)}
	case i >= 0 && operation == "ListInstances" && e.clusters[i].Fleet == (in.InstanceFleetType != ""):
		hosts := e.clusters[i].Primaries
		if !slices.Equal(in.InstanceStates, []string{"RUNNING"}) || in.InstanceFleetType+strings.Join(in.InstanceGroupTypes, "") != "MASTER" {
			hosts = append(slices.Clone(hosts), "not-a-running-primary.invalid")
		}
		for _, host := range hosts {
			items = append(items, object{"PrivateDnsName": host, "PublicDnsName": ""})
		}
		out = object{"Instances": items}
	default:
		w.WriteHeader(http.StatusBadRequest)
		out = object{"__type": "InvalidRequestException", "Message": "Cluster id '" + in.ClusterID + "' is not valid."}
	}
	_ = json.NewEncoder(w).Encode(out)
}

func (c EMRCluster) state() string { return cmp.Or(c.State, "WAITING") }

func (c EMRCluster) describe(created int) object {
	kerberos, collection := object{}, "INSTANCE_GROUP"
	if c.Kerberos {
		kerberos["Realm"] = "EC2.INTERNAL"
	}
	if c.Fleet {
		collection = "INSTANCE_FLEET"
	}
	return object{
		"Id": c.ID, "Name": c.Name, "KerberosAttributes": kerberos, "InstanceCollectionType": collection,
		"Status":                object{"State": c.state(), "Timeline": object{"CreationDateTime": created}},
		"Ec2InstanceAttributes": object{"EmrManagedMasterSecurityGroup": "sg-0a", "EmrManagedSlaveSecurityGroup": "sg-0b"},
	}
}

// divert is an option of SDK clients that sends EMR's calls to another host.
func divert(host string) func(*middleware.Stack) error {
	turn := func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
		if request, ok := in.Request.(*smithyhttp.Request); ok && awsmiddleware.GetServiceID(ctx) == emr.ServiceID {
			request.URL.Host = host
		}
		return next.HandleFinalize(ctx, in)
	}
	return func(stack *middleware.Stack) error {
		return stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("DivertEMR", turn), middleware.After)
	}
}
