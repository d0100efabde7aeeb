// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/support/assembled.h"

#include <stdio.h>
#include <unistd.h>

#include "tests/unit/support/mapped_library.h"
#include "tests/unit/support/unit.h"

void assembled__init(struct assembled *assembled, const char *target, const char *source)
{
	mapped_library__need("clang");
	mapped_library__need("ld.lld");
	*assembled = (struct assembled){ .path = "/tmp/assembled-XXXXXX" };
	close(mkstemp(assembled->path));

	AUTO_FREE char *command =
		xasprintf("clang --target=%s -fuse-ld=lld -nostdlib -shared -x assembler - -o %s",
			  target, assembled->path);
	FILE *input = popen(command, "w"); /* NOLINT(cert-env33-c) */

	assert_non_null(input);
	fprintf(input,
		".macro mark name\n.type \\name,%%object; .size \\name,1; \\name:\n.endm\n"
		".type f,%%function; f: nop; %s\n.size f,.-f\n",
		source);
	assert_int_equal(pclose(input), 0);
	assert_succeeds(
		binary__load(&assembled->binary, "", assembled->path, &(struct build_id){ 0 }));
}

void assembled__exit(struct assembled *assembled)
{
	binary__exit(&assembled->binary);
	unlink(assembled->path);
}

u64 assembled__mark(struct assembled *assembled, const char *name)
{
	const struct symbol *symbol = symbol_table__named(&assembled->binary.symbols, name);

	assert_non_null(symbol);
	return symbol->start;
}
