#include "textflag.h"
#include "entries.h"

// A call of a func value expects that value in DX. The arguments are left untouched.
#define ENTRY(i) MOVQ ·targets+(8*(i))(SB), DX; MOVQ (DX), R12; JMP R12; PCALIGN $16

TEXT routines<>(SB), NOSPLIT|NOFRAME, $0-0
	ENTRIES
	RET

TEXT ·firstEntry(SB), NOSPLIT, $0-8
	LEAQ routines<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
