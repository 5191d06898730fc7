#include "textflag.h"

// R26 holds the func value being called. The arguments are left untouched.
TEXT forward<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD 8(R26), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT ·forwardAddress(SB), NOSPLIT, $0-8
	MOVD $forward<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
