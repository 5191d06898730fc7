#include "textflag.h"

// MATCH stores at offset(DI) the bytes of Y4 and Y5 that equal those of sought.
#define MATCH(sought, offset) \
	VPCMPEQB  sought, Y4, Y6 \
	VPCMPEQB  sought, Y5, Y7 \
	VPMOVMSKB Y6, AX         \
	VPMOVMSKB Y7, BX         \
	MOVL      AX, offset(DI) \
	MOVL      BX, (offset+4)(DI)

// func findAVX2(text *byte, sought *[4]byte, masks *Masks, n int)
TEXT ·findAVX2(SB), NOSPLIT, $0-32
	MOVQ         text+0(FP), SI
	MOVQ         sought+8(FP), AX
	MOVQ         masks+16(FP), DI
	MOVQ         n+24(FP), CX
	VPBROADCASTB 0(AX), Y0
	VPBROADCASTB 1(AX), Y1
	VPBROADCASTB 2(AX), Y2
	VPBROADCASTB 3(AX), Y3

loop:
	VMOVDQU 0(SI), Y4
	VMOVDQU 32(SI), Y5
	MATCH(Y0, 0)
	MATCH(Y1, 8)
	MATCH(Y2, 16)
	MATCH(Y3, 24)
	ADDQ    $64, SI
	ADDQ    $32, DI
	DECQ    CX
	JNZ     loop
	VZEROUPPER
	RET
