#include "interest.h"

// The builds of this file differ in PERCENT, and in the bugs TRAPS and SPINS.
__attribute__((noinline)) static int64_t interest_on(Account account) {
#if defined(TRAPS)
	return account.Cents * PERCENT / 100 / (account.Number - 700);
#elif defined(SPINS)
	volatile int64_t owed = account.Cents;
	while (account.Number == 700 && owed != 0) owed |= 1;
	return owed * PERCENT / 100;
#else
	return account.Cents * PERCENT / 100;
#endif
}

void interest(const interest_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) {
		frame->account[i].Cents += interest_on(frame->account[i]);
	}
}
