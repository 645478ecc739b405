//go:build !purego

#include "textflag.h"

// func streamLines(to, log, from *byte, size int)
TEXT ·streamLines(SB), NOSPLIT, $0-32
	MOVQ to+0(FP), DI
	MOVQ log+8(FP), DX
	MOVQ from+16(FP), SI
	MOVQ size+24(FP), CX
	XORQ AX, AX

line:
	MOVOU  (SI)(AX*1), X0
	MOVOU  16(SI)(AX*1), X1
	MOVOU  32(SI)(AX*1), X2
	MOVOU  48(SI)(AX*1), X3
	MOVOU  X0, (DI)(AX*1)
	MOVOU  X1, 16(DI)(AX*1)
	MOVOU  X2, 32(DI)(AX*1)
	MOVOU  X3, 48(DI)(AX*1)
	MOVNTO X0, (DX)(AX*1)
	MOVNTO X1, 16(DX)(AX*1)
	MOVNTO X2, 32(DX)(AX*1)
	MOVNTO X3, 48(DX)(AX*1)
	ADDQ   $64, AX
	CMPQ   AX, CX
	JB     line
	SFENCE // Streamed stores are not ordered by the atomics that follow.
	RET
