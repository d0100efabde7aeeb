// SPDX-License-Identifier: GPL-2.0-only
/* The recording builder's events and features, and the two layouts of the whole. */
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "recording_parts.h"

enum {
	FIRST_TRACEPOINT_ID = 500,
	COMPRESSED_STEP = 100,	/* no multiple of 8, so that records straddle */
	NODE_COUNT_OFFSET = 16, /* in the memory topology */
};

struct recording *recording__create(const struct built_recording *options)
{
	struct recording *recording = xcalloc(1, sizeof(*recording));

	recording->options = *options;
	recording->options.attr_size = options->attr_size ?: sizeof(struct perf_event_attr);
	recording->records.swapped = options->swapped;
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		recording->features[i].swapped = options->swapped;

	recording->path = xasprintf("%s/perfline-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (close(mkstemp(recording->path)))
		abort();
	return recording;
}

void recording__delete(struct recording **deleting)
{
	struct recording *recording = MOVE(*deleting);

	if (!recording)
		return;
	vector__for_each(event, &recording->events) {
		free(event->name);
		free(event->fields);
	}
	vector__exit(&recording->events);
	sink__exit(&recording->records);
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		sink__exit(&recording->features[i]);
	unlink(recording->path);
	free(recording->path);
	free(recording);
}

u32 recording__add_event(struct recording *recording, const struct built_event *event)
{
	struct recorded_event added = { .attr = event->attr, .name = xstrdup(event->name ?: "") };
	u32 index = (u32)recording->events.count;

	added.attr.size = recording->options.attr_size;
	added.attr.sample_id_all = !event->lacks_stamps;
	if (!added.attr.sample_type)
		added.attr.sample_type = USUAL_FIELDS | (event->fields ? PERF_SAMPLE_RAW : 0);
	if (event->fields) {
		added.fields = xstrdup(event->fields);
		added.attr.type = PERF_TYPE_TRACEPOINT;
		added.attr.config = FIRST_TRACEPOINT_ID + index;
	}
	vector__push(&recording->events, added);
	return index;
}

static void put_string(struct sink *out, const char *text)
{
	sink__u32(out, whole_words(strlen(text) + 1));
	sink__text(out, text);
}

/* The feature is a list that begins with its @count, which has just grown by one. */
static struct sink *extend_list(struct recording *recording, enum feature feature, u32 count)
{
	struct sink *out = &recording->features[feature];

