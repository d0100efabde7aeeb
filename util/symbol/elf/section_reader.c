// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/section_reader.h"

#include <stdatomic.h>
#include <zstd.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/parallel.h"
#include "symbol/elf/inflater.h"

enum {
	BLOCK_SIZE = 128 << 10,
	LONGEST_STEP = 4 << 20,	     /* memory grows with what arrives, not with what is claimed */
	MOST_EXPANSION = 1100,	     /* a little more than zlib can reach */
	LEAST_SHARED_SIZE = 1 << 20, /* less is read sooner than a thread starts */
	COMPRESSION_ZSTD = 2,	     /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */
};

struct section_reader {
	const struct elf_file *file;
	const char *name;
	u64 left;
	bool is_damaged;
	u64 position, end;   /* of the stored bytes that are not yet in `input` */
	struct cursor input; /* within `block`, or over the whole section in libelf's memory */
	struct inflater *zlib;
	ZSTD_DStream *zstd;
	u8 block[BLOCK_SIZE];
};

static void refill(struct section_reader *reader)
{
	ssize_t size =
		file__read_at(reader->file->fd, reader->block,
			      MIN(reader->end - reader->position, BLOCK_SIZE), reader->position);

	reader->input = cursor__over(reader->block, size > 0 ? (size_t)size : 0,
				     elf_file__is_swapped(reader->file));
	reader->position += cursor__left(&reader->input);
}

static void start_expanding(struct section_reader *reader, u32 method)
{
	if (method == ELFCOMPRESS_ZLIB) {
		reader->zlib = inflater__new();
	} else if (method == COMPRESSION_ZSTD) {
		reader->zstd = must_allocate(ZSTD_createDStream());
	} else {
		reader->is_damaged = true;
	}
}

static void read_compression_header(struct section_reader *reader)
{
	struct cursor *input = &reader->input;
	bool is_64_bit = reader->file->header.e_ident[EI_CLASS] == ELFCLASS64;

	refill(reader);
	start_expanding(reader, cursor__u32(input));
	cursor__bytes(input, is_64_bit ? sizeof(u32) : 0);
	reader->left = is_64_bit ? cursor__u64(input) : cursor__u32(input);
	cursor__bytes(input, is_64_bit ? sizeof(u64) : sizeof(u32));
}

/* GNU's older ".zdebug" sections start with "ZLIB" and their size, in big-endian order. */
static void read_gnu_header(struct section_reader *reader)
{
	refill(reader);
	start_expanding(reader, ELFCOMPRESS_ZLIB);
	reader->input.swapped = BYTE_ORDER != BIG_ENDIAN;
	cursor__u32(&reader->input);
	reader->left = cursor__u64(&reader->input);
}

static void use_libelf_copy(struct section_reader *reader, Elf_Scn *section)
{
	const Elf_Data *data = elf_getdata(section, NULL);

	reader->position = reader->end;
	reader->left = data && data->d_buf ? data->d_size : 0;
	if (reader->left)
		reader->input = cursor__over(data->d_buf, data->d_size, false);
}

struct section_reader *section_reader__new(const struct elf_file *file, const char *name)
{
	struct section_reader *reader = xcalloc(1, sizeof(*reader));
	AUTO_FREE char *gnu_name = xasprintf(".z%s", name + 1);
	GElf_Shdr header;
	Elf_Scn *section = elf_file__section_named(file, name, &header);

	reader->file = file;
	reader->name = name;
	if ((!section && !elf_file__section_named(file, gnu_name, &header)) ||
	    header.sh_type == SHT_NOBITS)
		return reader;
	reader->position = header.sh_offset;
	reader->end = header.sh_offset + header.sh_size;
	reader->left = header.sh_size;

	/* A relocatable file's sections are right only in memory, where they were linked. */
	if (!section)
		read_gnu_header(reader);
	else if (header.sh_flags & SHF_COMPRESSED)
		read_compression_header(reader);
	else if (file->header.e_type == ET_REL)
		use_libelf_copy(reader, section);
	reader->is_damaged |= reader->left / MOST_EXPANSION > (u64)file->status.st_size;
	return reader;
}

