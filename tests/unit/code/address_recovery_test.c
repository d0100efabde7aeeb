// SPDX-License-Identifier: GPL-2.0-only
/* Recovers addresses from code that clang assembles for each machine, and synthetic registers. */
#include "code/address_recovery.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "data/env.h"
#include "session/resolver.h"
#include "tests/unit/support/unit.h"

#define LOAD_BIAS 0x7f0000000000ULL

enum {
	AX,
	BX,
	CX,
	DX,
	SI,
	DI,
	BP,
	SP,
	FLAGS = 9,
	ZERO_FLAG = 0x40,
	REGISTERS = 32
};

/*
 * An access is spelled as its address, its size, and r, w and a for atomic. One that stalled ends
 * in "!", one that is blamed without having stalled in "?", and a pending store in "~".
 */
struct example {
	const char *before, *after;
	u64 registers[REGISTERS];
	const char *accesses;
};

static const struct example on_x86[] = {
	{ "lock incq 8(%rdi)", "", { [DI] = 0x100 }, "0x108/8rwa!" },
	{ "lock incl __ehdr_start+24(%rip)", "", { 0 }, "0x7f0000000018/4rwa!" },
	{ "mov (%rdi),%eax; add $64,%rdi",
	  "movb $1,2(%rdi)",
	  { [DI] = 0x140 },
	  "0x100/4r! 0x142/1w" },
	{ "mov %rbx,%rax; mov 8(%rax),%rax", "", { [BX] = 0x100 }, "0x108/8r!" },
	{ "shl $3,%rcx; lea (%rcx,%rbx),%rax; mov (%rax),%rax",
	  "",
	  { [BX] = 0x100, [CX] = 24 },
	  "0x118/8r!" },
	{ "",
	  "movslq %ecx,%rax; mov (%rdi,%rax,8),%rdx",
	  { [CX] = 0xffffffff, [DI] = 0x100 },
	  "0xf8/8r" },
	{ "",
	  "lea 1(%rcx),%eax; mov (%rdi,%rax),%dl",
	  { [CX] = 0xffffffff, [DI] = 0x100 },
	  "0x100/1r" },
	{ "", "vmovdqu64 (%rdi),%zmm0", { [DI] = 0x100 }, "0x100/64r?" },
	{ "mov %rax,(%rsi); lock incq (%rdi)",
	  "",
	  { [SI] = 0x200, [DI] = 0x100 },
	  "0x100/8rwa! 0x200/8w~" },
	{ "mov %rax,(%rsi); mfence", "", { [SI] = 0x200 }, "0x200/8w~" },
	{ "mov %rax,(%rsi); lock orq $0,(%rsp)", "", { [SI] = 0x200 }, "0x200/8w~" },
	{ "je 1f; lock incq (%rdi); 1:", "", { [DI] = 0x100 }, "0x100/8rwa!" },
	{ "je 1f; lock incq (%rdi); 1:", "", { [DI] = 0x100, [FLAGS] = ZERO_FLAG }, "" },
	{ "", "rep stosq", { [DI] = 0x100 }, "0x100/8w?" },
	{ "mov (%rdi),%rax; push %rax; mov 8(%rsp),%rcx", "", { [DI] = 0x100 }, "0x100/8r!" },
	{ "mov (%rdi),%rax; nop; nop; nop; nop", "", { [DI] = 0x100 }, "0x100/8r" },
	{ "mov (%rdi),%rax; mov (%rsi),%rsi", "", { [DI] = 0x100 }, "0x100/8r" },
	{ "mov (%rdi),%rax; je 1f", "nop; 1:", { [DI] = 0x100 }, "0x100/8r!" },
	{ "je 1f; mov (%rdi),%rax; 1:", "mov %eax,(%rsi)", { [SI] = 0x200 }, "0x200/4w?" },
	{ "mov (%rbx),%rax; call *%rcx", "", { [BX] = 0x100 }, "" },
	{ "1:", "xchg %eax,(%rdi); add $4,%rdi; jmp 1b", { [DI] = 0x104 }, "0x100/4rwa!" },
	{ "mov (%rbp),%rax", "", { [BP] = 0x100 }, "0x100/8r!" },
	{ "push %rbp; mov %rsp,%rbp; call *%rax; mov -8(%rbp),%rax", "", { [BP] = 0x100 }, "" },
	{ "mov 8(%rsp),%rax; mov (%rax),%rax; mov 8(%rsp),%rcx",
	  "",
	  { [CX] = 0x100 },
	  "0x100/8r!" },
	{ "mov 8(%rsp),%rax; mov (%rax),%rax; incl 12(%rsp); mov 8(%rsp),%rcx",
	  "",
	  { [CX] = 0x100 },
	  "" },
	{ "mov %rbx,%rdi; mov (%rdi),%rax", "", { [BX] = 0x100, [DI] = 0x200 }, "" },
	{ "prefetchw (%rdi); nopl (%rdi); lea 8(%rdi),%rax; mov %fs:8,%rcx",
	  "vpgatherdd %xmm0,(%rdi,%xmm1,4),%xmm2; lock bts %rcx,(%rdi)",
	  { [AX] = 8 },
	  "" },
	{ 0 },
};

