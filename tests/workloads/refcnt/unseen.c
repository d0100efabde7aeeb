/*
 * Counts references in ways that the traced functions show only in part. The argument chooses one.
 * Each way handles twenty objects, and only "inlined-leak" and "held" lose a reference.
 */
#include <stdlib.h>
#include <string.h>

#define TRACED __attribute__((noipa))

struct object {
	int references;
};

static inline struct object *make(void)
{
	struct object *object = malloc(sizeof(*object));

	object->references = 1;
	return object;
}

static inline void release(struct object *object)
{
	if (!--object->references)
		free(object);
}

TRACED void object_hold(struct object *object)
{
	object->references++;
}

TRACED void object_drop(struct object *object)
{
	release(object);
}

TRACED void object_clear(struct object **object)
{
	release(*object);
	*object = NULL;
}

TRACED struct object *object_new(void)
{
	return make();
}

/* Its own gets and puts come before anyone knows of the object. */
TRACED struct object *object_new_checked(void)
{
	struct object *object = make();

	object_hold(object);
	object_drop(object);
	return object;
}

TRACED static int use(struct object *object, int leaks)
{
	object_hold(object); /* CULPRIT use */
	if (leaks)
		return -1;
	object_drop(object);
	return 0;
}

TRACED static int serve(struct object *object, int leaks)
{
	int result = use(object, leaks);

	object_drop(object);
	return result;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the counts decide when an object is freed. */
int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";
	struct object *kept[20];

	for (int i = 0; i < 20; i++) {
		if (!strcmp(way, "checked")) {
			object_drop(object_new_checked());
		} else if (!strcmp(way, "mostly-foreign")) {
			serve(i ? make() : object_new(), 0);
		} else if (!strcmp(way, "rarely-foreign") || !strcmp(way, "held")) {
			serve(i < 19 ? object_new() : make(), 0);
		} else if (!strcmp(way, "by-pointer")) {
			kept[i] = object_new();
		} else {
			serve(object_new(), i == 7 && !strcmp(way, "inlined-leak"));
			release(object_new());
		}
	}
	for (int i = 0; i < 20 && !strcmp(way, "by-pointer"); i++)
		object_clear(&kept[i]);
	if (!strcmp(way, "held"))
		object_hold(make());
	return 0;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
