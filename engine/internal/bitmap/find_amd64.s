#include "textflag.h"

// MATCH stores at offset(DI) the bytes of Y4 and Y5 that equal those of sought.
#define MATCH(sought, offset) \
	VPCMPEQB  sought, Y4, Y6 \
	VPCMPEQB  sought, Y5, Y7 \
	VPMOVMSKB Y6, AX         \
	VPMOVMSKB Y7, BX         \
	MOVL      AX, offset(DI) \
	MOVL      BX, (offset+4)(DI)

// func findAVX2(text *byte, sought *[4]byte, masks *Masks, n int) (high uint32)
TEXT ·findAVX2(SB), NOSPLIT, $0-36
	MOVQ         text+0(FP), SI
	MOVQ         sought+8(FP), AX
	MOVQ         masks+16(FP), DI
	MOVQ         n+24(FP), CX
	VPBROADCASTB 0(AX), Y0
	VPBROADCASTB 1(AX), Y1
	VPBROADCASTB 2(AX), Y2
	VPBROADCASTB 3(AX), Y3
	VPXOR        Y8, Y8, Y8

loop:
	VMOVDQU 0(SI), Y4
	VMOVDQU 32(SI), Y5
	VPOR    Y4, Y8, Y8
	VPOR    Y5, Y8, Y8
	MATCH(Y0, 0)
	MATCH(Y1, 8)
	MATCH(Y2, 16)
	MATCH(Y3, 24)
	ADDQ    $64, SI
	ADDQ    $32, DI
	DECQ    CX
	JNZ     loop

	VPMOVMSKB Y8, AX
	MOVL      AX, high+32(FP)
	VZEROUPPER
	RET

// LOWEST moves the lowest set bit of AX to offset(R10), as a position from R8.
#define LOWEST(offset) \
	TZCNTQ AX, R11 \
	BLSRQ  AX, AX  \
	ADDL   R8, R11 \
	MOVL   R11, offset(R10)

// listBMI writes eight positions at a time, needed or not: a loop over each
// would be mispredicted.
//
// func listBMI(masks *Masks, count int, out *uint32, base uint32) (n, seconds int)
TEXT ·listBMI(SB), NOSPLIT, $0-48
	MOVQ masks+0(FP), SI
	MOVQ count+8(FP), CX
	MOVQ out+16(FP), DI
	MOVL base+24(FP), R8
	XORQ R9, R9

word:
	MOVQ    8(SI), AX
	POPCNTQ AX, BX
	ADDQ    BX, R9
	ORQ     0(SI), AX
	POPCNTQ AX, BX
	MOVQ    DI, R10
	LEAQ    (DI)(BX*4), DI

eight:
	LOWEST(0)
	LOWEST(4)
	LOWEST(8)
	LOWEST(12)
	LOWEST(16)
	LOWEST(20)
	LOWEST(24)
	LOWEST(28)
	ADDQ  $32, R10
	TESTQ AX, AX
	JNZ   eight

	ADDL $64, R8
	ADDQ $32, SI
	DECQ CX
	JNZ  word

	SUBQ out+16(FP), DI
	SHRQ $2, DI
	MOVQ DI, n+32(FP)
	MOVQ R9, seconds+40(FP)
	RET
