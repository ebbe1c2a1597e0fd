package mail

// SendTrusting is Send with certificate authorities of the test's own.
var SendTrusting = send
