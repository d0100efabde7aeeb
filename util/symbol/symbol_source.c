// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/symbol_source.h"

#include <elf.h>
#include <sys/utsname.h>

#include "base/cursor.h"
#include "base/file.h"

#define KALLSYMS_REMEDY "give --kallsyms a copy of the recorded machine's /proc/kallsyms"

struct symbol_source *symbol_source__new(const struct symbol_options *options,
					 const char *os_release, struct notes *notes)
{
	struct symbol_source *source = xmalloc(sizeof(*source));

	*source = (struct symbol_source){
		.options = *options,
		.os_release = os_release ? xstrdup(os_release) : NULL,
		.notes = notes,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	return source;
}

void symbol_source__delete(struct symbol_source *source)
{
	if (!source)
		return;
	if (source->is_prefetching)
		pthread_join(source->prefetcher, NULL);
	kallsyms__exit(&source->kallsyms);
	error__free(source->problem);
	free(source->os_release);
	free(source);
}

static struct build_id running_kernel_id(void)
{
	AUTO_STRBUF bytes = { 0 };

	error__free(file__read_all("/sys/kernel/notes", &bytes));
	for (struct cursor notes = cursor__over(strbuf__text(&bytes), bytes.length, false);;) {
		u64 name_size = cursor__u32(&notes), size = cursor__u32(&notes);
		u32 type = cursor__u32(&notes);
		const char *name = cursor__bytes(&notes, (name_size + 3) & ~3ULL);
		const void *id = cursor__bytes(&notes, (size + 3) & ~3ULL);

		if (notes.overrun)
			return (struct build_id){ 0 };
		if (type == NT_GNU_BUILD_ID && name_size == 4 && !memcmp(name, "GNU", 4))
			return build_id__from(id, size);
	}
}

static bool recorded_kernel_is_running(const struct symbol_source *source)
{
	struct utsname running;

	if (source->kernel_id.size) {
		struct build_id id = running_kernel_id();

		return build_id__equal(&id, &source->kernel_id);
	}
	return source->os_release && !uname(&running) &&
	       !strcmp(running.release, source->os_release);
}

static struct error *load_kallsyms(struct symbol_source *source)
{
	if (!source->options.kallsyms && !recorded_kernel_is_running(source))
		return error__new(
			"the recorded kernel is not the one that is running; " KALLSYMS_REMEDY);
	return kallsyms__load(&source->kallsyms, source->options.kallsyms ?: "/proc/kallsyms");
}

struct kallsyms *symbol_source__kallsyms(struct symbol_source *source)
{
	pthread_mutex_lock(&source->lock);
	if (!source->is_loaded)
		source->problem = load_kallsyms(source);
	source->is_loaded = true;
	pthread_mutex_unlock(&source->lock);
	return &source->kallsyms;
}

static void *prefetch(void *source)
{
	return symbol_source__kallsyms(source);
}

void symbol_source__prefetch(struct symbol_source *source)
{
	if (!source->is_prefetching)
		source->is_prefetching =
			!pthread_create(&source->prefetcher, NULL, prefetch, source);
}