static const struct example on_arm64[] = {
	{ "ldaddal x0,x0,[x1]", "", { [1] = 0x100 }, "0x100/8rwa!" },
	{ "swpb w0,w2,[x1]", "", { [1] = 0x100 }, "0x100/1rwa!" },
	{ "casal w0,w2,[x1]", "", { [1] = 0x100 }, "0x100/4rwa!" },
	{ "casp x2,x3,x4,x5,[x1]", "", { [1] = 0x100 }, "0x100/16rwa!" },
	{ "ldapr x0,[x1]", "", { [1] = 0x100 }, "0x100/8r!" },
	{ "ldadd x0,x1,[x1]", "", { [1] = 0x100 }, "" },
	{ "1: ldaxr x0,[x1]",
	  "add x0,x0,1; stlxr w2,x0,[x1]; cbnz w2,1b",
	  { [1] = 0x100 },
	  "0x100/8ra! 0x100/8wa" },
	{ "ldr w0,[x1],4", "", { [1] = 0x104 }, "0x100/4r!" },
	{ "strh w0,[x1,-2]!", "", { [1] = 0x100 }, "0x100/2w!" },
	{ "", "ldp x1,x2,[x1,16]", { [1] = 0x100 }, "0x118/8r? 0x110/8r" },
	{ "stp q0,q1,[x1],32", "", { [1] = 0x120 }, "0x110/16w! 0x100/16w" },
	{ "ldr x0,[x1,w2,sxtw 3]", "", { [1] = 0x100, [2] = 0xffffffff }, "0xf8/8r!" },
	{ "add x0,x1,w2,uxtw 2; ldr w0,[x0]", "", { [1] = 0x100, [2] = 0x500000001 }, "0x104/4r!" },
	{ "adrp x0,__ehdr_start+24; ldr x0,[x0,:lo12:__ehdr_start+24]",
	  "",
	  { 0 },
	  "0x7f0000000018/8r!" },
	{ "st1 {v0.s}[1],[x1]", "ld1 {v0.8b},[x1]", { [1] = 0x100 }, "0x100/4w! 0x100/8r" },
	{ "stp x29,x30,[sp,-32]!; mov x29,sp; blr x3; ldr x0,[x29,16]",
	  "prfm pldl1keep,[x1]",
	  { 0 },
	  "" },
	{ 0 },
};

/* A library that one process has mapped, in which offsets are addresses. */
struct fixture {
	char path[32];
	struct env env;
	struct notes notes;
	struct machine *machine;
	struct address_recovery *recovery;
	u64 sites[64]; /* of each example's sample */
};

