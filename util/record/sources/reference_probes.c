// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/reference_probes.h"

#include <ctype.h>

#include "arch/architecture.h"
#include "base/file.h"
#include "base/str.h"

enum {
	SNAPSHOT_SIZE = 4096,

	/* An event's name may have 63 characters, with its kind and its number. */
	LONGEST_LABEL = 48,
};

void reference_probes__exit(struct reference_probes *probes)
{
	probed_places__exit(&probes->returns);
}

static const char *register_name(u8 number)
{
	const struct architecture *host = architecture__host();

	return host->perf_names[host->perf_numbers[number]];
}

static char *object_field(u8 number)
{
	return xasprintf(REFERENCE_OBJECT_FIELD "=%%%s", register_name(number));
}

/* The fields that tell which call a probe is in, while the function has no frame. */
static char *call_fields(void)
{
	const struct architecture *host = architecture__host();
	const char *stack = register_name(host->stack_pointer);

	if (host->pushed_by_call)
		return xasprintf(REFERENCE_FRAME_FIELD "=%%%s " REFERENCE_CALLER_FIELD "=+0(%%%s)",
				 stack, stack);
	return xasprintf(REFERENCE_FRAME_FIELD "=%%%s " REFERENCE_CALLER_FIELD "=%%%s", stack,
			 register_name(host->link_register));
}

/* The same, once the call has returned. */
static char *returned_call_fields(void)
{
	const struct architecture *host = architecture__host();

	return xasprintf(REFERENCE_FRAME_FIELD "=%%%s " REFERENCE_CALLER_FIELD "=%%%s",
			 register_name(host->stack_pointer), register_name(host->program_counter));
}

/* Go's own functions, whose names have a package, take their first argument where C returns. */
static u8 first_argument(const struct traced_function *function)
{
	const struct architecture *host = architecture__host();

	return function->binary->is_go && strchr(function->symbol->raw_name, '.')
		       ? host->result
		       : host->arguments[0];
}

static struct error *place(struct reference_probes *probes, const char *name,
			   struct probe_point point, const char *fields)
{
	AUTO_CLOSE int fd = -1;

	TRY(file__open_regular(point.binary->path, &fd));
	return uprobe_group__add(
		probes->group,
		&(struct uprobe){ name, fd,
				  segment_list__offset(&point.binary->segments, point.address),
				  fields });
}

static struct error *record_event(struct reference_probes *probes, const char *name, bool has_stack)
{
	AUTO_FREE char *tracepoint = xasprintf("%s:%s", probes->group->name, name);

	TRY(event_list__parse(probes->events, &(struct event_sources){ 0 }, tracepoint));

	struct event *event = vector__last(probes->events);

	event->attr.sample_period = 1;
	event->attr.exclude_callchain_kernel = 1;
	event->stacks = has_stack ? record_settings__stack_copy(probes->settings, SNAPSHOT_SIZE)
				  : (struct stack_choice){ .method = STACKS_NONE };
	return NULL;
}

static struct error *add_event(struct reference_probes *probes,
			       const struct traced_function *function, enum reference_probe kind,
			       const struct probe_point *points, size_t count, const char *fields)
{
	AUTO_FREE char *name = xasprintf("%s%.*s_%zu_%.*s", reference_probe__name(kind),
					 function->is_inlined, &(char){ REFERENCE_INLINED_MARK },
					 probes->event_count++, LONGEST_LABEL, function->label);

	for (char *at = name; *at; at++)
		*at = isalnum((u8)*at) ? *at : '_';
	for (size_t i = 0; i < count; i++)
		TRY(place(probes, name, points[i], fields));
	return record_event(probes, name, kind != PROBE_FREE);
}

static struct error *add_entry_event(struct reference_probes *probes,
				     const struct traced_function *function,
				     enum reference_probe kind, const char *fields)
{
	struct probe_point entry = { .binary = function->binary };

	TRY(probe_points__entry(function->binary, function->symbol, &entry.address));
	return add_event(probes, function, kind, &entry, 1, fields);
}

/* Constructors often end in the same code, so they share one event for their returns. */
static struct error *add_returns(struct reference_probes *probes, const probe_point_list *points,
				 bool are_in_caller)
{
	const struct architecture *host = architecture__host();
	AUTO_FREE char *name = xasprintf("%s_0_any", reference_probe__name(PROBE_RETURN));
	AUTO_FREE char *object = object_field(host->result);
	AUTO_FREE char *call = are_in_caller ? returned_call_fields() : call_fields();
	AUTO_FREE char *fields = xasprintf("%s %s " REFERENCE_POPPED_FIELD "=\\%d", object, call,
					   are_in_caller ? host->pushed_by_call : 0);

	vector__for_each(point, points) {
		const struct binary *binary = point->binary;
		struct probed_place where = { binary->status.st_dev, binary->status.st_ino,
					      segment_list__offset(&binary->segments,
								   point->address) };
		bool is_new;

		probed_places__claim(&probes->returns, where, &is_new);
		if (!is_new)
			continue;
		TRY(place(probes, name, *point, fields));
		if (map__count(&probes->returns) == 1)
			TRY(record_event(probes, name, false));
	}
	return NULL;
}

static struct error *add_constructor(struct reference_probes *probes,
				     const struct traced_function *function)
{
	GUARD(function_exits__exit) struct function_exits exits = { 0 };
	AUTO_FREE probe_point_list after_calls = { 0 };
	AUTO_FREE char *object = object_field(architecture__host()->result);
	AUTO_FREE char *call = call_fields();

	probe_points__exits(function->binary, function->symbol, probes->binaries, &exits);
	if (!exits.returns.count && !exits.is_open)
		return error__new("it never returns");
	if (!exits.leaves && !exits.is_open)
		return add_event(probes, function, PROBE_MADE, exits.returns.items,
				 exits.returns.count, object);

	/* Wherever the constructor ends, it comes back to the instruction after its call. */
	for (size_t i = 0; exits.is_open && i < probes->binaries->count; i++)
		probe_points__after_calls(probes->binaries->items[i], function->binary,
					  function->symbol, &after_calls);
	TRY(add_entry_event(probes, function, exits.is_open ? PROBE_OPEN_START : PROBE_START,
			    call));
	TRY(add_returns(probes, &exits.returns, false));
	return add_returns(probes, &after_calls, true);
}

struct error *reference_probes__add(struct reference_probes *probes,
				    const struct traced_function *function)
{
	static const enum reference_probe kinds[] = { [REFERENCE_GET] = PROBE_GET,
						      [REFERENCE_PUT] = PROBE_PUT,
						      [REFERENCE_FREE] = PROBE_FREE };

	if (function->binary->machine != architecture__host()->machine)
		return error__new("it is code for another processor");
	if (function->role == REFERENCE_NEW)
		return add_constructor(probes, function);

	AUTO_FREE char *object = object_field(first_argument(function));

	return add_entry_event(probes, function, kinds[function->role], object);
}
