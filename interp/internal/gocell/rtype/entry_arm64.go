package rtype

// entrySize is the alignment of the routines in entry_arm64.s.
const entrySize = 32
