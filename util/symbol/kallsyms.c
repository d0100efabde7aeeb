// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kallsyms.h"

#include <ctype.h>

#include "base/file.h"
#include "base/gzip.h"
#include "base/str.h"

enum {
	PAGE = 4096,
	BLOCK_SIZE = 64 << 10,
	SYMBOL_LIMIT = 4 << 20, /* ten times what the largest kernels have */
};

struct parser {
	struct kallsyms *kallsyms;
	struct kallsyms_module *module; /* of the previous symbol */
	u64 address_bits;
};

/* Each digit's value plus one. */
static const u8 hex_digits[256] = {
	['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['a'] = 11,
	12,	   13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
};

static enum symbol_kind kind_of(char type)
{
	switch (tolower(type)) {
	case 't':
	case 'w':
		return SYMBOL_FUNCTION;
	case 'b':
	case 'd':
	case 'r':
		return SYMBOL_VARIABLE;
	default:
		return SYMBOL_MARKER;
	}
}

static enum symbol_binding binding_of(char type)
{
	if (type == 'W')
		return SYMBOL_WEAK;
	return isupper(type) ? SYMBOL_GLOBAL : SYMBOL_LOCAL;
}

/* What lies between the kernel and a module, or between two modules, belongs to no symbol. */
static void end_with_page(struct symbol *symbol)
{
	symbol->end = (symbol->start + 2ULL * PAGE - 1) & ~(PAGE - 1ULL);
}

/* A marker bounds nothing, so the symbol before it needs an end too. */
static void end_module(struct symbol_table *table)
{
	for (size_t i = table->symbols.count; i-- && table->symbols.items[i].end == UINT64_MAX;) {
		end_with_page(&table->symbols.items[i]);
		if (table->symbols.items[i].kind != SYMBOL_MARKER)
			break;
	}
}

static void enter_module(struct parser *parser, const char *name)
{
	struct kallsyms *kallsyms = parser->kallsyms;

	if (parser->module && !strcmp(parser->module->name, name))
		return;
	end_module(&kallsyms->symbols);
	vector__push(&kallsyms->modules,
		     (struct kallsyms_module){ arena__strdup(&kallsyms->symbols.names, name),
					       UINT64_MAX });
	parser->module = vector__last(&kallsyms->modules);
}

/* A section's bounds are listed even where variables are not, and would seem to cover them all. */
static bool is_section_bound(const char *name)
{
	return str__starts_with(name, "__start_") || str__starts_with(name, "__stop_");
}

/* "ADDRESS TYPE NAME", then perhaps a tab and "[MODULE]". Any other line is skipped. */
static void parse_line(struct parser *parser, char *line, char *end)
{
	struct symbol_table *table = &parser->kallsyms->symbols;
	char *at = line;
	u64 address = 0;

	if (end > line && end[-1] == '\r')
		end--;
	*end = '\0';
	for (; hex_digits[(u8)*at]; at++)
		address = address << 4 | (hex_digits[(u8)*at] - 1U);
	if (at == line || end - at < 4 || at[0] != ' ' || at[2] != ' ')
		return;

	char *name = at + 3;
	char *name_end = end[-1] == ']' ? name + strcspn(name, "\t ") : end;
	enum symbol_kind kind = kind_of(at[1]);

	if (name[0] == '$' || (kind == SYMBOL_VARIABLE && is_section_bound(name)))
		kind = SYMBOL_MARKER;

	if (name_end < end) {
		enter_module(parser, name_end + 1);
		if (kind == SYMBOL_FUNCTION)
			parser->module->text = MIN(parser->module->text, address);
	} else {
		parser->kallsyms->image_end = MAX(parser->kallsyms->image_end, address);
	}
	parser->address_bits |= address;
	symbol_table__add(table, (struct symbol){
					 .start = address,
					 .end = UINT64_MAX,
					 .raw_name = arena__copy(&table->names, name,
								 (size_t)(name_end - name)),
					 .kind = kind,
					 .binding = binding_of(at[1]) | SYMBOL_UNSIZED,
				 });
}

static struct error *parse_file(struct parser *parser, struct gzip_reader *file, const char *path)
{
	struct symbol_table *table = &parser->kallsyms->symbols;
	AUTO_FREE char *block = xmalloc(BLOCK_SIZE + 1);
	size_t kept = 0, got;

	while ((got = gzip_reader__read(file, block + kept, BLOCK_SIZE - kept))) {
		char *line = block, *end = block + kept + got;

		for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
		     line = newline + 1)
			parse_line(parser, line, newline);
		kept = (size_t)(end - line);
		memmove(block, line, kept);
		if (table->symbols.count > SYMBOL_LIMIT)
			return error__new("%s: has more symbols than any kernel", path);
	}
	if (file->status != Z_OK)
		return error__new("%s: is cut off or damaged; copy it again", path);
	parse_line(parser, block, block + kept);
	end_module(table);

	if (!table->symbols.count)
		return error__new("%s: has no symbols; it should be a copy of /proc/kallsyms",
				  path);
	if (!parser->address_bits)
		return error__new(
			"%s: has zeros for addresses; read it as root, or lower the sysctls "
			"kernel.kptr_restrict and kernel.perf_event_paranoid",
			path);
	return NULL;
}

struct error *kallsyms__load(struct kallsyms *kallsyms, const char *path)
{
	struct parser parser = { .kallsyms = kallsyms };
	int fd;

	TRY(file__open_regular(path, &fd));

	AUTO_GZIP_READER file = gzip_reader__open(fd);
	struct error *error = parse_file(&parser, &file, path);

	if (error)
		kallsyms__exit(kallsyms);
	else
		symbol_table__seal(&kallsyms->symbols);
	return error;
}

void kallsyms__exit(struct kallsyms *kallsyms)
{
	symbol_table__exit(&kallsyms->symbols);
	vector__exit(&kallsyms->modules);
	*kallsyms = (struct kallsyms){ 0 };
}

static bool is_same_module(const char *a, const char *b)
{
	for (; *a && *b; a++, b++)
		if (*a != *b && !(strchr("-_", *a) && strchr("-_", *b)))
			return false;
	return *a == *b;
}

const struct kallsyms_module *kallsyms__module(const struct kallsyms *kallsyms, const char *name)
{
	vector__for_each(module, &kallsyms->modules)
		if (is_same_module(module->name, name))
			return module;
	return NULL;
}
