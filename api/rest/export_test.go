package rest

// Routes names every route, for the test that must cover them all.
func Routes() []string {
	names := make([]string, len(routes))
	for i, r := range routes {
		names[i] = r.String()
	}
	return names
}
