// The WASI calls that the C library refers to. Answering them here leaves the engine with no import but the host's.

#define WASI(name) int32_t __imported_wasi_snapshot_preview1_##name
#define NOT_SUPPORTED 58

// Only QuickJS's start-up reads this clock. `Date` has the case's.
WASI(clock_time_get)(int32_t clock, int64_t precision, uint64_t *time)
{
    *time = 0;
    return 0;
}

// It seeds hash tables, which must be the same in every build.
WASI(random_get)(uint8_t *bytes, int32_t length)
{
    for (int32_t at = 0; at < length; at++)
        bytes[at] = next_random() + 37 * at;
    return 0;
}

WASI(fd_write)(int32_t file, int32_t parts, int32_t count, int32_t written) { return NOT_SUPPORTED; }
WASI(fd_seek)(int32_t file, int64_t offset, int32_t whence, int32_t position) { return NOT_SUPPORTED; }
WASI(fd_close)(int32_t file) { return NOT_SUPPORTED; }
WASI(fd_fdstat_get)(int32_t file, int32_t status) { return NOT_SUPPORTED; }
