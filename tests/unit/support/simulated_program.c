// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/support/simulated_program.h"

#include <stdio.h>
#include <unistd.h>

#include "symbol/binary.h"
#include "tests/unit/support/mapped_library.h"

#define PROGRAM_BIAS 0x555500000000ULL
#define KERNEL_START 0xffffffff81000000ULL
#define IN_KERNEL(function) (KERNEL_START + (u64)(function)*KERNEL_FUNCTION_SIZE + 1)

enum {
	CALL_SIZE = 5,
	KERNEL_FUNCTION_SIZE = 256,
	PAGE = 4096,
};

/* Each function of the program calls all of these in turn. Its own work comes after the last. */
static const char *const library_functions[ACTION_KINDS] = {
	[ACTION_WORK] = "sched_getcpu",
	[ACTION_TAKE] = "pthread_mutex_lock",
	[ACTION_RELEASE] = "pthread_mutex_unlock",
	[ACTION_MEET] = "pthread_barrier_wait",
	[ACTION_RECEIVE] = "read",
	[ACTION_SEND] = "write",
	[ACTION_NAP] = "clock_nanosleep",
	[ACTION_JOIN] = "pthread_join",
};

static const char *const kernel_functions[] = {
	"_text",     "schedule",       "futex_wait",   "__x64_sys_futex",
	"pipe_read", "__x64_sys_read", "do_nanosleep", "__x64_sys_clock_nanosleep",
	"_etext",
};

struct simulated_binary {
	char *path;
	u64 bias;
	struct built_mmap code;
};

struct simulated_program {
	char folder[32];
	char *kallsyms;
	struct simulated_binary program, library;
	u64 thread_start, functions[SIMULATED_OBJECTS], locks[SIMULATED_OBJECTS];
	u64 library_functions[ACTION_KINDS];
};

static struct simulated_program the_program;

static void remove_files(void)
{
	char *paths[] = { the_program.kallsyms, the_program.program.path,
			  the_program.library.path };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		unlink(paths[i] ?: "");
		free(paths[i]);
	}
	rmdir(the_program.folder);
}

static void add_function(struct strbuf *source, const char *name, const char *body)
{
	strbuf__printf(
		source,
		".text; .globl %s; .type %s,@function\n%s: .cfi_startproc\n%s\nret; .cfi_endproc; .size %s,.-%s\n",
		name, name, name, body, name, name);
}

static void write_program(struct strbuf *source)
{
	AUTO_STRBUF calls = { 0 };
	AUTO_STRBUF start = { 0 };

	for (size_t i = 0; i < ACTION_KINDS; i++)
		strbuf__printf(&calls, "call %s@PLT\n", library_functions[i]);
	strbuf__puts(&calls, "nop; nop");
	strbuf__puts(&start, ".cfi_undefined rip\n");
	for (int i = 0; i < SIMULATED_OBJECTS; i++) {
		AUTO_FREE char *name = xasprintf("function_%d", i);

		add_function(source, name, calls.bytes);
		strbuf__printf(&start, "call %s\n", name);
		strbuf__printf(
			source,
			".data; .balign 64; .type lock_%d,@object; .size lock_%d,40; lock_%d: .zero 40\n",
			i, i, i);
	}
	add_function(source, "start_thread", start.bytes);
}

static void write_library(struct strbuf *source)
{
	for (size_t i = 0; i < ACTION_KINDS; i++)
		add_function(source, library_functions[i], "syscall");
}

static void assemble(struct simulated_binary *made, struct binary *binary, const char *name,
		     void (*write_source)(struct strbuf *source))
{
	made->path = xasprintf("%s/%s", the_program.folder, name);

	AUTO_FREE char *command = xasprintf(
		"clang --target=x86_64-linux-gnu -fuse-ld=lld -nostdlib -shared -Wl,-Bsymbolic,--eh-frame-hdr -x assembler - -o %s",
		made->path);
	FILE *input = popen(command, "w"); /* NOLINT(cert-env33-c): the command is the tests' own */
	AUTO_STRBUF source = { 0 };

	assert_non_null(input);
	write_source(&source);
	fputs(source.bytes, input);
	assert_int_equal(pclose(input), 0);
	assert_succeeds(binary__load(binary, "", made->path, &(struct build_id){ 0 }));
	vector__for_each(segment, &binary->segments) {
		if (segment->is_code)
			made->code = (struct built_mmap){
				.pid = SIMULATED_PID,
				.start = made->bias + (segment->address & -(u64)PAGE),
				.length = segment->size + segment->address % PAGE,
				.page_offset = segment->offset & -(u64)PAGE,
				.path = made->path,
			};
	}
}