static void assemble(const char *path, const char *target, const struct example *examples)
{
	AUTO_FREE char *command =
		xasprintf("clang --target=%s -fuse-ld=lld -nostdlib -shared -x assembler - -o %s "
			  "-Wl,--eh-frame-hdr,-z,separate-loadable-segments",
			  target, path);
	FILE *source = popen(command, "w"); /* NOLINT(cert-env33-c) */

	assert_non_null(source);
	for (int i = 0; examples[i].before; i++)
		fprintf(source,
			".type f%1$d,%%function; f%1$d: .cfi_startproc; %2$s\n"
			".type at%1$d,%%object; .size at%1$d,1; at%1$d: %3$s\n"
			"ret; .cfi_endproc; .size f%1$d,.-f%1$d\n",
			i, examples[i].before, examples[i].after);
	assert_int_equal(pclose(source), 0);
}

static int run(const char *command)
{
	return system(command); /* NOLINT(cert-env33-c) */
}

static void fixture__map(struct fixture *fixture)
{
	fixture->machine =
		machine__new(&fixture->env, &(struct symbol_options){ 0 }, &fixture->notes);
	machine__see_thread(fixture->machine, 1, 1, 1);
	machine__see_thread(fixture->machine, 1, 1, 2);
	machine__mmap(fixture->machine, 1, PERF_RECORD_MISC_USER,
		      &(struct mmap_record){ .pid = 1,
					     .tid = 1,
					     .start = LOAD_BIAS,
					     .length = 1 << 20,
					     .protection = PROT_EXEC,
					     .path = fixture->path });
	machine__seal(fixture->machine);
	fixture->recovery = address_recovery__new(&fixture->notes);
}

static void fixture__unmap(struct fixture *fixture)
{
	address_recovery__delete(fixture->recovery);
	machine__delete(fixture->machine);
}

static struct location locate(const struct fixture *fixture, u64 address)
{
	struct resolver resolver;

	resolver__init(&resolver, fixture->machine);
	return resolver__locate(&resolver, machine__task_at(fixture->machine, 1, 2),
				PERF_RECORD_MISC_USER, LOAD_BIAS + address, 2);
}

static void fixture__open(struct fixture *fixture, const char *target,
			  const struct example *examples)
{
	if (run("{ command -v clang && command -v ld.lld; } >/dev/null"))
		skip_because("clang or lld is not installed");
	*fixture = (struct fixture){ .path = "/tmp/recovery-XXXXXX", .notes = NOTES_INIT };
	close(mkstemp(fixture->path));
	assemble(fixture->path, target, examples);
	fixture__map(fixture);

	struct dso *dso = machine__dso(fixture->machine, (u32)locate(fixture, 0).dso_id);

	for (int i = 0; examples[i].before; i++) {
		AUTO_FREE char *name = xasprintf("at%d", i);

		assert_true(dso__address_of(dso, name, &fixture->sites[i]));
	}
}

static void fixture__exit(struct fixture *fixture)
{
	fixture__unmap(fixture);
	notes__exit(&fixture->notes);
	unlink(fixture->path);
}

static void expect(struct fixture *fixture, u32 tid, u64 abi, u64 address, const u64 *values,
		   const char *expected)
{
	struct sample_registers registers = { abi, UINT32_MAX, (const unaligned_u64 *)values };
	const struct location code = locate(fixture, address);
	const struct sampled_instruction sampled = {
		machine__dso(fixture->machine, (u32)code.dso_id), code.offset, LOAD_BIAS + address,
		tid, .registers = &registers
	};
	struct recovered_accesses recovered;
	const struct access *accesses = recovered.items;
	AUTO_STRBUF found = { 0 };

	address_recovery__run(fixture->recovery, &sampled, &recovered);
	for (const struct access *at = accesses; at < accesses + recovered.count; at++)
		strbuf__printf(&found, "%s%#llx/%u%s%s%s%s", at == accesses ? "" : " ",
			       (unsigned long long)at->address, at->size, at->reads ? "r" : "",
			       at->writes ? "w" : "", at->is_atomic ? "a" : "",
			       at->is_pending	 ? "~"
			       : at->has_stalled ? "!"
			       : at->is_blamed	 ? "?"
						 : "");
	assert_string_equal(strbuf__text(&found), expected);
}

