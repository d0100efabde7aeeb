// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the sort keys that a sample's thread and stack don't decide: its CPU, time, cgroup,
 * parallelism and tracepoint fields. Samples that agree in those are one *class* (hists/stacks.h).
 */
#pragma once

#include "execution/passes/parallelism.h"
#include "hists/stacks.h"
#include "names/payload/payload.h"
#include "report/options.h"
#include "session/cgroups.h"

/* What is no sort key is 0 or empty. */
struct sample_class {
	u64 time, cgroup;
	u32 cpu, parallelism;
	char texts[]; /* the trace output, and then the value of each field; each ends with a NUL */
};

/* All zeros is closed. */
struct sample_keys {
	const struct report_options *options;
	struct task_cgroups cgroups;
	struct parallelism parallelism;
	bool needs_parallelism;
	struct payload_formats formats;
	pthread_mutex_t lock;
	struct interner classes;
};

/* It may scan the recording. @keys needs sample_keys__exit() even if this fails. */
MUST_CHECK struct error *sample_keys__init(struct sample_keys *keys, struct analysis_input *input,
					   const struct report_options *options);
void sample_keys__exit(struct sample_keys *keys);

/* It is all zeros if the options have no such key. */
struct sample_classifier sample_keys__classifier(struct sample_keys *keys);

const struct sample_class *sample_keys__class(const struct sample_keys *keys, u32 id);

typedef VECTOR(const char *) field_names;

/* Appends the names of the tracepoint's fields that are sort keys, in their order. */
void sample_keys__field_names(const struct sample_keys *keys, const struct evsel *evsel,
			      field_names *names);
