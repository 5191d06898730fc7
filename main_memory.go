package main

import "os"

// ballast is never touched, so it takes no memory. The collector counts it as live,
// and so lets that much more garbage gather. Without it, a scan that keeps little
// would be collected every few megabytes, and take a tenth longer.
var ballast []byte

func spareCollector() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 8<<20)
	}
}
