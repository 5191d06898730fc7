#include "textflag.h"

// DX holds the func value being called. The arguments are left untouched.
TEXT forward<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ 8(DX), DX
	MOVQ (DX), R12
	JMP  R12

TEXT ·forwardAddress(SB), NOSPLIT, $0-8
	LEAQ forward<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
