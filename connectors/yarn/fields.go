package yarn

// The numbers of the fields that are used, by message, as Hadoop's .proto files give them.
const (
	// RpcRequestHeaderProto
	requestKind      = 1
	requestOperation = 2
	requestCallID    = 3
	requestClientID  = 4

	// RpcResponseHeaderProto
	responseStatus    = 2
	responseException = 4
	responseMessage   = 5

	// IpcConnectionContextProto
	contextProtocol = 3

	// RequestHeaderProto
	methodName            = 1
	methodProtocol        = 2
	methodProtocolVersion = 3

	// RpcSaslProto
	saslState = 2
	saslToken = 3
	saslAuths = 4

	// RpcSaslProto.SaslAuth
	authMethod    = 1
	authMechanism = 2
	authProtocol  = 3
	authServerID  = 4
	authChallenge = 5

	// TokenProto
	tokenIdentifier = 1
	tokenPassword   = 2
	tokenKind       = 3

	// CredentialsProto
	credentialsTokens = 1

	// CredentialsKVProto
	credentialToken = 2

	// RegisterApplicationMasterRequestProto
	registerHost        = 1
	registerPort        = 2
	registerTrackingURL = 3

	// AllocateRequestProto
	allocateResponseID = 4
	allocateProgress   = 5

	// AllocateResponseProto
	allocatedResponseID = 2
	allocatedToken      = 12

	// FinishApplicationMasterRequestProto
	finishDiagnostics = 1
	finishTrackingURL = 2
	finishStatus      = 3

	// FinishApplicationMasterResponseProto
	finishedIsUnregistered = 1
)

// The values of enumerations.
const (
	// RpcStatusProto
	responseSuccess = 0

	// FinalApplicationStatusProto
	finalStatusSucceeded = 1
	finalStatusFailed    = 2

	// RpcSaslProto.SaslState
	saslSuccess   = 0
	saslNegotiate = 1
	saslInitiate  = 2
)
