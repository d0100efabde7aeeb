/*
 * Constructors that end in every way: by an exception, in a cold part, and by tail calls to a
 * function, to a library and through a pointer. Each makes ten objects, and one of those leaks.
 * With the argument "hidden", only the constructor that jumps through a pointer runs, and it is
 * called through a pointer too.
 */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#define TRACED extern "C" __attribute__((noipa))

struct object {
	int extra_references;
};

TRACED object *allocate(int)
{
	return static_cast<object *>(calloc(1, sizeof(object)));
}

TRACED __attribute__((cold)) void complain()
{
}

object *(*volatile allocator)(int) = allocate;

TRACED object *new_throwing(int number)
{
	if (number == 10)
		throw std::invalid_argument("too many");
	return new (malloc(sizeof(object))) object();
}

TRACED object *new_cold(int number)
{
	if (number % 2) {
		complain();
		return allocate(0);
	}
	return new (malloc(sizeof(object))) object();
}

TRACED object *new_by_jump(int number)
{
	return new_throwing(number);
}

TRACED object *new_in_library(int)
{
	return static_cast<object *>(calloc(1, sizeof(object)));
}

TRACED object *new_by_ifunc(int)
{
	static volatile size_t size = sizeof(object);
	void *volatile memory = malloc(size);

	return static_cast<object *>(memset(memory, 0, size));
}

TRACED object *new_by_pointer(int number)
{
	return allocator(number);
}

TRACED void object_drop(object *dropped)
{
	if (!dropped->extra_references--)
		free(dropped);
}

template <object *make(int)> static void make_objects(int count)
{
	for (int number = 0; number < count; number++) {
		try {
			object *made = make(number);

			if (number != 3)
				object_drop(made);
		} catch (const std::exception &) {
			puts("caught");
		}
	}
}

int main(int argc, char **)
{
	if (argc > 1) {
		object *(*volatile make)(int) = new_by_pointer;

		return !make(0);
	}
	make_objects<new_throwing>(11);
	make_objects<new_cold>(10);
	make_objects<new_by_jump>(11);
	make_objects<new_in_library>(10);
	make_objects<new_by_ifunc>(10);
	make_objects<new_by_pointer>(10);
}
