// SPDX-License-Identifier: GPL-2.0-only
/* An input is read both as a jitdump and as Go's table, and the image that results is searched. */
#include <elf.h>

#include "base/file.h"
#include "symbol/binary.h"
#include "symbol/go_table.h"
#include "symbol/jit/dump.h"
#include "tests/fuzz/target.h"

static void search_image(int fd)
{
	AUTO_FREE char *path = file__descriptor_path(fd);
	GUARD(binary__exit) struct binary binary = { 0 };
	struct error *error = binary__load(&binary, "", path, &(struct build_id){ 0 });

	require(!error);
	vector__for_each(symbol, &binary.symbols.symbols)
		debug_info__line_at(binary__debug_info(&binary), symbol->start);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	const struct elf_file file = { .header.e_machine = EM_X86_64 };
	const struct go_section section = { cursor__over(bytes, size, false), 0x401000, &file };
	GUARD(symbol_table__exit) struct symbol_table symbols = { 0 };
	GUARD(jit_dump__exit) struct jit_dump dump = { 0 };
	AUTO_CLOSE int dump_image = -1;
	AUTO_CLOSE int go_image = -1;

	error__free(jit_dump__parse(&dump, section.bytes, &dump_image));
	if (dump_image >= 0)
		search_image(dump_image);
	if (go_table__add_symbols(&section, &symbols))
		error__free(go_table__write_lines(&section, &go_image));
	if (go_image >= 0)
		search_image(go_image);
	return 0;
}
