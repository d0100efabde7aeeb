// SPDX-License-Identifier: GPL-2.0-only
#include "record/synthesize.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "base/str.h"
#include "data/encode.h"
#include "record/cgroups.h"
#include "record/kernel_files.h"
#include "record/procfs.h"
#include "symbol/elf/file.h"
#include "symbol/running_kernel.h"

enum {
	PATH_LIMIT = 4095 /* as in the kernel's own records */
};

/* An MMAP2 record, from its header to its path. */
struct mmap_body {
	u32 pid, tid;
	u64 start, length, page_offset;
	union {
		struct {
			struct file_key file;
			u64 generation;
		};
		struct {
			u8 id_size, reserved[3];
			u8 id[BUILD_ID_MAX];
		};
	};
	u32 protection, flags;
};

struct new_record {
	u32 type;
	u16 misc;
	const void *body;
	size_t body_size;
	const char *text; /* follows the body, or is NULL */
	struct made_stamp stamp;
};

/* One word of a record, which is written if the attributes sample its field. */
struct sampled_word {
	u64 field;
	const void *word;
};

static void add_sampled(struct strbuf *out, const struct perf_event_attr *attr,
			const struct sampled_word *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (attr->sample_type & words[i].field)
			strbuf__add(out, words[i].word, sizeof(u64));
	}
}

static void add_stamp(struct synthesizer *synthesizer, struct made_stamp stamp)
{
	const struct sampled_word words[] = {
		{ PERF_SAMPLE_TID, &(u64){ 0 } },
		{ PERF_SAMPLE_TIME, &stamp.time },
		{ PERF_SAMPLE_ID, &stamp.id },
		{ PERF_SAMPLE_STREAM_ID, &(u64){ 0 } },
		{ PERF_SAMPLE_CPU, (u32[]){ stamp.cpu, 0 } },
		{ PERF_SAMPLE_IDENTIFIER, &stamp.id },
	};

	add_sampled(&synthesizer->records, stamp.attr ?: synthesizer->attr, words,
		    ARRAY_SIZE(words));
}

static void add_record(struct synthesizer *synthesizer, struct new_record record)
{
	struct strbuf *records = &synthesizer->records;
	struct perf_event_header header = { .type = record.type, .misc = record.misc };
	size_t start = records->length;

	strbuf__extend(records, sizeof(header));
	strbuf__add(records, record.body, record.body_size);
	if (record.text) {
		size_t length = strnlen(record.text, PATH_LIMIT);

		strbuf__add(records, record.text, length);
		strbuf__repeat(records, '\0', sizeof(u64) - length % sizeof(u64));
	}
	if (synthesizer->attr->sample_id_all)
		add_stamp(synthesizer, record.stamp);
	header.size = (u16)(records->length - start);
	memcpy(records->bytes + start, &header, sizeof(header));
}

static void add_mmap(struct synthesizer *synthesizer, u16 misc, struct mmap_body body,
		     const char *path, struct build_id id)
{
	if (id.size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		body.id_size = id.size;
		memset(body.reserved, 0, sizeof(body.reserved));
		memcpy(body.id, id.bytes, sizeof(body.id));
	}
	add_record(synthesizer, (struct new_record){ PERF_RECORD_MMAP2, misc, &body, sizeof(body),
						     .text = path });
}

void synthesizer__exit(struct synthesizer *synthesizer)
{
	strbuf__exit(&synthesizer->records);
	build_id_by_file__exit(&synthesizer->known_ids);
}

static struct mmap_body kernel_range(u64 start, u64 end, u64 page_offset)
{
	return (struct mmap_body){
		.pid = ID_UNKNOWN, .start = start, .length = end - start, .page_offset = page_offset
	};
}

void synthesizer__kernel(struct synthesizer *synthesizer)
{
	struct kernel_anchor anchor = kernel_anchor__read(RUNNING_KALLSYMS);
	AUTO_FREE module_list modules = { 0 };
	u64 end = UINT64_MAX;

	if (!anchor.address)
		return;

	AUTO_FREE char *path = xasprintf("[kernel.kallsyms]%s", anchor.name);

	/* Finding its true end means reading every symbol, so it gets all the room there is. */
	module_list__read(&modules, "/proc/modules");
	vector__for_each(module, &modules)
		if (module->start > anchor.address)
			end = MIN(end, module->start);

	struct mmap_body kernel = kernel_range(anchor.address, end, anchor.address);

	/* Upstream's `lock` reads only the old form, and crashes without it. The new has the id. */
	add_record(synthesizer,
		   (struct new_record){ PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &kernel,
					offsetof(struct mmap_body, file), .text = path });
	add_mmap(synthesizer, PERF_RECORD_MISC_KERNEL, kernel, path, running_kernel__build_id());
	vector__for_each(module, &modules)
		add_mmap(synthesizer, PERF_RECORD_MISC_KERNEL,
			 kernel_range(module->start, module->end, 0), module->name,
			 running_kernel__module_id(module->name));
}

