// The engine: QuickJS, what makes it answer as V8 does, and what Node's bindings cannot do in JavaScript.
//
// It is one translation unit, because these files need QuickJS's private functions and types.
#include "quickjs.c"

#define EXPORT(name) __attribute__((export_name(name)))
#define NATIVE(name) static JSValue name(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv)

static JSContext *context;
// The functions that the runtime's JavaScript gives the engine to call, by name.
static JSValue hooks;

static JSValue call_hook(JSContext *ctx, const char *name, int argc, JSValueConst *argv)
{
    return JS_CallFree(ctx, JS_GetPropertyStr(ctx, hooks, name), JS_UNDEFINED, argc, argv);
}

#include "bytes.c"
#include "host.c"
#include "world.c"
#include "v8/v8.c"
#include "heap.c"
#include "introspection.c"
#include "jobs.c"
#include "code.c"
#include "wasi.c"

// What `install/engine.js` gives the linker, less room for the host's scratch space and for throwing the overflow.
#define USABLE_STACK_BYTES (STACK_BYTES - (256 << 10))

// The canonical ABI's `result<string, handler-error>`, which begins as `result<string, string>` does.
typedef struct {
    uint8_t is_error;
    Span text;
    uint8_t has_stack;
    Span stack;
} Outcome;

void __wasm_call_ctors(void);

static void boot(void)
{
    // The linker would otherwise have every export do this.
    __wasm_call_ctors();
    JSRuntime *rt = JS_NewRuntime();
    JSContext *ctx = context = JS_NewContext(rt);
    rt->stack_top = STACK_BYTES;
    rt->stack_size = USABLE_STACK_BYTES;
    update_stack_limit(rt);

    JSValue engine = JS_NewObject(ctx);
    hooks = JS_NewObject(ctx);
    JS_SetPropertyStr(ctx, engine, "hooks", js_dup(hooks));
    install_bytes(ctx, engine);
    install_host(ctx, engine);
    install_world(ctx, engine);
    install_heap(ctx, engine);
    install_introspection(ctx, engine);
    install_jobs(ctx, engine);
    install_code(ctx, engine);
    v8_install(ctx, engine);
    JS_SetPropertyStr(ctx, ctx->global_obj, "engine", engine);

    JSValue loaded = JS_LoadModule(ctx, "", "sandbox:/main.js", JS_UNDEFINED);
    JSContext *job_context;
    while (JS_ExecutePendingJob(rt, &job_context) > 0) {
    }
    if (JS_PromiseState(ctx, loaded) != JS_PROMISE_FULFILLED)
        crash(ctx, JS_PromiseResult(ctx, loaded));
}

// Calls a hook that returns the text of a success, or an array of a failure's message and stack.
static Outcome *answer(const char *hook, char *input, size_t length)
{
    static Outcome outcome;
    JSContext *ctx = context;
    // The host has read the last outcome by now.
    JS_FreeCString(ctx, outcome.text.start);
    JS_FreeCString(ctx, outcome.stack.start);
    outcome = (Outcome){0};

    JSValue argument = JS_NewStringLen(ctx, input, length);
    free(input);
    JSValue result = call_hook(ctx, hook, 1, vc(&argument));
    JS_FreeValue(ctx, argument);
    if (JS_IsException(result))
        crash(ctx, JS_GetException(ctx));
    if (JS_IsString(result)) {
        outcome.text = to_utf8(ctx, result);
    } else {
        JSValue message = JS_GetPropertyUint32(ctx, result, 0);
        JSValue stack = JS_GetPropertyUint32(ctx, result, 1);
        outcome.is_error = true;
        outcome.text = to_utf8(ctx, message);
        outcome.has_stack = JS_IsString(stack);
        if (outcome.has_stack)
            outcome.stack = to_utf8(ctx, stack);
        JS_FreeValue(ctx, message);
        JS_FreeValue(ctx, stack);
    }
    JS_FreeValue(ctx, result);
    return &outcome;
}

EXPORT("prepare") Outcome *export_prepare(char *step, size_t length)
{
    if (!context)
        boot();
    return answer("prepare", step, length);
}

EXPORT("handle") Outcome *export_handle(char *request, size_t length)
{
    return answer("handle", request, length);
}

EXPORT("start") void export_start(void)
{
    if (JS_IsException(call_hook(context, "start", 0, NULL)))
        crash(context, JS_GetException(context));
}

// Room for what the host passes in. The spare byte lets text be ended with a zero where it lies.
EXPORT("allocate") void *export_allocate(size_t size)
{
    return malloc(size + 1);
}
