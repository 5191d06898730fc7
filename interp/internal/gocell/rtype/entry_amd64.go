package rtype

// entrySize is the alignment of the routines in entry_amd64.s.
const entrySize = 16
