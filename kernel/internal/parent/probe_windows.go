package parent

import "syscall"

// probe returns a test of whether a process is alive. On Windows, Jupyter names
// it by an inherited handle.
func probe(handle int) func() bool {
	return func() bool {
		event, err := syscall.WaitForSingleObject(syscall.Handle(handle), 0)
		return err == nil && event == syscall.WAIT_TIMEOUT
	}
}
