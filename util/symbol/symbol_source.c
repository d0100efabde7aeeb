// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/symbol_source.h"

#include <sys/utsname.h>

#include "symbol/elf/build_cache.h"
#include "symbol/running_kernel.h"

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

static void kernel_symbols__exit(struct kernel_symbols *symbols)
{
	kallsyms__exit(&symbols->kallsyms);
	error__free(symbols->problem);
}

void symbol_source__delete(struct symbol_source *source)
{
	if (!source)
		return;
	if (source->is_prefetching)
		pthread_join(source->prefetcher, NULL);
	kernel_symbols__exit(&source->direct);
	kernel_symbols__exit(&source->cached);
	free(source->os_release);
	free(source);
}

char *symbol_source__cached(const struct symbol_source *source, const struct build_id *id,
			    const char *item)
{
	return source->options.symfs ? NULL : build_cache__find(id, item);
}

bool symbol_source__kernel_is_running(const struct symbol_source *source)
{
	struct utsname running;

	if (source->kernel_id.size) {
		struct build_id id = running_kernel__build_id();

		return build_id__equal(&id, &source->kernel_id);
	}
	return source->os_release && !uname(&running) &&
	       !strcmp(running.release, source->os_release);
}

static struct error *load_direct(const struct symbol_source *source, struct kallsyms *kallsyms)
{
	if (!source->options.kallsyms && !symbol_source__kernel_is_running(source))
		return error__new(
			"the recorded kernel is not the one that is running; " KALLSYMS_REMEDY);
	return kallsyms__load(kallsyms, source->options.kallsyms ?: RUNNING_KALLSYMS);
}

static struct error *load_cached(const struct symbol_source *source, struct kallsyms *kallsyms)
{
	AUTO_FREE char *path = symbol_source__cached(source, &source->kernel_id, "kallsyms");

	if (!path || source->options.kallsyms ||
	    (!source->has_anchor && symbol_source__kernel_is_running(source)))
		return error__new("the recorded kernel's symbols are not cached; " KALLSYMS_REMEDY);
	return kallsyms__load(kallsyms, path);
}

static struct kernel_symbols *loaded(struct symbol_source *source, struct kernel_symbols *symbols)
{
	pthread_mutex_lock(&source->lock);
	if (!symbols->is_loaded) {
		symbols->problem = symbols == &source->cached
					   ? load_cached(source, &symbols->kallsyms)
					   : load_direct(source, &symbols->kallsyms);
		symbols->is_loaded = true;
	}
	pthread_mutex_unlock(&source->lock);
	return symbols;
}

/* The build id fixes these symbols, and a file is much quicker to read than the kernel. */
struct kernel_symbols *symbol_source__kernel(struct symbol_source *source)
{
	struct kernel_symbols *cached = loaded(source, &source->cached);

	return cached->problem ? loaded(source, &source->direct) : cached;
}

/* Modules come and go, so the running kernel knows best, unless it has another build of it. */
struct kernel_symbols *symbol_source__module(struct symbol_source *source, const char *name,
					     const struct build_id *id)
{
	struct build_id running = running_kernel__module_id(name);
	bool is_replaced = id->size && running.size && !build_id__equal(id, &running);

	if (!is_replaced && kallsyms__module(&loaded(source, &source->direct)->kallsyms, name))
		return &source->direct;
	if (is_replaced && !source->options.kallsyms)
		return loaded(source, &source->cached);
	return symbol_source__kernel(source);
}

struct kernel_symbols *symbol_source__generated(struct symbol_source *source)
{
	struct kernel_symbols *direct = loaded(source, &source->direct);

	return direct->problem ? symbol_source__kernel(source) : direct;
}

static void *prefetch(void *source)
{
	return symbol_source__kernel(source);
}

void symbol_source__prefetch(struct symbol_source *source)
{
	if (!source->is_prefetching)
		source->is_prefetching =
			!pthread_create(&source->prefetcher, NULL, prefetch, source);
}
