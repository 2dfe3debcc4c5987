// Promise jobs, rejections that nothing handles, and the value that `AsyncLocalStorage` follows through both.

NATIVE(native_run_jobs)
{
    JSContext *job_context;
    int status;
    JSValue outer = js_dup(async_context);
    while ((status = JS_ExecutePendingJob(ctx->rt, &job_context)) > 0) {
    }
    set_value(ctx, &async_context, outer);
    if (status < 0)
        return JS_EXCEPTION;
    v8_end_of_jobs(ctx);
    return JS_UNDEFINED;
}

static JSValue call_job(JSContext *ctx, int argc, JSValueConst *argv)
{
    return JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
}

NATIVE(native_enqueue_job)
{
    return JS_EnqueueJob(ctx, call_job, 1, argv) ? JS_EXCEPTION : JS_UNDEFINED;
}

NATIVE(native_get_async_context)
{
    return js_dup(async_context);
}

NATIVE(native_set_async_context)
{
    set_value(ctx, &async_context, js_dup(argv[0]));
    return JS_UNDEFINED;
}

static void track_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool is_handled, void *opaque)
{
    if (JS_PromiseState(ctx, promise) != JS_PROMISE_REJECTED)
        return;
    // A promise can be rejected by a stack overflow, and the hook must still have room to run.
    uintptr_t limit = ctx->rt->stack_limit;
    ctx->rt->stack_limit = limit / 2;
    JSValueConst arguments[] = {promise, reason, js_bool(is_handled)};
    JSValue result = call_hook(ctx, "promiseRejected", 3, arguments);
    ctx->rt->stack_limit = limit;
    JS_FreeValue(ctx, JS_IsException(result) ? JS_GetException(ctx) : result);
}

static void install_jobs(JSContext *ctx, JSValueConst engine)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("runJobs", 0, native_run_jobs),
        JS_CFUNC_DEF("enqueueJob", 1, native_enqueue_job),
        JS_CFUNC_DEF("getAsyncContext", 0, native_get_async_context),
        JS_CFUNC_DEF("setAsyncContext", 1, native_set_async_context),
    };
    JS_SetPropertyFunctionList(ctx, engine, functions, countof(functions));
    async_context = JS_UNDEFINED;
    JS_SetHostPromiseRejectionTracker(ctx->rt, track_rejection, NULL);
}
