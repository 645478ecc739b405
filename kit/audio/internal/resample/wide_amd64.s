//go:build !purego

// The caller has checked all bounds, and n is a positive multiple of 8.

#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0000000100000000
DATA lanes<>+8(SB)/8, $0x0000000300000002
DATA lanes<>+16(SB)/8, $0x0000000500000004
DATA lanes<>+24(SB)/8, $0x0000000700000006
GLOBL lanes<>(SB), RODATA|NOPTR, $32

#define EIGHT(name, bits) \
	DATA  name+0(SB)/8, bits  \
	DATA  name+8(SB)/8, bits  \
	DATA  name+16(SB)/8, bits \
	DATA  name+24(SB)/8, bits \
	GLOBL name(SB), RODATA|NOPTR, $32

EIGHT(tiny<>, $0x3380000033800000) // 2^-24
EIGHT(half<>, $0x3f0000003f000000)
EIGHT(three<>, $0x4040000040400000)
EIGHT(eight<>, $0x4100000041000000)

// LOW and HIGH load the four samples around the next position into one half of
// a register. That and a transpose cost less than gathers do.
#define LOW(x) \
	SHRXQ   R10, R8, AX     \
	ADDQ    R9, R8          \
	VMOVUPS -4(SI)(AX*4), x

#define HIGH(y) \
	SHRXQ       R10, R8, AX            \
	ADDQ        R9, R8                 \
	VINSERTF128 $1, -4(SI)(AX*4), y, y

// GATHER leaves a, b, c and d of the next eight outputs in Y0 to Y3.
#define GATHER \
	LOW(X0)                     \
	LOW(X1)                     \
	LOW(X2)                     \
	LOW(X3)                     \
	HIGH(Y0)                    \
	HIGH(Y1)                    \
	HIGH(Y2)                    \
	HIGH(Y3)                    \
	VUNPCKLPS Y1, Y0, Y4        \
	VUNPCKHPS Y1, Y0, Y5        \
	VUNPCKLPS Y3, Y2, Y6        \
	VUNPCKHPS Y3, Y2, Y3        \
	VSHUFPS   $0x44, Y6, Y4, Y0 \
	VSHUFPS   $0xee, Y6, Y4, Y1 \
	VSHUFPS   $0x44, Y3, Y5, Y2 \
	VSHUFPS   $0xee, Y3, Y5, Y3

// TERMS turns those into b, span, square and cubic in Y9 to Y12, and puts t in Y14.
#define TERMS \
	VPSRLD    $8, Y7, Y14          \
	VPADDD    Y8, Y7, Y7           \
	VCVTDQ2PS Y14, Y14             \
	VMULPS    tiny<>(SB), Y14, Y14 \
	VMOVAPS   Y1, Y9               \
	VSUBPS    Y1, Y2, Y5           \
	VSUBPS    Y0, Y2, Y10          \
	VSUBPS    Y0, Y3, Y12          \
	VMULPS    three<>(SB), Y5, Y6  \
	VADDPS    Y5, Y5, Y5           \
	VSUBPS    Y6, Y12, Y12         \
	VSUBPS    Y10, Y5, Y5          \
	VSUBPS    Y12, Y5, Y11

// SIDE adds the values in Y15, times a gain, to one side.
#define SIDE(gain, side) \
	VMULPS    gain, Y15, Y4        \
	VADDPS    (side)(BX*4), Y4, Y4 \
	VMOVUPS   Y4, (side)(BX*4)

// func addAVX2(left, right, samples *float32, n int, position, stride uint64, ramp *Ramp)
TEXT ·addAVX2(SB), NOSPLIT, $128-56
	MOVQ left+0(FP), DI
	MOVQ right+8(FP), DX
	MOVQ samples+16(FP), SI
	MOVQ n+24(FP), CX
	MOVQ position+32(FP), R8
	MOVQ stride+40(FP), R9
	MOVQ ramp+48(FP), AX
	MOVQ $32, R10
	XORQ BX, BX
	SUBQ $8, CX

	// The frame holds From and Slope, and Y13 is At, for each lane.
	VBROADCASTSS 0(AX), Y0
	VBROADCASTSS 4(AX), Y1
	VBROADCASTSS 8(AX), Y2
	VBROADCASTSS 12(AX), Y3
	VMOVUPS      Y0, 0(SP)
	VMOVUPS      Y1, 32(SP)
	VMOVUPS      Y2, 64(SP)
	VMOVUPS      Y3, 96(SP)
	VPBROADCASTD 16(AX), Y13
	VPADDD       lanes<>(SB), Y13, Y13
	VCVTDQ2PS    Y13, Y13

	// Y7 is the fraction of each lane's position, and Y8 that of eight strides.
	VMOVQ        R8, X7
	VMOVQ        R9, X8
	VPBROADCASTD X7, Y7
	VPBROADCASTD X8, Y8
	VPMULLD      lanes<>(SB), Y8, Y0
	VPADDD       Y0, Y7, Y7
	VPSLLD       $3, Y8, Y8

	// R11 is zero if both slopes are.
	MOVQ 8(AX), R11

	// The way from a load to its sum is longer than a CPU looks ahead. So each
	// round prepares the next eight outputs while it finishes the present ones.
	GATHER
	TERMS

loop:
	CMPQ BX, CX
	JAE  finish
	GATHER

	// This is about what the voice reads in the next block. A prefetch cannot fault.
	PREFETCHT1 4096(SI)(AX*4)

finish:
	VMULPS Y14, Y12, Y15
	VADDPS Y11, Y15, Y15
	VMULPS Y14, Y15, Y15
	VADDPS Y10, Y15, Y15
	VMULPS half<>(SB), Y14, Y14
	VMULPS Y14, Y15, Y15
	VADDPS Y9, Y15, Y15
	TERMS
	TESTQ  R11, R11
	JNZ    glide
	SIDE(0(SP), DI)
	SIDE(32(SP), DX)
	ADDQ   $8, BX
	CMPQ   BX, CX
	JBE    loop
	VZEROUPPER
	RET

glide:
	VMULPS 64(SP), Y13, Y5
	VMULPS 96(SP), Y13, Y6
	VADDPS 0(SP), Y5, Y5
	VADDPS 32(SP), Y6, Y6
	SIDE(Y5, DI)
	SIDE(Y6, DX)
	VADDPS eight<>(SB), Y13, Y13
	ADDQ   $8, BX
	CMPQ   BX, CX
	JBE    loop
	VZEROUPPER
	RET
