//go:build !purego

#include "textflag.h"

// func copyHalves(to, log, from *byte, half int)
TEXT ·copyHalves(SB), NOSPLIT, $0-32
	MOVQ to+0(FP), DI
	MOVQ log+8(FP), DX
	MOVQ from+16(FP), SI
	MOVQ half+24(FP), CX
	LEAQ (SI)(CX*1), BX

lines:
	VMOVDQU  (SI), Y0
	VMOVDQU  32(SI), Y1
	VMOVDQU  (SI)(CX*1), Y2
	VMOVDQU  32(SI)(CX*1), Y3
	VMOVDQU  Y0, (DI)
	VMOVDQU  Y1, 32(DI)
	VMOVDQU  Y2, (DI)(CX*1)
	VMOVDQU  Y3, 32(DI)(CX*1)
	TESTQ    DX, DX
	JZ       next
	VMOVNTDQ Y0, (DX)
	VMOVNTDQ Y1, 32(DX)
	VMOVNTDQ Y2, (DX)(CX*1)
	VMOVNTDQ Y3, 32(DX)(CX*1)
	ADDQ     $64, DX

next:
	ADDQ $64, SI
	ADDQ $64, DI
	CMPQ SI, BX
	JB   lines
	SFENCE // Streamed stores are not ordered by the atomics that follow.
	VZEROUPPER
	RET
