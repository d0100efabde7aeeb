// SPDX-License-Identifier: GPL-2.0-only
#include "script/dump.h"

#include <errno.h>

#include "base/text.h"
#include "script/side_band_text.h"
#include "session/resolver.h"

enum {
	BYTES_PER_LINE = 16,
};

struct dump {
	const struct perf_data *data;
	struct resolver resolver;
	struct record_reader reader;
	struct strbuf text;
};

static void add_bytes(struct strbuf *out, const struct record *record)
{
	static const char hex[] = "0123456789abcdef";

	strbuf__printf(out, ".\n. ... raw event: size %u bytes\n", record->size);
	for (size_t start = 0; start < record->size; start += BYTES_PER_LINE) {
		char codes[3 * BYTES_PER_LINE + 2], letters[BYTES_PER_LINE];

		memset(codes, ' ', sizeof(codes));
		memset(letters, ' ', sizeof(letters));
		for (size_t i = 0; i < BYTES_PER_LINE && start + i < record->size; i++) {
			u8 byte = record->bytes[start + i];

			codes[3 * i + 1] = hex[byte >> 4];
			codes[3 * i + 2] = hex[byte & 0xf];
			letters[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
		}
		strbuf__printf(out, ".  %04zx: ", start);
		strbuf__add(out, codes, sizeof(codes));
		strbuf__add(out, letters, sizeof(letters));
		strbuf__puts(out, "\n");
	}
	strbuf__puts(out, "\n");
}

static void add_registers(struct strbuf *out, const char *kind, const struct sample_registers *set)
{
	u64 value;

	if (!set->mask)
		return;
	strbuf__printf(out, "... %s regs: mask 0x%" PRIx64 " ABI %s\n", kind, set->mask,
		       set->abi & PERF_SAMPLE_REGS_ABI_32 ? "32-bit" : "64-bit");
	for (unsigned int number = 0; number < 64; number++)
		if (sample_registers__get(set, number, &value))
			strbuf__printf(out, ".... %-5u 0x%016" PRIx64 "\n", number, value);
}

static void add_lists(struct strbuf *out, const struct sample *sample)
{
	const struct sample_counters *counters = &sample->counters;

	if (evsel__samples(sample->stamp.evsel, PERF_SAMPLE_CALLCHAIN))
		strbuf__printf(out, "... FP chain: nr:%zu\n", sample->callchain.count);
	for (size_t i = 0; i < sample->callchain.count; i++)
		strbuf__printf(out, "..... %2zu: %016" PRIx64 "\n", i, sample->callchain.words[i]);

	if (evsel__samples(sample->stamp.evsel, PERF_SAMPLE_BRANCH_STACK)) {
		const unaligned_u64 *branch = sample->branches.words;
		size_t count = sample->branches.count / BRANCH_WORDS;

		strbuf__printf(out, "... branch stack: nr:%zu\n", count);
		for (size_t i = 0; i < count; i++, branch += BRANCH_WORDS)
			strbuf__printf(out, "..... %2zu: %016" PRIx64 " -> %016" PRIx64 "\n", i,
				       branch[0], branch[1]);
	}
	if (evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER))
		add_registers(out, "user", &sample->user_registers);
	if (evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_INTR))
		add_registers(out, "intr", &sample->interrupt_registers);

	if (!evsel__samples(sample->stamp.evsel, PERF_SAMPLE_READ))
		return;
	strbuf__puts(out, "... sample_read:\n");
	for (size_t i = 0; i < counters->count; i++) {
		const unaligned_u64 *value = counters->first_value + i * counters->stride;

		strbuf__printf(out, "..... id %016" PRIx64 ", value %016" PRIx64 "\n",
			       counters->id_after ? value[counters->id_after] : 0, *value);
	}
}

static void add_scalars(struct strbuf *out, const struct sample *sample)
{
	const struct evsel *evsel = sample->stamp.evsel;

	if (evsel__samples(evsel, PERF_SAMPLE_STACK_USER))
		strbuf__printf(out, "... ustack: size %zu\n", cursor__left(&sample->user_stack));
	if (evsel__samples(evsel, PERF_SAMPLE_WEIGHT_STRUCT))
		strbuf__printf(out, "... weight: %" PRIu64 ",0x%x,0x%x\n", sample->weight,
			       sample->instruction_latency, sample->third_weight);
	else if (evsel__samples(evsel, PERF_SAMPLE_WEIGHT))
		strbuf__printf(out, "... weight: %" PRIu64 "\n", sample->weight);
	if (evsel__samples(evsel, PERF_SAMPLE_DATA_SRC))
		strbuf__printf(out, " . data_src: 0x%" PRIx64 "\n", sample->data_source);
	if (evsel__samples(evsel, PERF_SAMPLE_PHYS_ADDR))
		strbuf__printf(out, " .. phys_addr: 0x%" PRIx64 "\n", sample->physical_address);
	if (evsel__samples(evsel, PERF_SAMPLE_TRANSACTION))
		strbuf__printf(out, "... transaction: %" PRIx64 "\n", sample->transaction);
}

