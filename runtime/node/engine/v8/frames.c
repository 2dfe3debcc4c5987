/* Records the frames of a stack. Every error pays for this, so it only copies references:
 * names and positions are worked out when somebody asks for them. */

enum {
    V8_FRAME_CONSTRUCTOR = 1 << 0,
    V8_FRAME_ASYNC = 1 << 1,
    V8_FRAME_PROMISE_ALL = 1 << 2,
    /* This frame or one that it called is strict, which hides its function and receiver. */
    V8_FRAME_STRICT = 1 << 3,
};

typedef struct V8Frame {
    JSValue function;
    JSValue receiver;
    int offset; /* in the bytecode, or -1; for Promise.all, the index of the promise */
    int flags;
} V8Frame;

/* The payload of an error's hidden record, and, with one frame, of a CallSite. */
typedef struct V8Trace {
    JSValue stack; /* uninitialized until it is read or written */
    JSAtom syntax_error_file;
    V8Position syntax_error_position;
    int count;
    int capacity;
    V8Frame *frames;
} V8Trace;

static JSClassID v8_trace_class;

static void v8_release_frames(JSRuntime *rt, V8Trace *trace)
{
    V8Frame *frames = trace->frames;
    int count = trace->count;
    trace->frames = NULL;
    trace->count = 0;
    trace->capacity = 0;
    for (int i = 0; i < count; i++) {
        JS_FreeValueRT(rt, frames[i].function);
        JS_FreeValueRT(rt, frames[i].receiver);
    }
    js_free_rt(rt, frames);
}

static void v8_finalize_trace(JSRuntime *rt, JSValueConst object)
{
    V8Trace *trace = JS_GetOpaque(object, v8_trace_class);
    v8_release_frames(rt, trace);
    JS_FreeValueRT(rt, trace->stack);
    JS_FreeAtomRT(rt, trace->syntax_error_file);
    js_free_rt(rt, trace);
}

static void v8_mark_trace(JSRuntime *rt, JSValueConst object, JS_MarkFunc *mark)
{
    V8Trace *trace = JS_GetOpaque(object, v8_trace_class);
    JS_MarkValue(rt, trace->stack, mark);
    for (int i = 0; i < trace->count; i++) {
        JS_MarkValue(rt, trace->frames[i].function, mark);
        JS_MarkValue(rt, trace->frames[i].receiver, mark);
    }
}

static JSValue v8_new_trace(JSContext *ctx, JSValueConst prototype)
{
    V8Trace *trace = js_mallocz(ctx, sizeof(*trace));
    if (!trace)
        return JS_EXCEPTION;
    trace->stack = JS_UNINITIALIZED;
    JSValue object = JS_NewObjectProtoClass(ctx, prototype, v8_trace_class);
    if (JS_IsException(object))
        js_free(ctx, trace);
    else
        JS_SetOpaque(object, trace);
    return object;
}

/* Returns false, with nothing thrown, when memory runs out. The stack is then cut short. */
static bool v8_push_frame(JSRuntime *rt, V8Trace *trace, V8Frame frame)
{
    if (trace->count == trace->capacity) {
        int capacity = max_int(10, trace->capacity * 2);
        V8Frame *frames = js_realloc_rt(rt, trace->frames, capacity * sizeof(V8Frame));
        if (!frames)
            return false;
        trace->frames = frames;
        trace->capacity = capacity;
    }
    if (trace->count > 0)
        frame.flags |= trace->frames[trace->count - 1].flags & V8_FRAME_STRICT;
    js_dup(frame.function);
    js_dup(frame.receiver);
    trace->frames[trace->count++] = frame;
    return true;
}

static bool v8_is_sandbox_code(JSRuntime *rt, JSFunctionBytecode *code)
{
    return v8_atom_starts_with(rt, code->filename, "sandbox:");
}

static bool v8_is_shown(JSRuntime *rt, JSStackFrame *frame)
{
    JSFunctionBytecode *code = JS_GetFunctionBytecode(frame->cur_func);
    if (code)
        return !v8_is_sandbox_code(rt, code);

    JSValueConst function = frame->cur_func;
    if (JS_GetClassID(function) != JS_CLASS_C_FUNCTION)
        return false;
    /* V8 runs these without a frame of their own. */
    if (v8_is_c_function(function, js_function_call) ||
        v8_is_c_function(function, (JSCFunction *)js_function_apply) ||
        v8_is_c_function(function, js_reflect_apply) ||
        v8_is_c_function(function, js_reflect_construct))
        return false;
    if (!frame->prev_frame)
        return true;
    JSFunctionBytecode *caller = JS_GetFunctionBytecode(frame->prev_frame->cur_func);
    if (caller)
        return !v8_is_sandbox_code(rt, caller);
    /* Nor does it show the method of RegExp to which a method of String hands its work. */
    return JS_GetClassID(frame->this_val) != JS_CLASS_REGEXP || !JS_IsString(frame->prev_frame->this_val);
}

