//go:build !linux

package batch

import "unsafe"

func adviseHugePages(unsafe.Pointer, uintptr) {}
