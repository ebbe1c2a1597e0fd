package access

// Caller is who makes a request, as the audit line names them.
type Caller struct {
	// User is who the request acts as. It is empty only where names are trusted and the request gives none.
	User string
	// Proxy is who really sent the request, if that is another user.
	Proxy string
	// Address is where the request came from.
	Address string
	// Operation is the route or the form that was used, as in "PUT job/ID kill".
	Operation string
}
