// SPDX-License-Identifier: GPL-2.0-only
#include "data/env.h"

#include "base/str.h"

void env__exit(struct env *env)
{
	vector__for_each(node, &env->numa_nodes)
		vector__exit(&node->cpus);
	vector__exit(&env->command_line);
	vector__exit(&env->build_ids);
	vector__exit(&env->numa_nodes);
	vector__exit(&env->memory_ranges);
	vector__exit(&env->pmus);
	vector__exit(&env->omissions);
	vector__exit(&env->cpus);
	vector__exit(&env->package_cpu_lists);
	vector__exit(&env->core_cpu_lists);
	arena__exit(&env->arena);
}

/* An x86 CPU's id is "VENDOR,FAMILY,MODEL,STEPPING". Family 25 also has Zen 4. */
bool env__is_zen3(const struct env *env)
{
	const char *digits = str__after(env->cpuid ?: "", "AuthenticAMD,25,");
	unsigned long model = strtoul(digits ?: "", NULL, 10);

	return digits && (model <= 0x0f || (model >= 0x20 && model <= 0x5f));
}

static const struct {
	const char *what, *remedy;
} omission_words[OMISSION_REASONS] = {
	[OMITTED_PRIVILEGED] = { "is setuid or unreadable, so the kernel stopped recording it",
				 "start it first, and attach to it as root with -p" },
	[OMITTED_LEFT_RUNNING] = { "outlived the command, and was not followed",
				   "attach to it with -p, or keep it in the foreground" },
	[OMITTED_REFUSED] = { "is another user's or setuid, and was not recorded",
			      "record as root" },
};

void env__add_omission(struct env *env, enum omission_reason reason, u32 pid, const char *name)
{
	vector__push(&env->omissions,
		     (struct env_omission){ reason, pid, arena__strdup(&env->arena, name),
					    arena__printf(&env->arena, "process %u (%s) %s", pid,
							  name, omission_words[reason].what) });
}

void env__warn_of_omissions(const struct env *env, struct notes *notes)
{
	for (enum omission_reason reason = 0; reason < OMISSION_REASONS; reason++) {
		const struct env_omission *first = NULL;
		size_t count = 0;

		vector__for_each(omission, &env->omissions) {
			if (omission->reason == reason && !count++)
				first = omission;
		}
		if (count == 1)
			notes__warn(notes, "%s; %s", first->text, omission_words[reason].remedy);
		else if (count)
			notes__warn(notes, "%s (and %zu more like it); %s", first->text, count - 1,
				    omission_words[reason].remedy);
	}
}

void env__add_numa_node(struct env *env, struct env_numa_node node)
{
	range_list__parse(&node.cpus, node.cpu_list);
	vector__push(&env->numa_nodes, node);
}

void env__add_memory_block(struct env *env, u32 node, u64 block)
{
	u64 size = env->memory_block_size, start = block * size;
	struct env_memory_range *last =
		env->memory_ranges.count ? vector__last(&env->memory_ranges) : NULL;

	if (last && last->node == node && last->end == start)
		last->end += size;
	else
		vector__push(&env->memory_ranges,
			     (struct env_memory_range){ start, start + size, node });
}

static int compare_memory_ranges(const void *first, const void *second)
{
	const struct env_memory_range *a = first, *b = second;

	return ORDER_BY(COMPARE(a->start, b->start), COMPARE(a->node, b->node));
}

void env__sort_memory(struct env *env)
{
	vector__sort(&env->memory_ranges, compare_memory_ranges);
}
