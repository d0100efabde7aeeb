// SPDX-License-Identifier: GPL-2.0-only
#include "record/settings.h"

#include <string.h>

#include "record/clock.h"
#include "record/kernel_files.h"
#include "record/registers.h"

enum {
	USUAL_FREQUENCY = 4000
};

static bool counts_occurrences(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;
}

static void set_rate(struct perf_event_attr *attr, const struct record_settings *settings)
{
	if (!attr->sample_period) {
		attr->freq =
			!settings->period && (settings->frequency || !counts_occurrences(attr));
		if (attr->freq)
			attr->sample_freq = settings->frequency ?: USUAL_FREQUENCY;
		else
			attr->sample_period = settings->period ?: 1;
	}
	/* With this field and a fixed period, the kernel would sample every software event. */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static void set_stacks(struct perf_event_attr *attr, struct stack_choice stacks)
{
	bool copies = stacks.method == STACKS_SNAPSHOT || stacks.method == STACKS_REDACTED_SNAPSHOT;

	/* The term max-stack= asks for stacks by itself. */
	if (stacks.method == STACKS_NONE ||
	    (stacks.method == STACKS_AS_OTHERS && !attr->sample_max_stack))
		return;
	if (stacks.method == STACKS_BRANCH_RECORDS && !attr->branch_sample_type)
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_NO_FLAGS;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = attr->sample_max_stack ?: stacks.most_frames;
	attr__restrict_callchain(attr);

	/* The kernel would use this limit anyway. Reports need it to tell which stacks it cut. */
	if (!attr->sample_max_stack) {
		long limit = kernel_setting__read("perf_event_max_stack");

		attr->sample_max_stack = (u16)MIN(limit, UINT16_MAX);
	}
	if (!copies)
		return;
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = registers__all();
	attr->sample_stack_user = stacks.snapshot_size ?: USUAL_SNAPSHOT_SIZE;
	attr->exclude_callchain_user = 1;
}

static u64 fields_of(const struct record_settings *settings, const struct perf_event_attr *attr)
{
	const struct {
		bool is_wanted;
		u64 fields;
	} choices[] = {
		{ settings->with_address, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC },
		{ settings->with_weight, PERF_SAMPLE_WEIGHT },
		{ settings->with_physical_address, PERF_SAMPLE_PHYS_ADDR },
		{ settings->with_data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE },
		{ settings->with_code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE },
		{ settings->with_cgroups, PERF_SAMPLE_CGROUP },
		{ settings->user_registers, PERF_SAMPLE_REGS_USER },
		{ attr->sample_regs_intr, PERF_SAMPLE_REGS_INTR },
		{ attr->branch_sample_type, PERF_SAMPLE_BRANCH_STACK },
		{ settings->with_cpu || record_settings__is_system_wide(settings),
		  PERF_SAMPLE_CPU },
		{ settings->with_raw || attr->type == PERF_TYPE_TRACEPOINT,
		  PERF_SAMPLE_RAW | PERF_SAMPLE_CPU },
	};
	u64 fields = attr->sample_type;

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		fields |= choices[i].is_wanted ? choices[i].fields : 0;
	return fields & PERF_SAMPLE_WEIGHT_STRUCT ? fields & ~(u64)PERF_SAMPLE_WEIGHT : fields;
}

/* What the user's options ask of every event that samples. */
static void apply_choices(struct event *event, const struct record_settings *settings)
{
	struct perf_event_attr *attr = &event->attr;

	if (settings->only_user || settings->only_kernel) {
		attr->exclude_user = settings->only_kernel;
		attr->exclude_kernel = settings->only_user;
		event->has_privilege = true;
	}
	if (!event__is_dummy(event)) {
		attr->sample_regs_intr |= settings->interrupt_registers;
		attr->branch_sample_type = attr->branch_sample_type ?: settings->branch_types;
	}
	attr->sample_regs_user |= settings->user_registers;
	attr->exclude_callchain_kernel |= settings->only_user_stacks;
	attr->exclude_callchain_user |= settings->only_kernel_stacks;
	if (settings->with_thread_counts) {
		attr->inherit_stat = 1;
		attr->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	}
	set_rate(attr, settings);
	set_stacks(attr,
		   event->stacks.method == STACKS_AS_OTHERS ? settings->stacks : event->stacks);
	attr->sample_type = fields_of(settings, attr);
}

static void complete(struct event *event, const struct event *leader,
		     const struct record_settings *settings)
{
	struct perf_event_attr *attr = &event->attr;
	bool follows_command =
		!record_settings__attaches(settings) && !record_settings__is_system_wide(settings);

	attr->size = sizeof(*attr);
	attr->sample_id_all = 1;

	attr->inherit = record_settings__inherits(settings);
	attr->disabled = event == leader;
	attr->enable_on_exec = event == leader && follows_command &&
			       (event__is_dummy(event) || !settings->control.starts_paused);
	attr->read_format |= PERF_FORMAT_ID | READ_FORMAT_LOST;
	attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	if (event->is_synthesized) {
		attr->inherit = attr->enable_on_exec = 0;
		return;
	}
	apply_choices(event, settings);
	if (!leader->samples_by_leader)
		return;
	attr->read_format |= PERF_FORMAT_GROUP;
	attr->sample_type |= PERF_SAMPLE_READ;
	if (event != leader) {
		attr->freq = 0;
		attr->sample_period = 0;
	}
}

/* Upstream's unwinder finds a binary's base and its tables through mappings that hold no code. */
static bool wants_data_mappings(const struct event *event)
{
	return event->needs_data_mappings ||
	       (event->stacks.method != STACKS_REDACTED_SNAPSHOT &&
		event->attr.sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER));
}

u32 record_settings__apply(const struct record_settings *settings, event_list *events)
{
	bool is_partial = events->items[0].cpus || events->items[0].cgroup || settings->cpus ||
			  control_options__may_pause(&settings->control);
	u32 tracker = is_partial ? event_list__add_dummy(events, "dummy:u") : 0;
	bool needs_data_mappings = false, shares_clock = false;

	vector__for_each(event, events) {
		complete(event, &events->items[event->leader], settings);
		needs_data_mappings |= wants_data_mappings(event);
		shares_clock |= event->is_synthesized;
	}

	/* Every record must say whose it is. A source can't read the kernel's default clock. */
	vector__for_each(event, events) {
		if (events->count > 1 || settings->with_identifier)
			event->attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
		event->attr.use_clockid = shares_clock || settings->clock.is_chosen;
		event->attr.clockid = shares_clock ? SHARED_CLOCK : settings->clock.id;
	}

	struct perf_event_attr *attr = &events->items[tracker].attr;

	attr->mmap = attr->mmap2 = attr->build_id = 1;
	attr->comm = attr->comm_exec = attr->task = 1;
	attr->mmap_data = needs_data_mappings;
	attr->context_switch |= settings->with_switches;
	attr->namespaces = settings->with_namespaces;
	attr->cgroup = settings->with_cgroups;
	return tracker;
}
