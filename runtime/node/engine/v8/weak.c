/* QuickJS frees an object as soon as its last reference goes. V8 clears a WeakRef, or calls a
 * FinalizationRegistry, only after a full collection, which a short program never sees. So the
 * targets of both are kept, and let go between jobs once the heap has grown by as much as would
 * make V8 collect. */

#define V8_GROWTH_BEFORE_COLLECTING (32 << 20)

static JSValue v8_kept_targets; /* a Set, while v8_keeps_targets holds */
static bool v8_keeps_targets;
static size_t v8_heap_when_first_kept;

static int v8_keep_target(JSContext *ctx, JSValueConst target)
{
    if (!v8_keeps_targets) {
        v8_kept_targets = js_map_constructor(ctx, JS_UNDEFINED, 0, NULL, MAGIC_SET);
        if (JS_IsException(v8_kept_targets))
            return -1;
        v8_keeps_targets = true;
        v8_heap_when_first_kept = ctx->rt->malloc_state.malloc_size;
    }
    JSValue result = js_map_set(ctx, v8_kept_targets, 1, &target, MAGIC_SET);
    JS_FreeValue(ctx, result);
    return JS_IsException(result) ? -1 : 0;
}

/* This can queue jobs, for the callbacks of registries. */
static void v8_end_of_jobs(JSContext *ctx)
{
    size_t heap = ctx->rt->malloc_state.malloc_size;
    if (v8_keeps_targets && heap > v8_heap_when_first_kept + V8_GROWTH_BEFORE_COLLECTING) {
        v8_keeps_targets = false;
        JS_FreeValue(ctx, v8_kept_targets);
    }
}
