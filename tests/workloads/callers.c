/* Page faults with known stacks: touch() takes 300 below thrice(), 100 below once(), and 200 below
 * three levels of descend(), which reaches it through the inlined relay(). Build with -O0. */
#include <stddef.h>
#include <sys/mman.h>

enum {
	PAGE = 65536 /* at least a page, on any machine */
};

static volatile char *next;

static void touch(int pages)
{
	for (; pages--; next += PAGE)
		*next = 1;
}

static void once(void)
{
	touch(100);
}

static void thrice(void)
{
	touch(300);
}

__attribute__((always_inline)) static inline void relay(void)
{
	touch(200);
	next += PAGE;
}

static void descend(int levels)
{
	if (levels > 1)
		descend(levels - 1);
	else
		relay();
}

int main(void)
{
	size_t size = (size_t)601 * PAGE;
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		return 1;
	madvise(area, size, MADV_NOHUGEPAGE);
	next = area;
	once();
	thrice();
	descend(3);
	return 0;
}
