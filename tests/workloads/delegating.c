/*
 * Takes page faults in delegate(), and in the function that it calls. The two arguments say how
 * many, so every count is exact.
 */
#include <stdlib.h>

enum {
	PAGE = 4096,
	MOST_PAGES = 2000,
};

static volatile char own_pages[MOST_PAGES][PAGE], other_pages[MOST_PAGES][PAGE];

__attribute__((noipa)) static void touch(long pages)
{
	for (long i = 0; i < pages; i++)
		other_pages[i][0] = 1;
}

__attribute__((noipa)) static int delegate(long own, long other)
{
	for (long i = 0; i < own; i++)
		own_pages[i][0] = 1;
	touch(other); /* CALL */
	return 0;
}

int main(int argc, char **argv)
{
	return argc != 3 || delegate(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
}
