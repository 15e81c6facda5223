/* Errors and interrupts, each of which ends the innermost attempt. */
#include "fuzz.h"

#include <setjmp.h>

/* The checks for an interrupt after which an attempt is cancelled. */
#define PATIENCE 30000

/* PostgreSQL allows 2 MB by default. The sanitizers' frames are larger. */
#define MAX_STACK_SIZE (4L * 1024 * 1024)

volatile sig_atomic_t InterruptPending = true;

static jmp_buf *recovery;
static int depth;
static int checks_left;
static int sqlstate;
static char message[1024];

void
attempt(void (*step)(Bytes input), Bytes input)
{
	MemoryContext context = context_create("attempt");
	MemoryContext caller = MemoryContextSwitchTo(context);
	jmp_buf *outer = recovery;
	jmp_buf here;

	recovery = &here;
	depth++;
	checks_left = PATIENCE;
	if (setjmp(here) == 0)
		step(input);
	recovery = outer;
	depth--;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
cancel_attempt(void)
{
	longjmp(*recovery, 1);
}

void
ProcessInterrupts(void)
{
	if (checks_left-- <= 0)
		cancel_attempt();
}

void
check_stack_depth(void)
{
	if ((char *) recovery - (char *) __builtin_frame_address(0) > MAX_STACK_SIZE)
		finding("no limit on nesting comes before the stack's");
}

bool
errstart(int elevel, const char *domain)
{
	sqlstate = ERRCODE_INTERNAL_ERROR;
	return elevel >= ERROR;
}

bool
errstart_cold(int elevel, const char *domain)
{
	return errstart(elevel, domain);
}

int
errcode(int sqlerrcode)
{
	return sqlstate = sqlerrcode;
}

int
errmsg(const char *fmt, ...)
{
	va_list arguments;

	va_start(arguments, fmt);
	vsnprintf(message, sizeof(message), fmt, arguments);
	va_end(arguments);
	return 0;
}

int
errhint(const char *fmt, ...)
{
	return 0;
}

extern int errmsg_internal(const char *fmt, ...) __attribute__((alias("errmsg")));
extern int errdetail(const char *fmt, ...) __attribute__((alias("errhint")));

void
errfinish(const char *filename, int lineno, const char *funcname)
{
	if (sqlstate == ERRCODE_INTERNAL_ERROR || strstr(message, fuzzed_origin.path) == NULL ||
		!bytes_are_text(bytes_of_string(message)))
		finding("an error is internal, names no file or is not text: %s", message);
	if (depth == 1 && getenv("FUZZ_INPUT_IS_SOUND") != NULL)
		finding("a sound input is refused: %s", message);
	cancel_attempt();
}
