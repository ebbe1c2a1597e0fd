package launch

// freeTasks knows no limit: macOS counts only processes, and the server outlives the refusal of one.
func freeTasks(int) int { return unlimited }