/* Devices are not compared: on overlayfs and btrfs, stat() gives another than the maps do. */
static bool open_inode(struct elf_file *file, const char *path, u64 inode)
{
	struct stat status;

	error__free(elf_file__open(file, path, &(struct build_id){ 0 }));
	if (file->elf && (fstat(file->fd, &status) || status.st_ino != inode))
		elf_file__close(file);
	return file->elf;
}

static struct build_id mapped_id(struct synthesizer *synthesizer, pid_t tid,
				 const struct mmap_body *body, const char *path)
{
	const struct build_id *known = build_id_by_file__find(&synthesizer->known_ids, body->file);

	if (known)
		return *known;

	/* The first reaches even a deleted file, but takes a capability. */
	AUTO_FREE char *by_range = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
					     body->start, body->start + body->length);
	AUTO_FREE char *by_name = xasprintf("/proc/%d/root%s", tid, path);
	AUTO_ELF_FILE file = { 0 };

	if (!open_inode(&file, by_range, body->file.inode) &&
	    !open_inode(&file, by_name, body->file.inode))
		return (struct build_id){ 0 };
	return *build_id_by_file__at(&synthesizer->known_ids, body->file) = file.build_id;
}

/* A newline is all that the maps escape. */
static void unescape(char *path)
{
	for (char *at = path; (at = strstr(at, "\\012"));) {
		*at++ = '\n';
		memmove(at, at + 3, strlen(at + 3) + 1);
	}
}

