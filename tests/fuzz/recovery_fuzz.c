// SPDX-License-Identifier: GPL-2.0-only
/*
 * An input is the code of a function, for x86-64 and for arm64, and the registers of a thread too.
 * The function is disassembled, and sampled at every byte.
 */
#include <elf.h>
#include <string.h>

#include "arch/disassembly.h"
#include "code/address_recovery.h"
#include "data/env.h"
#include "session/machine.h"
#include "tests/fuzz/target.h"

enum {
	LONGEST_CODE = 256,
	LOAD_BIAS = 0x10000,
	VISITS = 3, /* what memory holds is believed only when it is seen again */
};

/* The least of an ELF file that has a function. */
struct image {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Shdr sections[4];
	Elf64_Sym symbols[2];
	char names[8];
	u8 code[LONGEST_CODE];
};

#define AT(member) offsetof(struct image, member)

static struct image image__of(u16 machine, const u8 *code, size_t size)
{
	struct image image = {
		.header = { .e_ident = ELFMAG "\2\1\1",
			    .e_type = ET_DYN,
			    .e_machine = machine,
			    .e_version = EV_CURRENT,
			    .e_phoff = AT(segment),
			    .e_phentsize = sizeof(Elf64_Phdr),
			    .e_phnum = 1,
			    .e_shoff = AT(sections),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = ARRAY_SIZE(image.sections),
			    .e_shstrndx = 2 },
		.segment = { .p_type = PT_LOAD,
			     .p_flags = PF_R | PF_X,
			     .p_filesz = sizeof(image),
			     .p_memsz = sizeof(image) },
		.sections[1] = { .sh_type = SHT_PROGBITS,
				 .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				 .sh_addr = AT(code),
				 .sh_offset = AT(code),
				 .sh_size = size },
		.sections[2] = { .sh_type = SHT_STRTAB,
				 .sh_offset = AT(names),
				 .sh_size = sizeof(image.names) },
		.sections[3] = { .sh_type = SHT_SYMTAB,
				 .sh_offset = AT(symbols),
				 .sh_size = sizeof(image.symbols),
				 .sh_entsize = sizeof(Elf64_Sym),
				 .sh_link = 2 },
		.symbols[1] = { .st_name = 1,
				.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				.st_shndx = 1,
				.st_value = AT(code),
				.st_size = size },
		.names = "\0f",
	};

	memcpy(image.code, code, size);
	return image;
}

static void disassemble(struct dso *dso)
{
	const struct symbol *function = dso__function_at(dso, AT(code));
	struct machine_code code = { 0 };

	require(function && !dso__read_code(dso, function, &code));
	for (int is_intel = 0; is_intel <= 1; is_intel++) {
		AUTO_DISASSEMBLY disassembly = { .is_intel = is_intel };

		require(!disassembly__add(&disassembly, &code));
	}
	strbuf__exit(&code.bytes);
}

static void sample(struct address_recovery *recovery, struct dso *dso, u64 offset,
		   const struct image *image)
{
	const struct sample_registers registers = { PERF_SAMPLE_REGS_ABI_64, UINT32_MAX,
						    (const unaligned_u64 *)image->code };
	const struct sampled_instruction sampled = {
		dso,
		offset,
		LOAD_BIAS + offset,
		1,
		&registers,
		.stack = cursor__over(image->code, 32 * sizeof(u64), false),
		.is_caller = offset % 3 == 2,
	};
	struct recovered_accesses accesses;
	size_t blamed = 0;

	address_recovery__run(recovery, &sampled, &accesses);
	for (size_t i = 0; i < accesses.count; i++)
		blamed += accesses.items[i].is_blamed;
	require(blamed <= 1);
}

static void explore(struct image image)
{
	AUTO_INPUT_FILE file = input_file__of(&image, sizeof(image));
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	struct env env = { 0 };
	struct machine *machine = machine__new(&env, &(struct symbol_options){ 0 }, &notes);

	machine__mmap(machine, 1, PERF_RECORD_MISC_USER,
		      &(struct mmap_record){ .pid = 1,
					     .tid = 1,
					     .start = LOAD_BIAS,
					     .length = sizeof(image),
					     .protection = PROT_EXEC,
					     .path = file.path });
	machine__see_thread(machine, 2, 1, 1);
	machine__seal(machine);

	const struct task *task = machine__task_at(machine, 1, 2);
	const struct mapping *mapping = address_space__search(task->space, LOAD_BIAS, 2).mapping;
	struct address_recovery *recovery = address_recovery__new(&notes);

	disassemble(mapping->dso);
	for (size_t visit = 0; visit < VISITS; visit++)
		for (size_t at = 0; at < image.symbols[1].st_size; at++)
			sample(recovery, mapping->dso, AT(code) + at, &image);
	address_recovery__delete(recovery);
	machine__delete(machine);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	if (size && size <= LONGEST_CODE) {
		explore(image__of(EM_X86_64, bytes, size));
		explore(image__of(EM_AARCH64, bytes, size));
	}
	return 0;
}