static V8Frame v8_copy_frame(JSStackFrame *frame, int flags)
{
    V8Frame copy = { frame->cur_func, frame->this_val, -1, flags };
    JSFunctionBytecode *code = JS_GetFunctionBytecode(frame->cur_func);
    if (code && frame->cur_pc)
        copy.offset = frame->cur_pc - code->byte_code_buf - 1;
    if (!code || code->is_strict_mode)
        copy.flags |= V8_FRAME_STRICT;
    if (frame->is_constructor)
        copy.flags |= V8_FRAME_CONSTRUCTOR;
    return copy;
}

/* The only reaction to the promise that `resolve` settles, or NULL. */
static JSPromiseReactionData *v8_only_reaction(JSValueConst resolve)
{
    JSPromiseFunctionData *function = JS_GetOpaque(resolve, JS_CLASS_PROMISE_RESOLVE_FUNCTION);
    if (!function)
        return NULL;
    JSPromiseData *promise = JS_GetOpaque(function->promise, JS_CLASS_PROMISE);
    if (!promise || promise->promise_state != JS_PROMISE_PENDING)
        return NULL;
    struct list_head *reactions = &promise->promise_reactions[0];
    if (list_empty(reactions) || reactions->next != reactions->prev)
        return NULL;
    return list_entry(reactions->next, JSPromiseReactionData, link);
}

/* Follows the chain of functions that wait for the promise that `resolve` settles. */
static void v8_record_awaiting_frames(JSRuntime *rt, V8Trace *trace, JSValueConst resolve,
                                      int limit)
{
    /* Promises can wait for each other in a ring. */
    for (int steps = 0; steps < 1000 && trace->count < limit; steps++) {
        JSPromiseReactionData *reaction = v8_only_reaction(resolve);
        if (!reaction)
            return;
        JSValueConst handler = reaction->handler;
        JSAsyncFunctionData *waiting = JS_GetOpaque(handler, JS_CLASS_ASYNC_FUNCTION_RESOLVE);
        JSCFunctionDataRecord *native = JS_GetOpaque(handler, JS_CLASS_C_FUNCTION_DATA);
        if (waiting) {
            if (!waiting->is_active)
                return;
            JSStackFrame *frame = &waiting->func_state.frame;
            if (v8_is_shown(rt, frame))
                v8_push_frame(rt, trace, v8_copy_frame(frame, V8_FRAME_ASYNC));
            resolve = waiting->resolving_funcs[0];
        } else if (native && native->func == js_promise_all_resolve_element &&
                   native->magic == PROMISE_MAGIC_all) {
            int index = JS_VALUE_GET_INT(native->data[1]);
            int flags = V8_FRAME_ASYNC | V8_FRAME_PROMISE_ALL | V8_FRAME_STRICT;
            v8_push_frame(rt, trace, (V8Frame){ JS_UNDEFINED, JS_UNDEFINED, index, flags });
            resolve = native->data[3];
        } else if (JS_GetClassID(handler) == JS_CLASS_PROMISE_RESOLVE_FUNCTION) {
            resolve = handler;
        } else {
            resolve = reaction->resolving_funcs[0];
        }
    }
}

/* Records up to `limit` frames. If `skip_through` is a function, they begin with its caller. */
static void v8_record_frames(JSRuntime *rt, V8Trace *trace, JSValueConst skip_through, int limit)
{
    bool skipping = JS_IsObject(skip_through);
    JSAsyncFunctionData *resumed = NULL;
    for (JSStackFrame *frame = rt->current_stack_frame; frame; frame = frame->prev_frame) {
        if (trace->count >= limit)
            return;
        JSFunctionBytecode *code = JS_GetFunctionBytecode(frame->cur_func);
        if (code && code->func_kind == JS_FUNC_ASYNC && frame->was_resumed && !resumed)
            resumed = container_of(frame, JSAsyncFunctionData, func_state.frame);
        if (skipping)
            skipping = !v8_is_object(frame->cur_func, JS_VALUE_GET_OBJ(skip_through));
        else if (v8_is_shown(rt, frame) && !v8_push_frame(rt, trace, v8_copy_frame(frame, 0)))
            return;
    }
    if (resumed && !skipping)
        v8_record_awaiting_frames(rt, trace, resumed->resolving_funcs[0], limit);
}

static int v8_install_frames(JSContext *ctx)
{
    static const JSClassDef definition = { "Object", v8_finalize_trace, v8_mark_trace };
    JS_NewClassID(ctx->rt, &v8_trace_class);
    return JS_NewClass(ctx->rt, v8_trace_class, &definition);
}
