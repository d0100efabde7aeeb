// SPDX-License-Identifier: GPL-2.0-only
/*
 * An input is an ELF file, whose DWARF is indexed and then asked about the code of each function.
 */
#include "symbol/dwarf/debug_info.h"
#include "symbol/dwarf/indexing.h"
#include "tests/fuzz/target.h"

enum {
	MOST_PROBES = 64,
	STEP = 5,
};

static void probe(struct debug_info *info, u64 address)
{
	struct code_scope scope = debug_info__function_at(info, address);
	struct source_line line = debug_info__line_at(info, address);
	AUTO_FREE call_sites calls = { 0 };

	require(line.file || !line.line);
	if (line.file)
		debug_info__source_facts(info, address, line.file);
	if (scope.unit)
		code_scope__add_calls(scope, &calls);
	vector__for_each(call, &calls) {
		require(call->target.unit || call->is_tail);
		if (call->target.unit)
			code_function__address(call->target);
	}
	for (; scope.unit; scope = code_scope__inlined_at(scope, address)) {
		const char *name = code_function__name(code_scope__function(scope));

		require(!name || strlen(name) < scope.unit->index.texts.count);
		code_function__declared_line(code_scope__function(scope));
		code_scope__call_line(scope);
	}
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	AUTO_INPUT_FILE input = input_file__of(bytes, size);
	GUARD(index_file__close) struct index_file index = INDEX_FILE_INIT;
	AUTO_ELF_FILE file = { 0 };

	error__free(elf_file__open(&file, input.path, &(struct build_id){ 0 }));
	if (!file.elf)
		return 0;

	struct debug_info *info =
		debug_info__new(&file, "/nonexistent", &(struct debug_options){ 0 });
	struct indexing indexing = { .file = &file, .supplement = &(struct elf_file){ 0 } };

	error__free(indexing__run(&indexing, &index));
	for (size_t i = 0; i < MIN(index.ranges.count, MOST_PROBES); i++) {
		struct address_range range = index.ranges.items[i].range;

		require(range.start < range.end);
		for (u64 step = 0; step < MOST_PROBES; step++)
			probe(info, range.start + step * STEP);
	}
	debug_info__delete(info);
	return 0;
}
