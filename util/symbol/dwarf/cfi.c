// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/cfi.h"

#include <dwarf.h>
#include <pthread.h>

#include "base/file.h"
#include "base/interner.h"
#include "symbol/elf/debug_file.h"
#include "symbol/elf/segments.h"

struct cfi {
	pthread_mutex_t lock;
	cfi_finder *find; /* NULL once it has been called */
	void *context;
	struct elf_file file, debug;
	segment_list segments;
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame, *debug_frame;
	struct interner rules; /* most addresses share theirs with many others */
};

struct cfi *cfi__new(cfi_finder *find, void *context)
{
	struct cfi *cfi = xcalloc(1, sizeof(*cfi));

	pthread_mutex_init(&cfi->lock, NULL);
	cfi->find = find;
	cfi->context = context;
	return cfi;
}

void cfi__delete(struct cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
	elf_file__close(&cfi->debug);
	elf_file__close(&cfi->file);
	vector__exit(&cfi->segments);
	interner__exit(&cfi->rules);
	pthread_mutex_destroy(&cfi->lock);
	free(cfi);
}

static bool open_debug_frame(struct cfi *cfi, const struct elf_file *file)
{
	GElf_Shdr header;

	if (!elf_file__section_named(file, ".debug_frame", &header) &&
	    !elf_file__section_named(file, ".zdebug_frame", &header))
		return false;
	cfi->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	cfi->debug_frame = dwarf_getcfi(cfi->dwarf);
	return true;
}

/* The tables are in memory by now, and there may be more binaries than descriptors. */
static void release_descriptor(struct elf_file *file)
{
	if (!file->elf)
		return;
	elf_cntl(file->elf, ELF_C_FDDONE);
	file__close(&file->fd);
}

/*
 * libdw uses the search table only if its section comes before .eh_frame, as it does not from gold
 * or mold. It would then parse and keep every entry up to the one that is asked for.
 */
static void put_search_table_first(const struct elf_file *file)
{
	GElf_Shdr table_header, frames_header;
	Elf_Scn *table = elf_file__section_named(file, ".eh_frame_hdr", &table_header);
	Elf_Scn *frames = elf_file__section_named(file, ".eh_frame", &frames_header);

	if (table && frames && elf_ndxscn(frames) < elf_ndxscn(table)) {
		gelf_update_shdr(frames, &table_header);
		gelf_update_shdr(table, &frames_header);
	}
}

bool cfi__open(struct cfi *cfi, const char *root, const char *path, const struct build_id *wanted)
{
	AUTO_FREE char *whole = xasprintf("%s%s", root, path);

	error__free(elf_file__open(&cfi->file, whole, wanted));
	if (!cfi->file.elf)
		return false;
	segment_list__load(&cfi->segments, &cfi->file);
	put_search_table_first(&cfi->file);
	cfi->eh_frame = dwarf_getcfi_elf(cfi->file.elf);
	if (!open_debug_frame(cfi, &cfi->file) &&
	    elf_file__open_debug(&cfi->file, root, path, &cfi->debug))
		open_debug_frame(cfi, &cfi->debug);
	release_descriptor(&cfi->debug);
	release_descriptor(&cfi->file);
	return true;
}

static void set_sum(struct cfi_value *value, enum cfi_source source, u64 base, u64 offset)
{
	if (base >= CFI_REGISTERS || (s64)offset != (s32)offset)
		return;
	value->source = source;
	value->base = (u8)base;
	value->offset = (s32)offset;
}

/* libdw words every rule as an expression. Those that are more than a sum last as long as it. */
static void compile_value(struct cfi_value *value, const Dwarf_Op *operations, size_t count)
{
	u8 first = operations[0].atom;

	if (count == 1 && first == DW_OP_regx) {
		value->is_in_memory = false;
		set_sum(value, CFI_FROM_REGISTER, operations[0].number, 0);
	} else if (count == 1 && first == DW_OP_bregx) {
		set_sum(value, CFI_FROM_REGISTER, operations[0].number, operations[0].number2);
	} else if (count == 1 && first == DW_OP_call_frame_cfa) {
		set_sum(value, CFI_FROM_CFA, 0, 0);
	} else if (count == 2 && first == DW_OP_call_frame_cfa &&
		   operations[1].atom == DW_OP_plus_uconst) {
		set_sum(value, CFI_FROM_CFA, 0, operations[1].number);
	} else {
		value->source = CFI_FROM_EXPRESSION;
		value->operations = operations;
		value->operation_count = (u32)count;
	}
}

/* Returns false if the frame does not save the register. */
static bool compile_register(struct cfi_value *value, Dwarf_Frame *frame, u8 number)
{
	Dwarf_Op room[3], *operations;
	size_t count;

	*value = (struct cfi_value){ .target = number };
	if (dwarf_frame_register(frame, number, room, &operations, &count))
		return false;
	if (!count) {
		if (!operations) /* it keeps its value, as against having none */
			set_sum(value, CFI_FROM_REGISTER, number, 0);
		return false;
	}
	value->is_in_memory = operations[count - 1].atom != DW_OP_stack_value;
	compile_value(value, operations, value->is_in_memory ? count : count - 1);
	return true;
}

static const struct cfi_rule *compile_rule(struct cfi *cfi, Dwarf_Frame *frame)
{
	AUTO_FREE struct cfi_rule *rule =
		xcalloc(1, sizeof(*rule) + CFI_REGISTERS * sizeof(*rule->saved));
	int link = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal);
	Dwarf_Op *operations;
	size_t count;

	if (link < 0 || link >= CFI_REGISTERS || dwarf_frame_cfa(frame, &operations, &count) ||
	    !count)
		return NULL;
	rule->machine = cfi->file.header.e_machine;
	compile_value(&rule->cfa, operations, count);
	compile_register(&rule->return_address, frame, (u8)link);
	for (int number = 0; number < CFI_REGISTERS; number++)
		if (number != link &&
		    compile_register(&rule->saved[rule->saved_count], frame, (u8)number))
			rule->saved_count++;

	size_t size = sizeof(*rule) + rule->saved_count * sizeof(*rule->saved);

	return (const void *)interner__add(&cfi->rules, rule, size)->bytes;
}

static const struct cfi_rule *find_rule(struct cfi *cfi, Dwarf_CFI *table, u64 address)
{
	AUTO_FREE Dwarf_Frame *frame = NULL;

	return dwarf_cfi_addrframe(table, address, &frame) ? NULL : compile_rule(cfi, frame);
}

const struct cfi_rule *cfi__rule(struct cfi *cfi, u64 offset)
{
	pthread_mutex_lock(&cfi->lock);
	if (cfi->find)
		cfi->find(cfi, cfi->context);
	cfi->find = NULL;

	u64 address = segment_list__address(&cfi->segments, offset);
	const struct cfi_rule *rule =
		find_rule(cfi, cfi->eh_frame, address) ?: find_rule(cfi, cfi->debug_frame, address);

	pthread_mutex_unlock(&cfi->lock);
	return rule;
}

const char *cfi__path(struct cfi *cfi)
{
	pthread_mutex_lock(&cfi->lock);

	const char *path = cfi->file.path;

	pthread_mutex_unlock(&cfi->lock);
	return path;
}
