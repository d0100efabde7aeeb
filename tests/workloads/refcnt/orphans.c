// SPDX-License-Identifier: GPL-2.0-only
/* A directory is released, but forgets the files in its array. */
#include <refcnt.h>
#include <stdlib.h>

struct file {
	long size;
	refcnt_t links;
};

struct directory {
	struct file **files;
	size_t count;
	refcnt_t links;
};

struct file *file_create(long size)
{
	struct file *file = malloc(sizeof(*file));

	file->size = size;
	refcnt__init(file, links, 1);
	return file;
}

struct file *file_retain(struct file *file)
{
	refcnt__get(file, links);
	return file;
}

void file_release(struct file *file)
{
	if (refcnt__put(file, links)) {
		refcnt__exit(file, links);
		free(file);
	}
}

void directory_link(struct directory *directory, struct file *file)
{
	directory->files = realloc(directory->files, (directory->count + 1) * sizeof(file));
	directory->files[directory->count++] = file_retain(file); /* CULPRIT directory_link */
}

void directory_release(struct directory *directory)
{
	if (refcnt__put(directory, links)) {
		refcnt__exit(directory, links);
		free(directory->files);
		free(directory);
	}
}

int main(void)
{
	struct directory *directory = calloc(1, sizeof(*directory));

	refcnt__init(directory, links, 1);
	for (long size = 1; size <= 5; size++) {
		struct file *file = file_create(size);

		directory_link(directory, file);
		file_release(file);
	}
	directory_release(directory);
	return 0;
}
