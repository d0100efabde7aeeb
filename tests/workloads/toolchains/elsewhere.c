/*
 * Spends its time outside its own file.
 * Usage: elsewhere vdso | jit [shared] | dlopen LIBRARY FUNCTION [LIBRARY FUNCTION]...
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

typedef void spinner(long count);

static void run(spinner *spin)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
		spin(100000);
}

static void read_clock(long count)
{
	struct timespec now;

	while (count--)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

/* Prints its pid and the address of the code, which is x86-64's "1: dec %rdi; jnz 1b; ret". */
static int run_generated(int sharing)
{
	static const unsigned char loop[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  sharing | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		return 1;
	printf("%d %p\n", getpid(), code);
	run((spinner *)memcpy(code, loop, sizeof(loop)));
	return 0;
}

/* Prints the address of each function. */
static int run_libraries(char **names)
{
	for (; names[0] && names[1]; names += 2) {
		void *library = dlopen(names[0], RTLD_NOW);
		void *function = library ? dlsym(library, names[1]) : NULL;

		if (!function)
			return 1;
		printf("%p\n", function);
		run((spinner *)function);
		dlclose(library);
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	if (!strcmp(argv[1], "jit"))
		return run_generated(argc > 2 ? MAP_SHARED : MAP_PRIVATE);
	if (!strcmp(argv[1], "dlopen"))
		return run_libraries(argv + 2);
	run(read_clock);
	return 0;
}
