// Command howdah-lambda is all three Lambda functions. A function's handler setting says which it is.
package main

import "github.com/howdah/howdah/functions"

func main() { functions.Main() }