void section_reader__delete(struct section_reader *reader)
{
	if (!reader)
		return;
	inflater__delete(reader->zlib);
	ZSTD_freeDStream(reader->zstd);
	free(reader);
}

u64 section_reader__left(const struct section_reader *reader)
{
	return reader->left;
}

/* These fill some of @size bytes from the input, and return how many. */
static size_t expand_zlib(struct section_reader *reader, u8 *into, size_t size)
{
	ssize_t filled = inflater__run(reader->zlib, &reader->input, into, (u32)size);

	reader->is_damaged |= filled < 0;
	return (size_t)MAX(filled, 0);
}

static size_t expand_zstd(struct section_reader *reader, void *into, size_t size)
{
	ZSTD_inBuffer in = { reader->input.at, cursor__left(&reader->input), 0 };
	ZSTD_outBuffer out = { into, size, 0 };

	reader->is_damaged |= ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &in));
	reader->input.at += in.pos;
	return out.pos;
}

static size_t copy_plain(struct section_reader *reader, void *into, size_t size)
{
	size = MIN(size, cursor__left(&reader->input));
	cursor__copy(&reader->input, into, size);
	return size;
}

static void fill(struct section_reader *reader, u8 *into, size_t size)
{
	for (size_t done = 0; done < size && !reader->is_damaged;) {
		if (!cursor__left(&reader->input))
			refill(reader);

		const u8 *before = reader->input.at;
		size_t step = reader->zlib   ? expand_zlib(reader, into + done, size - done)
			      : reader->zstd ? expand_zstd(reader, into + done, size - done)
					     : copy_plain(reader, into + done, size - done);

		reader->is_damaged |= !step && reader->input.at == before;
		done += step;
	}
}

struct error *section_reader__read(struct section_reader *reader, u64 size, struct strbuf *bytes)
{
	reader->is_damaged |= size > reader->left;
	while (size && !reader->is_damaged) {
		size_t step = MIN(size, LONGEST_STEP);

		fill(reader, (u8 *)strbuf__extend(bytes, step), step);
		reader->left -= step;
		size -= step;
	}
	if (!reader->is_damaged)
		return NULL;
	reader->left = 0;
	return error__new("%s: its section %s is cut off or damaged", reader->file->path,
			  reader->name);
}

struct section_task {
	struct section_reader *reader;
	struct strbuf *contents;
};

struct section_queue {
	VECTOR(struct section_task) tasks;
	atomic_size_t next;
};

static int compare_largest_first(const void *left, const void *right)
{
	const struct section_task *a = left, *b = right;

	return COMPARE(b->reader->left, a->reader->left);
}

static struct error *read_queued(void *context, unsigned int worker UNUSED)
{
	struct section_queue *queue = context;

	for (size_t i; (i = atomic_fetch_add(&queue->next, 1)) < queue->tasks.count;) {
		struct section_task task = queue->tasks.items[i];

		TRY(section_reader__read(task.reader, task.reader->left, task.contents));
	}
	return NULL;
}

struct error *elf_file__read_sections(const struct elf_file *file, const char *const *names,
				      size_t count, unsigned int threads, struct strbuf *contents)
{
	struct section_queue queue = { 0 };
	unsigned int large = 0;

	for (size_t i = 0; i < count; i++) {
		struct section_reader *reader = section_reader__new(file, names[i]);

		large += reader->left >= LEAST_SHARED_SIZE;
		vector__push(&queue.tasks, (struct section_task){ reader, &contents[i] });
	}
	vector__sort(&queue.tasks, compare_largest_first);

	struct error *error = parallel__run(MAX(MIN(threads, large), 1), read_queued, &queue);

	vector__for_each(task, &queue.tasks)
		section_reader__delete(task->reader);
	vector__exit(&queue.tasks);
	return error;
}
