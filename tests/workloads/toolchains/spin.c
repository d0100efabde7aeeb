/* Spends its time in SPIN, on the line marked HOT, which is inlined at the line marked CALL. */
#ifndef SPIN
#define SPIN spin
#endif

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void churn(long count)
{
	/* clang-format off */
	while (count--) sink = sink * 3 + 1; /* HOT */
	/* clang-format on */
}

#ifdef __cplusplus
namespace space
{
#endif
__attribute__((noinline, used)) void SPIN(long count)
{
	churn(count); /* CALL */
	sink = 0;
}
#ifdef __cplusplus
}
using namespace space;
#endif

#ifndef LIBRARY
#include <stdlib.h>
#include <time.h>

/* Runs for 0.05 s of CPU time, or for as many milliseconds as its argument says. */
int main(int argc, char **argv)
{
	long milliseconds = argc > 1 ? strtol(argv[1], NULL, 10) : 50;

	while (clock() < CLOCKS_PER_SEC / 1000 * milliseconds)
		SPIN(argc * 1000000L);
	return 0;
}
#endif
