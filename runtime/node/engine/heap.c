// When cycles are collected, and how the heap is left for a snapshot.
//
// Counting references frees most garbage at once. A collection writes to every object, so an instance pays for a copy
// of the whole snapshot. It is put off until there is much to gain, or until memory runs short.

#define LEAST_GARBAGE_BYTES (16 << 20)
#define LEAST_STEP_BYTES (256 << 10)

static double memory_limit = 1 << 30;

static size_t next_collection(JSRuntime *rt)
{
    double live = rt->malloc_state.malloc_size;
    // The allocator loses some memory between its blocks, and one large value can come on top of the garbage.
    double room = (memory_limit - STACK_BYTES - live) / 4;
    return live + fmax(fmin(fmax(live / 2, LEAST_GARBAGE_BYTES), room), LEAST_STEP_BYTES);
}

NATIVE(native_set_memory_limit)
{
    if (JS_ToFloat64(ctx, &memory_limit, argv[0]))
        return JS_EXCEPTION;
    ctx->rt->malloc_gc_threshold = next_collection(ctx->rt);
    return JS_UNDEFINED;
}

// Fills the gaps that garbage has left, so that an instance's own objects lie together on few pages.
static void plug_gaps(JSRuntime *rt)
{
    for (int size = 0; size < JS_ARENA_BLOCK_SIZE_COUNT; size++) {
        struct list_head *partly_used = &rt->arena_state.free_arena_list[size];
        while (!list_empty(partly_used))
            js_malloc_rt(rt, arena_block_sizes[size] - sizeof(JSMallocBlockHeader));
    }
    // The gaps between larger blocks. Memory is at its end once a block lies beyond all the others.
    for (size_t size = JS_ARENA_SIZE; size >= 16; size /= 2) {
        char *end = malloc(1 << 20);
        char *volatile plug;
        free(end);
        while ((plug = malloc(size)) < end) {
        }
    }
}

// Grows a table now if it is nearly full, or each instance would have to.
static void make_room(JSRuntime *rt)
{
    enum { SPARE = 4000 };
    if (2 * (rt->shape_hash_count + SPARE) > rt->shape_hash_size)
        resize_shape_hash(rt, rt->shape_hash_bits + 1);
    JSAtom spare[SPARE];
    for (int at = 0; at < SPARE; at++) {
        char name[16];
        snprintf(name, sizeof name, "spare %d", at);
        spare[at] = JS_NewAtom(context, name);
    }
    for (int at = SPARE - 1; at >= 0; at--)
        JS_FreeAtomRT(rt, spare[at]);
}

// What calls have left on the stack would be in the snapshot too.
static void clear_stack(void)
{
    char *unused_end = (char *)js_get_stack_pointer() - 4096;
    memset((char *)4096, 0, unused_end - (char *)4096);
}

NATIVE(native_settle_heap)
{
    JS_RunGC(ctx->rt);
    make_room(ctx->rt);
    plug_gaps(ctx->rt);
    clear_stack();
    return JS_UNDEFINED;
}

static void install_heap(JSContext *ctx, JSValueConst engine)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("setMemoryLimit", 1, native_set_memory_limit),
        JS_CFUNC_DEF("settleHeap", 0, native_settle_heap),
    };
    JS_SetPropertyFunctionList(ctx, engine, functions, countof(functions));
    ctx->rt->malloc_gc_threshold = next_collection(ctx->rt);
}