/* Takes the number at *@at, and the separator after it. */
static u64 take_number(char **at, int base)
{
	u64 number = strtoull(*at, at, base);

	*at += **at != '\0';
	return number;
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". Returns the path, or NULL for any other line. */
static const char *parse_mapping(char *at, struct mmap_body *body)
{
	body->start = take_number(&at, 16);
	body->length = take_number(&at, 16) - body->start;
	if (strnlen(at, 4) < 4)
		return NULL;
	body->protection = (at[0] == 'r' ? PROT_READ : 0) | (at[1] == 'w' ? PROT_WRITE : 0) |
			   (at[2] == 'x' ? PROT_EXEC : 0);
	body->flags = at[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	at += 4;
	body->page_offset = take_number(&at, 16);
	body->file.major = (u32)take_number(&at, 16);
	body->file.minor = (u32)take_number(&at, 16);
	body->file.inode = take_number(&at, 10);
	at += strspn(at, " ");
	unescape(at);
	return *at ? at : "//anon";
}

/* Returns false if the thread shows no mappings, as a leader that has exited doesn't. */
static bool add_mappings(struct synthesizer *synthesizer, pid_t pid, pid_t tid)
{
	AUTO_FREE char *maps = kernel_file__read("/proc/%d/maps", tid);

	if (!maps || !*maps)
		return false;
	str__for_each_piece(line, maps, "\n") {
		struct mmap_body body = { .pid = (u32)pid, .tid = (u32)pid };
		const char *path = parse_mapping(line, &body);
		struct build_id id = { 0 };
		bool is_code = body.protection & PROT_EXEC;

		if (!path || !(is_code || synthesizer->with_data_mappings))
			continue;
		if (is_code && body.file.inode)
			id = mapped_id(synthesizer, tid, &body, path);
		add_mmap(synthesizer,
			 PERF_RECORD_MISC_USER | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA), body,
			 path, id);
	}
	return true;
}

static void add_thread(struct synthesizer *synthesizer, pid_t pid, pid_t tid, pid_t parent)
{
	const struct {
		pid_t pid, parent_pid, tid, parent_tid;
		u64 time;
	} fork = { pid, parent, tid, parent, 0 };
	const pid_t ids[] = { pid, tid };
	AUTO_FREE char *name = kernel_file__read("/proc/%d/comm", tid);

	if (!name)
		return;

	/* The flag keeps readers from giving the process its parent's mappings. */
	add_record(synthesizer, (struct new_record){ PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC,
						     &fork, .body_size = sizeof(fork) });
	add_record(synthesizer,
		   (struct new_record){ PERF_RECORD_COMM, 0, ids, sizeof(ids), .text = name });
}

void synthesizer__process(struct synthesizer *synthesizer, pid_t tid)
{
	AUTO_FREE char *status = kernel_file__read("/proc/%d/status", tid);
	AUTO_FREE pid_list threads = { 0 };

	if (!status)
		return;

	/* The thread's name can't pass for a label, because its newlines are escaped there. */
	pid_t pid = (pid_t)str__number_after(status, "\nTgid:");
	pid_t parent = (pid_t)str__number_after(status, "\nPPid:");

	/* The leader is listed first. */
	procfs__add_threads(&threads, pid);
	vector__for_each(thread, &threads)
		add_thread(synthesizer, pid, *thread, *thread == pid ? parent : pid);
	vector__for_each(thread, &threads)
		if (add_mappings(synthesizer, pid, *thread))
			break;
}

static void add_cgroup(void *synthesizer, u64 id, const char *path)
{
	add_record(synthesizer,
		   (struct new_record){ PERF_RECORD_CGROUP, 0, &id, sizeof(id), .text = path });
}

void synthesizer__cgroups(struct synthesizer *synthesizer)
{
	cgroups__visit(add_cgroup, synthesizer);
}

void synthesizer__lost(struct synthesizer *synthesizer, struct made_stamp stamp, u64 count)
{
	const u64 body[] = { stamp.id, count };

	add_record(synthesizer,
		   (struct new_record){ PERF_RECORD_LOST, 0, body, sizeof(body), .stamp = stamp });
}

void synthesizer__lost_samples(struct synthesizer *synthesizer, struct made_stamp stamp, u64 count)
{
	add_record(synthesizer, (struct new_record){ PERF_RECORD_LOST_SAMPLES, 0, &count,
						     sizeof(count), .stamp = stamp });
}

void synthesizer__throttle(struct synthesizer *synthesizer, u32 type, struct made_stamp stamp)
{
	const u64 body[] = { stamp.time, stamp.id, stamp.id };

	add_record(synthesizer, (struct new_record){ type, 0, body, sizeof(body), .stamp = stamp });
}

void synthesizer__reading(struct synthesizer *synthesizer, struct made_stamp stamp,
			  const struct strbuf *reading)
{
	AUTO_STRBUF body = { 0 };

	encode__u32(&body, ID_UNKNOWN); /* the process and the thread: it is the sum of all */
	encode__u32(&body, ID_UNKNOWN);
	strbuf__add(&body, reading->bytes, reading->length);
	add_record(synthesizer, (struct new_record){ PERF_RECORD_READ, 0, body.bytes, body.length,
						     .stamp = stamp });
}

static void add_registers_and_stack(struct strbuf *body, const struct made_sample *sample)
{
	u64 size = sample->stack_size & -sizeof(u64);
	u64 abi = sample->is_32_bit ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64;

	encode__u64(body, size ? abi : PERF_SAMPLE_REGS_ABI_NONE);
	for (int i = 0; size && i < __builtin_popcountll(sample->attr->sample_regs_user); i++)
		encode__u64(body, sample->registers[i]);
	encode__u64(body, size);
	if (size) {
		strbuf__add(body, sample->stack, size);
		encode__u64(body, size); /* how much of it was filled */
	}
}

void synthesizer__sample(struct synthesizer *synthesizer, const struct made_sample *sample)
{
	const struct sampled_word head[] = {
		{ PERF_SAMPLE_IDENTIFIER, &sample->id },
		{ PERF_SAMPLE_IP, &sample->ip },
		{ PERF_SAMPLE_TID, (u32[]){ sample->pid, sample->tid } },
		{ PERF_SAMPLE_TIME, &sample->time },
		{ PERF_SAMPLE_ADDR, &sample->address },
		{ PERF_SAMPLE_PERIOD, &(u64){ 1 } },
	};
	struct perf_event_header header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 0 };
	AUTO_STRBUF body = { 0 };

	add_sampled(&body, sample->attr, head, ARRAY_SIZE(head));
	encode__u32(&body, sample->payload_size);
	strbuf__add(&body, sample->payload, sample->payload_size);
	if (sample->attr->sample_type & PERF_SAMPLE_REGS_USER)
		add_registers_and_stack(&body, sample);

	header.size = (u16)(sizeof(header) + body.length);
	strbuf__add(&synthesizer->records, &header, sizeof(header));
	strbuf__add(&synthesizer->records, body.bytes, body.length);
}
