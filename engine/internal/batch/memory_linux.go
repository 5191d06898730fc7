package batch

import (
	"syscall"
	"unsafe"
)

// adviseHugePages covers the huge pages that the memory touches. Go maps its heap
// in multiples of them, so what else lies there is Go's too.
func adviseHugePages(start unsafe.Pointer, bytes uintptr) {
	const hugePage = 2 << 20
	first, end := uintptr(start)&^(hugePage-1), (uintptr(start)+bytes+hugePage-1)&^(hugePage-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, first, end-first, syscall.MADV_HUGEPAGE) // it is only advice
}
