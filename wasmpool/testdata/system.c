// The guest of the tests of WASI. It hands the host's arguments on.

#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name))) name
#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) name

typedef struct {
	void *data;
	uint32_t length;
} buffer;

int WASI(fd_write)(int fd, buffer *buffers, int count, uint32_t *written);
int WASI(fd_read)(int fd, buffer *buffers, int count, uint32_t *read);
int WASI(path_open)(int dir, int lookup, char *path, int length, int flags, int64_t rights, int64_t inherited, int fdflags, int *fd);
int WASI(clock_time_get)(int clock, int64_t precision, int64_t *time);
int WASI(random_get)(void *to, uint32_t length);
int WASI(poll_oneoff)(void *subscriptions, void *events, int count, int *done);
int WASI(environ_sizes_get)(int *count, int *bytes);
void WASI(proc_exit)(int status);
void __attribute__((import_module("env"), import_name("abort"))) script_abort(void *text, void *file, int line, int column);

int EXPORT(print)(int fd, char *text, uint32_t length) {
	uint32_t n;
	return fd_write(fd, &(buffer){text, length}, 1, &n) ? -1 : n;
}

int EXPORT(receive)(int fd, char *to, uint32_t length) {
	uint32_t n;
	return fd_read(fd, &(buffer){to, length}, 1, &n) ? -1 : n;
}

int EXPORT(open_file)(char *path, int length) {
	int fd;
	return path_open(3, 1, path, length, 0, 2 | 64, 0, 0, &fd) ? -1 : fd; // to read and write
}

int64_t EXPORT(now)(void) {
	int64_t time;
	clock_time_get(0, 1, &time);
	return time;
}

int EXPORT(randomize)(void *to, uint32_t length) { return random_get(to, length); }

int EXPORT(nap)(int64_t nanoseconds) {
	int64_t subscription[6] = {0, 0, 1, nanoseconds}, event[4];
	int done;
	return poll_oneoff(subscription, event, 1, &done);
}

int EXPORT(variables)(void) {
	int count, bytes;
	environ_sizes_get(&count, &bytes);
	return count;
}

void EXPORT(die)(char *text, uint32_t length) {
	print(2, text, length);
	proc_exit(2);
}

void EXPORT(assert_failed)(void) {
	static struct { uint32_t bytes; uint16_t text[6]; } text = {8, u"é 😀"}, file = {8, u"a.ts"};
	script_abort(text.text, file.text, 3, 5);
}