static u64 address_of(const struct simulated_binary *made, struct binary *binary, const char *name)
{
	const struct symbol *symbol = symbol_table__named(&binary->symbols, name);

	assert_non_null(symbol);
	return made->bias + symbol->start;
}

static void write_kallsyms(const char *path)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	for (size_t i = 0; i < ARRAY_SIZE(kernel_functions); i++)
		fprintf(file, "%llx T %s\n", IN_KERNEL(i) - 1, kernel_functions[i]);
	assert_int_equal(fclose(file), 0);
}

static void build(struct simulated_program *made)
{
	GUARD(binary__exit) struct binary program = { 0 };
	GUARD(binary__exit) struct binary library = { 0 };

	*made = (struct simulated_program){ "/tmp/simulated-XXXXXX", .program.bias = PROGRAM_BIAS,
					    .library.bias = LOAD_BIAS };
	assert_non_null(mkdtemp(made->folder));
	atexit(remove_files);
	made->kallsyms = xasprintf("%s/kallsyms", made->folder);
	write_kallsyms(made->kallsyms);
	assemble(&made->program, &program, "program", write_program);
	assemble(&made->library, &library, "libc.so.6", write_library);
	made->thread_start = address_of(&made->program, &program, "start_thread");
	for (int i = 0; i < SIMULATED_OBJECTS; i++) {
		AUTO_FREE char *function = xasprintf("function_%d", i);
		AUTO_FREE char *lock = xasprintf("lock_%d", i);

		made->functions[i] = address_of(&made->program, &program, function);
		made->locks[i] = address_of(&made->program, &program, lock);
	}
	for (size_t i = 0; i < ACTION_KINDS; i++)
		made->library_functions[i] =
			address_of(&made->library, &library, library_functions[i]);
}

const struct simulated_program *simulated_program__get(void)
{
	if (!the_program.kallsyms) {
		mapped_library__need("clang");
		mapped_library__need("ld.lld");
		build(&the_program);
	}
	return &the_program;
}

const char *simulated_program__kallsyms(const struct simulated_program *program)
{
	return program->kallsyms;
}

void simulated_program__map(const struct simulated_program *program, struct recording *recording,
			    u64 time)
{
	struct built_mmap mappings[] = { program->program.code, program->library.code };

	recording__mmap(recording, .pid = ID_UNKNOWN, .cpumode = PERF_RECORD_MISC_KERNEL,
			.start = KERNEL_START, .length = 1 << 20, .page_offset = KERNEL_START,
			.path = "[kernel.kallsyms]_text");
	for (size_t i = 0; i < ARRAY_SIZE(mappings); i++) {
		mappings[i].time = time;
		recording__add_mmap(recording, &mappings[i]);
	}
}

struct simulated_stack simulated_program__stack(const struct simulated_program *program,
						u32 function, enum action_kind action)
{
	u64 in_start = program->thread_start + (function + 1ULL) * CALL_SIZE;
	u64 start = program->functions[function];

	if (action == ACTION_WORK)
		return (struct simulated_stack){ start + (u64)ACTION_KINDS * CALL_SIZE + 1,
						 { in_start },
						 1 };
	return (struct simulated_stack){ program->library_functions[action] + strlen("\x0f\x05"),
					 { start + (action + 1ULL) * CALL_SIZE, in_start },
					 2 };
}

struct built_words simulated_program__kernel_stack(enum action_kind action)
{
	static const u64 chains[][4] = {
		{ PERF_CONTEXT_KERNEL, IN_KERNEL(1), IN_KERNEL(2), IN_KERNEL(3) },
		{ PERF_CONTEXT_KERNEL, IN_KERNEL(1), IN_KERNEL(4), IN_KERNEL(5) },
		{ PERF_CONTEXT_KERNEL, IN_KERNEL(1), IN_KERNEL(6), IN_KERNEL(7) },
	};

	return (struct built_words){ chains[action == ACTION_RECEIVE ? 1
					    : action == ACTION_NAP   ? 2
								     : 0],
				     ARRAY_SIZE(*chains) };
}

u64 simulated_program__lock(const struct simulated_program *program, u32 lock)
{
	return program->locks[lock];
}
