/*
 * Keeps made-up keys in registers while it computes: 16 bytes of text, and a word of 32 bits.
 * They are put together at run time, so that the binary does not hold them.
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	char text[24];
	uint64_t halves[2], word = 0xf00d0000, hash = 1;

	snprintf(text, sizeof(text), "%s_%s%s_%s", "A", "SECRET", "B", "SECRET");
	memcpy(halves, text, sizeof(halves));
	__asm__ volatile("" : "+r"(word));
	word += 0xcafe;
	for (long i = 0; i < 100000000; i++) {
		hash = hash * 31 + 1;
		__asm__ volatile("" : "+r"(hash) : "r"(halves[0]), "r"(halves[1]), "r"(word));
	}
	return 0;
}