	if (count == 1)
		sink__u32(out, 0);
	sink__set(out, 0, count, sizeof(u32));
	return out;
}

void recording__group(struct recording *recording, const char *name, u32 leader, u32 size)
{
	struct sink *out = extend_list(recording, FEATURE_GROUPS, ++recording->groups);

	put_string(out, name ?: "{anon_group}");
	sink__u32(out, leader);
	sink__u32(out, size);
}

void recording__string(struct recording *recording, enum feature feature, const char *text)
{
	put_string(&recording->features[feature], text);
}

void recording__number(struct recording *recording, u32 feature, u64 number, size_t size)
{
	sink__number(&recording->features[feature], number, size);
}

void recording__cpus(struct recording *recording, u32 count)
{
	recording__number(recording, FEATURE_CPU_COUNT, count, sizeof(u32));
	recording__number(recording, FEATURE_CPU_COUNT, count, sizeof(u32));
}

void recording__add_node(struct recording *recording, const struct built_node *node)
{
	struct sink *out = extend_list(recording, FEATURE_NUMA_TOPOLOGY, ++recording->nodes);

	sink__u32(out, node->node);
	sink__u64(out, node->total_kb);
	sink__u64(out, node->free_kb);
	put_string(out, node->cpus);

	out = &recording->features[FEATURE_MEMORY_TOPOLOGY];
	if (recording->nodes == 1) {
		sink__u64(out, 1);
		sink__u64(out, 1 << 30);
		sink__u64(out, 0);
	}
	sink__set(out, NODE_COUNT_OFFSET, recording->nodes, sizeof(u64));
	sink__u64(out, node->node);
	sink__u64(out, 64);
	sink__u64(out, 64);
	sink__u64(out, node->memory_blocks);
}

void recording__add_build_id(struct recording *recording, const struct built_build_id *entry)
{
	struct sink *out = &recording->features[FEATURE_BUILD_ID];
	size_t start =
		sink__begin(out, RECORD_HEADER_BUILD_ID,
			    (entry->cpumode ?: PERF_RECORD_MISC_USER) | MISC_BUILD_ID_HAS_SIZE);

	sink__u32(out, ID_UNKNOWN);
	sink__padded(out, entry->id.bytes, entry->id.size, BUILD_ID_MAX);
	sink__padded(out, &(u8){ (u8)entry->id.size }, 1, sizeof(u32));
	sink__text(out, entry->path);
	sink__end(out, start);
}

/* The bit-fields, as a big-endian compiler would lay them out: from the top of the word down. */
static u64 big_endian_flags(u64 flags)
{
	const unsigned int precise_at = 15;
	u64 mirrored = (flags >> precise_at & 3) << (62 - precise_at);

	for (unsigned int bit = 0; bit < 64; bit++)
		if (bit != precise_at && bit != precise_at + 1)
			mirrored |= (flags >> bit & 1) << (63 - bit);
	return mirrored;
}

static void put_attr(struct sink *out, const struct perf_event_attr *attr)
{
	AUTO_SINK all = { .swapped = out->swapped };
	u64 flags;

	memcpy(&flags,
	       (const u8 *)attr + offsetof(struct perf_event_attr, read_format) + sizeof(u64),
	       sizeof(flags));
#define PUT(member) sink__number(&all, (u64)attr->member, sizeof(attr->member))
	PUT(type);
	PUT(size);
	PUT(config);
	PUT(sample_period);
	PUT(sample_type);
	PUT(read_format);
	sink__u64(&all, out->swapped ? big_endian_flags(flags) : flags);
	PUT(wakeup_events);
	PUT(bp_type);
	PUT(config1);
	PUT(config2);
	PUT(branch_sample_type);
	PUT(sample_regs_user);
	PUT(sample_stack_user);
	PUT(clockid);
	PUT(sample_regs_intr);
#undef PUT
	sink__padded(out, all.bytes.bytes, MIN(all.bytes.length, attr->size), attr->size);
}

static void put_descriptions(struct sink *out, const struct recording *recording)
{
	sink__u32(out, recording->events.count);
	sink__u32(out, recording->options.attr_size);
	for (size_t i = 0; i < recording->events.count; i++) {
		put_attr(out, &recording->events.items[i].attr);
		sink__u32(out, 1);
		put_string(out, recording->events.items[i].name);
		sink__u64(out, EVENT_ID(i));
	}
}

static void put_named_file(struct sink *out, const char *name, size_t name_size, bool is_counted,
			   const char *text)
{
	sink__padded(out, name, name_size, name_size + 1);
	if (is_counted)
		sink__u32(out, 1);
	sink__u64(out, strlen(text));
	strbuf__puts(&out->bytes, text);
}

/* Each tracepoint is a system of one event. */
static void put_system(struct sink *out, const struct recorded_event *event)
{
	static const char common[] = FIELD("unsigned short common_type", 0, 2, 0)
		FIELD("unsigned char common_flags", 2, 1, 0)
			FIELD("unsigned char common_preempt_count", 3, 1, 0)
				FIELD("int common_pid", 4, 4, 1);
	size_t system_size = strcspn(event->name, ":");
	AUTO_FREE char *text = xasprintf(
		"name: %s\nID: %" PRIu64 "\nformat:\n%s\n%s\nprint fmt: \"%%d\", REC->common_pid\n",
		event->name + system_size + 1, (u64)event->attr.config, common, event->fields);

	put_named_file(out, event->name, system_size, true, text);
}

static void put_tracing_data(struct sink *out, const struct recording *recording)
{
	static const char magic[] = "\027\010\104tracing0.6";
	u32 systems = 0;

	vector__for_each(event, &recording->events)
		systems += event->fields != NULL;
	if (!systems)
		return;

	strbuf__add(&out->bytes, magic, sizeof(magic));
	sink__number(out, out->swapped, 1);
	sink__number(out, recording->options.is_32_bit ? 4 : 8, 1);
	sink__u32(out, 4096);
	put_named_file(out, "header_page", strlen("header_page"), false, "");
	put_named_file(out, "header_event", strlen("header_event"), false, "");
	sink__u32(out, 0);
	sink__u32(out, systems);
	vector__for_each(event, &recording->events)
		if (event->fields)
			put_system(out, event);

	/* No kernel symbols, printk formats or task names. */
	strbuf__repeat(&out->bytes, 0, whole_words(out->bytes.length + 16) - out->bytes.length);
}

static struct sink *fresh_feature(struct recording *recording, enum feature feature)
{
	sink__exit(&recording->features[feature]);
	return &recording->features[feature];
}

static void derive_features(struct recording *recording)
{
	put_descriptions(fresh_feature(recording, FEATURE_EVENT_DESCRIPTIONS), recording);
	put_tracing_data(fresh_feature(recording, FEATURE_TRACING_DATA), recording);
	if (!recording->options.compression)
		return;

	/* Its version, method, level, ratio and ring size. */
	struct sink *out = fresh_feature(recording, FEATURE_COMPRESSED);

	for (int i = 0; i < 4; i++)
		sink__u32(out, 1);
	sink__u32(out, 1 << 20);
}

static void put_records(struct sink *out, const struct recording *recording)
{
	const struct strbuf *plain = &recording->records.bytes;
	u32 type = recording->options.compression;

	if (!type) {
		strbuf__add(&out->bytes, plain->bytes, plain->length);
		return;
	}

	ZSTD_CCtx *stream = must_allocate(ZSTD_createCCtx());

	for (size_t at = 0; at < plain->length; at += COMPRESSED_STEP) {
		u8 packed[2 * COMPRESSED_STEP];
		ZSTD_inBuffer from = { plain->bytes + at, MIN(plain->length - at, COMPRESSED_STEP),
				       0 };
		ZSTD_outBuffer to = { packed, sizeof(packed), 0 };
		size_t start = sink__begin(out, type, 0);

		if (ZSTD_compressStream2(stream, &to, &from, ZSTD_e_flush))
			abort();
		if (type == RECORD_COMPRESSED2)
			sink__u64(out, to.pos);
		sink__padded(out, packed, to.pos,
			     type == RECORD_COMPRESSED2 ? whole_words(to.pos) : to.pos);
		sink__end(out, start);
		sink__end(out, sink__begin(out, RECORD_FINISHED_ROUND, 0));
	}
	ZSTD_freeCCtx(stream);
}

static void put_feature_record(struct sink *out, u32 feature, const struct strbuf *contents)
{
	if (feature == FEATURE_TRACING_DATA) {
		size_t start = sink__begin(out, RECORD_HEADER_TRACING_DATA, 0);

		sink__u32(out, contents->length);
		sink__u32(out, 0);
		sink__end(out, start);
	}
	if (feature == FEATURE_TRACING_DATA || feature == FEATURE_BUILD_ID) {
		strbuf__add(&out->bytes, contents->bytes, contents->length);
		return;
	}

	size_t start = sink__begin(out, RECORD_HEADER_FEATURE, 0);

	sink__u64(out, feature);
	strbuf__add(&out->bytes, contents->bytes, contents->length);
	sink__end(out, start);
}

static void put_pipe(struct sink *out, const struct recording *recording)
{
	sink__u64(out, PIPE_HEADER_SIZE);
	for (size_t i = 0; i < recording->events.count; i++) {
		size_t start = sink__begin(out, RECORD_HEADER_ATTR, 0);

		put_attr(out, &recording->events.items[i].attr);
		sink__u64(out, EVENT_ID(i));
		sink__end(out, start);
	}
	for (u32 i = 0; i < FEATURE_LIMIT; i++)
		if (recording->features[i].bytes.length)
			put_feature_record(out, i, &recording->features[i].bytes);
	put_records(out, recording);
}

static void put_section(struct sink *out, u64 offset, u64 size)
{
	sink__u64(out, offset);
	sink__u64(out, size);
}

static void put_feature_bits(struct sink *out, const struct recording *recording)
{
	size_t width = recording->options.is_32_bit ? 32 : 64;

	for (size_t first = 0; first < FEATURE_LIMIT; first += width) {
		u64 bits = 0;

		for (size_t bit = 0; bit < width; bit++)
			bits |= (u64)(recording->features[first + bit].bytes.length > 0) << bit;
		sink__number(out, bits, width / 8);
	}
}

static void put_feature_sections(struct sink *out, const struct recording *recording)
{
	size_t entry = out->bytes.length;

	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		if (recording->features[i].bytes.length)
			put_section(out, 0, recording->features[i].bytes.length);
	for (size_t i = 0; i < FEATURE_LIMIT; i++) {
		const struct strbuf *contents = &recording->features[i].bytes;

		if (!contents->length)
			continue;
		sink__set(out, entry, out->bytes.length, sizeof(u64));
		strbuf__add(&out->bytes, contents->bytes, contents->length);
		entry += FILE_SECTION_SIZE;
	}
}

static void put_file(struct sink *out, const struct recording *recording)
{
	AUTO_SINK records = { .swapped = out->swapped };
	u64 events = recording->events.count;
	u64 entry_size = recording->options.attr_size + FILE_SECTION_SIZE;
	u64 attrs_at = FILE_HEADER_SIZE + events * sizeof(u64);

	put_records(&records, recording);
	sink__u64(out, FILE_HEADER_SIZE);
	sink__u64(out, entry_size);
	put_section(out, attrs_at, events * entry_size);
	put_section(out, attrs_at + events * entry_size,
		    recording->options.is_killed ? 0 : records.bytes.length);
	put_section(out, 0, 0);
	put_feature_bits(out, recording);

	for (u64 i = 0; i < events; i++)
		sink__u64(out, EVENT_ID(i));
	for (u64 i = 0; i < events; i++) {
		put_attr(out, &recording->events.items[i].attr);
		put_section(out, FILE_HEADER_SIZE + i * sizeof(u64), sizeof(u64));
	}
	strbuf__add(&out->bytes, records.bytes.bytes, records.bytes.length);
	if (!recording->options.is_killed)
		put_feature_sections(out, recording);
}

const char *recording__write(struct recording *recording)
{
	AUTO_SINK out = { .swapped = recording->options.swapped };
	AUTO_CLOSE int fd = open(recording->path, O_WRONLY | O_TRUNC | O_CLOEXEC);

	derive_features(recording);
	sink__u64(&out, FILE_MAGIC);
	(recording->options.is_pipe ? put_pipe : put_file)(&out, recording);
	if (!file__write_all(fd, out.bytes.bytes, out.bytes.length))
		abort();
	return recording->path;
}
