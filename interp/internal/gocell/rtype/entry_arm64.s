#include "textflag.h"
#include "entries.h"

// A call of a func value expects that value in R26. The arguments are left untouched.
#define ENTRY(i) MOVD ·targets+(8*(i))(SB), R26; MOVD (R26), R16; JMP (R16); PCALIGN $32

TEXT routines<>(SB), NOSPLIT|NOFRAME, $0-0
	ENTRIES
	RET

TEXT ·firstEntry(SB), NOSPLIT, $0-8
	MOVD $routines<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