static void expect_all(struct fixture *fixture, const struct example *examples)
{
	for (size_t i = 0; examples[i].before; i++)
		expect(fixture, 1, PERF_SAMPLE_REGS_ABI_64, fixture->sites[i],
		       examples[i].registers, examples[i].accesses);
	vector__for_each(note, &fixture->notes.list)
		assert_int_equal(note->level, NOTE_DETAIL);
}

TEST(x86_64)
{
	struct fixture fixture;

	fixture__open(&fixture, "x86_64-linux-gnu", on_x86);
	expect_all(&fixture, on_x86);
	expect(&fixture, 1, PERF_SAMPLE_REGS_ABI_32, fixture.sites[0], on_x86[0].registers, "");
	fixture__exit(&fixture);
}

TEST(arm64)
{
	struct fixture fixture;

	fixture__open(&fixture, "aarch64-linux-gnu -march=armv8.3-a", on_arm64);
	expect_all(&fixture, on_arm64);
	fixture__exit(&fixture);
}

TEST(a_stripped_binary_serves_as_well)
{
	struct fixture fixture;

	fixture__open(&fixture, "x86_64-linux-gnu", on_x86);
	fixture__unmap(&fixture);
	assemble(fixture.path, "x86_64-linux-gnu -s", on_x86);
	fixture__map(&fixture);
	expect_all(&fixture, on_x86);
	fixture__exit(&fixture);
}

TEST(a_missing_binary_is_warned_of_once)
{
	struct fixture fixture;

	fixture__open(&fixture, "x86_64-linux-gnu", on_x86);
	fixture__unmap(&fixture);
	unlink(fixture.path);
	fixture__map(&fixture);

	size_t known = fixture.notes.list.count;

	for (size_t i = 0; i < 3; i++)
		expect(&fixture, 1, PERF_SAMPLE_REGS_ABI_64, fixture.sites[i], on_x86[i].registers,
		       "");
	assert_int_equal(fixture.notes.list.count, known + 1);
	assert_int_equal(vector__last(&fixture.notes.list)->level, NOTE_WARNING);
	assert_non_null(strstr(vector__last(&fixture.notes.list)->text, fixture.path));
	fixture__exit(&fixture);
}

TEST(a_slot_is_learned_for_its_thread_while_it_is_stable)
{
	static const struct example chase[] = {
		{ "mov -8(%rsp),%rax", "mov 8(%rax),%rax", { 0 }, "" }, { 0 }
	};
	static const struct {
		u32 tid;
		bool is_past; /* the load that overwrites its base */
		u64 pointer, stack;
		const char *accesses;
	} steps[] = {
		{ 1, true, 0, 0x900, "" },
		{ 1, false, 0x100, 0x900, "0x108/8r?" },
		{ 1, true, 0, 0x900, "" },
		{ 1, false, 0x100, 0x900, "0x108/8r?" },
		{ 1, true, 0, 0x900, "0x108/8r!" },
		{ 2, true, 0, 0x900, "" },
		{ 1, true, 0, 0x800, "" },
		{ 1, false, 0x200, 0x900, "0x208/8r?" },
		{ 1, false, 0x200, 0x900, "0x208/8r?" },
		{ 1, true, 0, 0x900, "" },
	};
	struct fixture fixture;

	fixture__open(&fixture, "x86_64-linux-gnu", chase);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		expect(&fixture, steps[i].tid, PERF_SAMPLE_REGS_ABI_64,
		       fixture.sites[0] + (steps[i].is_past ? 4 : 0),
		       (u64[REGISTERS]){ [AX] = steps[i].pointer, [SP] = steps[i].stack },
		       steps[i].accesses);
	fixture__exit(&fixture);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_64),
		cmocka_unit_test(arm64),
		cmocka_unit_test(a_stripped_binary_serves_as_well),
		cmocka_unit_test(a_missing_binary_is_warned_of_once),
		cmocka_unit_test(a_slot_is_learned_for_its_thread_while_it_is_stable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
