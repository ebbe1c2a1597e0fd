package el

// Minutes are the constants of an SLA's expressions. Nothing may change the table.
var Minutes = map[string]any{"MINUTES": int64(1), "HOURS": int64(60), "DAYS": int64(24 * 60)}
