//go:build !purego

#include "go_asm.h"
#include "textflag.h"

GLOBL ·callFrameAddress(SB), NOPTR|RODATA, $8
DATA ·callFrameAddress(SB)/8, $callFrame<>(SB)

// callFrame takes a *frame, by the System V convention. It passes all 18 words,
// six in registers and twelve on the stack: a function ignores those past its own.
// With the return address and BP, the 112 bytes keep the stack aligned to 16.
TEXT callFrame<>(SB), NOSPLIT, $112
	MOVQ DI, 96(SP)
	MOVQ DI, R11

	MOVUPS frame_words+48(R11), X0
	MOVUPS X0, 0(SP)
	MOVUPS frame_words+64(R11), X0
	MOVUPS X0, 16(SP)
	MOVUPS frame_words+80(R11), X0
	MOVUPS X0, 32(SP)
	MOVUPS frame_words+96(R11), X0
	MOVUPS X0, 48(SP)
	MOVUPS frame_words+112(R11), X0
	MOVUPS X0, 64(SP)
	MOVUPS frame_words+128(R11), X0
	MOVUPS X0, 80(SP)

	MOVQ frame_words+0(R11), DI
	MOVQ frame_words+8(R11), SI
	MOVQ frame_words+16(R11), DX
	MOVQ frame_words+24(R11), CX
	MOVQ frame_words+32(R11), R8
	MOVQ frame_words+40(R11), R9
	MOVQ frame_function(R11), R10
	CALL R10

	MOVQ 96(SP), R11
	MOVQ AX, frame_result(R11)
	XORL AX, AX
	RET
