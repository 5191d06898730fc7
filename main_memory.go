package main

import "os"

// ballast returns memory that is never touched, and so takes none. While it is kept,
// the collector counts it as live and lets that much more garbage gather. Without
// it, a scan that keeps little is collected every few megabytes, and takes longer.
func ballast() []byte {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	return make([]byte, 8<<20)
}