static void add_sample(struct dump *dump, const struct sample *sample)
{
	struct strbuf *out = &dump->text;
	const struct stamp *stamp = &sample->stamp;
	const struct task *task = resolver__task(&dump->resolver, stamp);
	struct location code =
		resolver__locate(&dump->resolver, task, stamp->cpumode, sample->ip, stamp->time);

	strbuf__printf(out,
		       "(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64 "\n",
		       sample->misc, (s32)stamp->pid, (s32)stamp->tid, sample->ip, sample->period,
		       sample->addr);
	add_lists(out, sample);
	add_scalars(out, sample);
	strbuf__puts(out, " ... thread: ");
	text__add(out, task->comm);
	strbuf__printf(out, ":%d\n ...... dso: ", (s32)stamp->tid);
	text__add(out,
		  code.dso_id == DSO_ID_UNKNOWN
			  ? "<not found>"
			  : machine__dso(dump->resolver.machine, (u32)code.dso_id)->identity.path);
}

static void add_title(struct strbuf *out, const struct record *record, u64 offset,
		      const struct stamp *stamp)
{
	if (stamp->evsel && stamp->cpu != ID_UNKNOWN)
		strbuf__printf(out, "%u ", stamp->cpu);
	if (stamp->evsel && evsel__samples(stamp->evsel, PERF_SAMPLE_TIME))
		strbuf__printf(out, "%" PRIu64 " ", stamp->time);
	strbuf__printf(out, "%#" PRIx64 " [%#x]: PERF_RECORD_%s", offset, record->size,
		       record_type__name(record->type) ?: "UNKNOWN");
}

static void add_record(struct dump *dump, struct record *record, u64 offset)
{
	const struct evlist *evlist = &dump->data->evlist;
	struct strbuf *out = &dump->text;
	struct stamp stamp = { 0 };
	struct sample sample;
	bool is_whole = true;

	strbuf__printf(out, "\n%#" PRIx64 "@", offset);
	text__add(out, dump->data->path);
	strbuf__printf(out, " [%#x]: event: %u\n", record->size, record->type);
	add_bytes(out, record); /* first, as decoding mends a foreign byte order in place */

	if (record->type == PERF_RECORD_SAMPLE) {
		is_whole = sample__decode(&sample, evlist, record);
		add_title(out, record, offset, is_whole ? &sample.stamp : &stamp);
		if (is_whole)
			add_sample(dump, &sample);
	} else {
		if (record->type < RECORD_HEADER_ATTR)
			stamp = stamp__of_record(evlist, record);
		add_title(out, record, offset, &stamp);
		is_whole = side_band__describe(record, out);
	}
	strbuf__puts(out, is_whole ? "\n" : ": damaged\n");
}

static void dump__exit(struct dump *dump)
{
	record_reader__exit(&dump->reader);
	strbuf__exit(&dump->text);
}

static struct error *print_part(struct dump *dump, const struct data_part *part, FILE *out)
{
	struct record record;

	record_reader__seek(&dump->reader, part);
	for (u64 offset = part->start; record_reader__next(&dump->reader, &record);
	     offset = record_reader__offset(&dump->reader)) {
		strbuf__truncate(&dump->text, 0);
		add_record(dump, &record, offset);
		if (!fwrite(dump->text.bytes, dump->text.length, 1, out))
			return error__system(errno, "can't write the records");
	}
	return record_reader__error(&dump->reader, dump->data->path);
}

struct error *dump__print(const struct session *session, FILE *out)
{
	GUARD(dump__exit) struct dump dump = { .data = session->data };

	resolver__init(&dump.resolver, session->machine);
	record_reader__init(&dump.reader, session->data);
	vector__for_each(part, &session->data->parts)
		TRY(print_part(&dump, part, out));
	return NULL;
}
