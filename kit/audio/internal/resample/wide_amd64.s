//go:build !purego

// The caller has checked all bounds, and n is a positive multiple of 8.

#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0000000100000000
DATA lanes<>+8(SB)/8, $0x0000000300000002
DATA lanes<>+16(SB)/8, $0x0000000500000004
DATA lanes<>+24(SB)/8, $0x0000000700000006
GLOBL lanes<>(SB), RODATA|NOPTR, $32

DATA numbers<>+0(SB)/4, $0x33800000  // 2^-24
DATA numbers<>+4(SB)/4, $0x40400000  // 3
DATA numbers<>+8(SB)/4, $0x3f000000  // 0.5
DATA numbers<>+12(SB)/4, $0x41000000 // 8
GLOBL numbers<>(SB), RODATA|NOPTR, $16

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

// SIDE adds the values in Y0, times a gain, to one side.
#define SIDE(gain, side) \
	VMULPS  gain, Y0, Y1         \
	VADDPS  (side)(BX*4), Y1, Y1 \
	VMOVUPS Y1, (side)(BX*4)

// func addAVX2(left, right, samples *float32, n int, position, stride uint64, ramp *Ramp)
TEXT ·addAVX2(SB), NOSPLIT, $0-56
	MOVQ left+0(FP), DI
	MOVQ right+8(FP), DX
	MOVQ samples+16(FP), SI
	MOVQ n+24(FP), CX
	MOVQ position+32(FP), R8
	MOVQ stride+40(FP), R9
	MOVQ ramp+48(FP), AX
	MOVQ $32, R10
	XORQ BX, BX

	// Y9 and Y10 are From, Y11 and Y12 Slope, and Y13 is At for each lane.
	VBROADCASTSS 0(AX), Y9
	VBROADCASTSS 4(AX), Y10
	VBROADCASTSS 8(AX), Y11
	VBROADCASTSS 12(AX), Y12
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
	VBROADCASTSS numbers<>+0(SB), Y14

	// R11 is zero if both slopes are.
	MOVQ         8(AX), R11
	VBROADCASTSS numbers<>+4(SB), Y15

loop:
	LOW(X0)
	LOW(X1)
	LOW(X2)
	LOW(X3)
	HIGH(Y0)
	HIGH(Y1)
	HIGH(Y2)
	HIGH(Y3)
	VUNPCKLPS Y1, Y0, Y4
	VUNPCKHPS Y1, Y0, Y5
	VUNPCKLPS Y3, Y2, Y6
	VUNPCKHPS Y3, Y2, Y3
	VSHUFPS   $0x44, Y6, Y4, Y0 // a
	VSHUFPS   $0xee, Y6, Y4, Y1 // b
	VSHUFPS   $0x44, Y3, Y5, Y2 // c
	VSHUFPS   $0xee, Y3, Y5, Y3 // d

	VPSRLD    $8, Y7, Y4
	VPADDD    Y8, Y7, Y7
	VCVTDQ2PS Y4, Y4
	VMULPS    Y14, Y4, Y4 // t

	VSUBPS       Y1, Y2, Y5          // rise
	VSUBPS       Y0, Y2, Y2          // span
	VSUBPS       Y0, Y3, Y3
	VMULPS       Y5, Y15, Y6
	VSUBPS       Y6, Y3, Y3          // cubic
	VADDPS       Y5, Y5, Y5
	VSUBPS       Y2, Y5, Y5
	VSUBPS       Y3, Y5, Y5          // square
	VMULPS       Y4, Y3, Y0
	VADDPS       Y5, Y0, Y0
	VMULPS       Y4, Y0, Y0
	VADDPS       Y2, Y0, Y0
	VBROADCASTSS numbers<>+8(SB), Y6
	VMULPS       Y6, Y4, Y4
	VMULPS       Y4, Y0, Y0
	VADDPS       Y1, Y0, Y0          // value

	TESTQ R11, R11
	JNZ   glide
	SIDE(Y9, DI)
	SIDE(Y10, DX)
	ADDQ  $8, BX
	CMPQ  BX, CX
	JB    loop
	VZEROUPPER
	RET

glide:
	VMULPS       Y13, Y11, Y2
	VMULPS       Y13, Y12, Y3
	VADDPS       Y2, Y9, Y2
	VADDPS       Y3, Y10, Y3
	SIDE(Y2, DI)
	SIDE(Y3, DX)
	VBROADCASTSS numbers<>+12(SB), Y6
	VADDPS       Y6, Y13, Y13
	ADDQ         $8, BX
	CMPQ         BX, CX
	JB           loop
	VZEROUPPER
	RET
