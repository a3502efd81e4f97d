// An input may name any path as its template or snapshot. The linker sends gpuspec's calls of open() here, so
// that fuzzing reads nothing of the machine's.
#include <cerrno>

extern "C" int refuse_to_open(const char* path, int flags, ...) __asm__("__wrap_open64");

int refuse_to_open(const char* /*path*/, int /*flags*/, ...) {
    errno = ENOENT;
    return -1;
}
