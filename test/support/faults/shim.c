/*
 * Preloaded into a server, this counts its calls on files under one folder and makes a chosen one
 * go wrong. The test steers it through the shared file that PAIMON_FAULT_CONTROL names.
 */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRACE_SIZE 4096
#define PAUSE_MICROS 1000

/* These two, and Control, are repeated in __init__.py. */
typedef enum Fault
{
	FAULT_NONE,
	FAULT_ERROR,
	FAULT_FULL_DISK,
	FAULT_CUT_OFF,
	FAULT_KILL,
	FAULT_CANCEL,
	FAULT_PAUSE,
	FAULT_TERMINATE
} Fault;

typedef enum Effect
{
	READS = 'r',
	GROWS = 'g',
	CHANGES = 'c'
} Effect;

typedef struct Control
{
	_Atomic int fault;
	_Atomic int target;
	_Atomic int calls;
	char folder[PATH_MAX]; /* empty while nothing is watched */
	char trace[TRACE_SIZE];
} Control;

static Control *control;

__attribute__((constructor)) static void
map_control(void)
{
	const char *path = getenv("PAIMON_FAULT_CONTROL");
	FILE *file = path != NULL ? fopen(path, "r+") : NULL;

	if (file == NULL)
		abort();
	control = mmap(NULL, sizeof(Control), PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
	fclose(file);
}

static bool
is_watching(void)
{
	return control != NULL && control->folder[0] != '\0';
}

/* Sets errno if the call is to fail. */
static bool
path_fails(const char *path, Effect effect)
{
	int number;

	if (!is_watching() || strncmp(path, control->folder, strlen(control->folder)) != 0)
		return false;
	number = control->calls++;
	if (number < TRACE_SIZE)
		control->trace[number] = (char) effect;
	if (number == control->target && control->fault == FAULT_KILL)
		raise(SIGKILL);
	if (number == control->target && control->fault == FAULT_CANCEL)
		raise(SIGINT);
	if (number == control->target && control->fault == FAULT_TERMINATE)
		raise(SIGTERM);
	while (number == control->target && control->fault == FAULT_PAUSE)
		usleep(PAUSE_MICROS);
	if (number >= control->target && control->fault == FAULT_FULL_DISK && effect == GROWS)
		errno = ENOSPC;
	else if ((number == control->target && control->fault == FAULT_ERROR) ||
			 (number >= control->target && control->fault == FAULT_CUT_OFF))
		errno = EIO;
	else
		return false;
	return true;
}

static bool
descriptor_fails(int descriptor, Effect effect)
{
	char name[32];
	char path[PATH_MAX] = "";
	int saved_errno = errno;

	if (!is_watching())
		return false;
	snprintf(name, sizeof(name), "/proc/self/fd/%d", descriptor);
	if (readlink(name, path, sizeof(path) - 1) < 0)
		errno = saved_errno;
	return path_fails(path, effect);
}

/* Defines a function that returns failure if the condition holds, and otherwise calls libc's. */
#define INTERCEPT(type, name, parameters, arguments, condition, failure)                           \
	type name parameters                                                                           \
	{                                                                                              \
		static __typeof__(name) *real;                                                             \
                                                                                                   \
		if (real == NULL)                                                                          \
			real = dlsym(RTLD_NEXT, #name);                                                        \
		return (condition) ? (failure) : real arguments;                                           \
	}

// clang-format off
INTERCEPT(int, access, (const char *path, int mode), (path, mode), path_fails(path, READS), -1)
INTERCEPT(int, stat, (const char *path, struct stat *out), (path, out), path_fails(path, READS), -1)
INTERCEPT(int, lstat, (const char *path, struct stat *out), (path, out), path_fails(path, READS), -1)
INTERCEPT(int, fstat, (int file, struct stat *out), (file, out), descriptor_fails(file, READS), -1)
INTERCEPT(char *, realpath, (const char *path, char *out), (path, out), path_fails(path, READS), NULL)
INTERCEPT(char *, __realpath_chk, (const char *path, char *out, size_t size), (path, out, size), path_fails(path, READS), NULL)
INTERCEPT(DIR *, opendir, (const char *path), (path), path_fails(path, READS), NULL)
INTERCEPT(struct dirent *, readdir, (DIR *folder), (folder), descriptor_fails(dirfd(folder), READS), NULL)
INTERCEPT(ssize_t, pread, (int file, void *out, size_t size, off_t at), (file, out, size, at), descriptor_fails(file, READS), -1)
INTERCEPT(ssize_t, pwrite, (int file, const void *data, size_t size, off_t at), (file, data, size, at), descriptor_fails(file, GROWS), -1)
INTERCEPT(int, mkdir, (const char *path, mode_t mode), (path, mode), path_fails(path, GROWS), -1)
INTERCEPT(int, link, (const char *from, const char *to), (from, to), path_fails(to, GROWS), -1)
INTERCEPT(int, rename, (const char *from, const char *to), (from, to), path_fails(to, CHANGES), -1)
INTERCEPT(int, unlink, (const char *path), (path), path_fails(path, CHANGES), -1)
INTERCEPT(int, rmdir, (const char *path), (path), path_fails(path, CHANGES), -1)
INTERCEPT(int, fchmod, (int file, mode_t mode), (file, mode), descriptor_fails(file, CHANGES), -1)
INTERCEPT(int, utimensat, (int at, const char *path, const struct timespec times[2], int flags), (at, path, times, flags), path_fails(path, CHANGES), -1)
// clang-format on

/* Nothing here cuts the power, so a sync that is to succeed need not wait for the disk. */
int
fsync(int file)
{
	return descriptor_fails(file, READS) ? -1 : 0;
}

int
open(const char *path, int flags, ...)
{
	mode_t mode = 0;
	va_list arguments;

	va_start(arguments, flags);
	if (flags & O_CREAT)
		mode = va_arg(arguments, mode_t);
	va_end(arguments);
	return path_fails(path, flags & O_CREAT ? GROWS : READS) ? -1
															 : openat(AT_FDCWD, path, flags, mode);
}
