/* The CallSite objects that `Error.prepareStackTrace` receives. */

typedef enum {
    V8_SITE_COLUMN,
    V8_SITE_ENCLOSING_COLUMN,
    V8_SITE_ENCLOSING_LINE,
    V8_SITE_EVAL_ORIGIN,
    V8_SITE_FILE,
    V8_SITE_FUNCTION,
    V8_SITE_FUNCTION_NAME,
    V8_SITE_LINE,
    V8_SITE_METHOD_NAME,
    V8_SITE_POSITION,
    V8_SITE_PROMISE_INDEX,
    V8_SITE_SCRIPT_NAME,
    V8_SITE_SCRIPT_HASH,
    V8_SITE_THIS,
    V8_SITE_TYPE_NAME,
    V8_SITE_IS_ASYNC,
    V8_SITE_IS_CONSTRUCTOR,
    V8_SITE_IS_EVAL,
    V8_SITE_IS_NATIVE,
    V8_SITE_IS_PROMISE_ALL,
    V8_SITE_IS_TOPLEVEL,
    V8_SITE_TO_STRING,
} V8SiteMethod;

static const char *const v8_site_method_names[] = {
    [V8_SITE_COLUMN] = "getColumnNumber",
    [V8_SITE_ENCLOSING_COLUMN] = "getEnclosingColumnNumber",
    [V8_SITE_ENCLOSING_LINE] = "getEnclosingLineNumber",
    [V8_SITE_EVAL_ORIGIN] = "getEvalOrigin",
    [V8_SITE_FILE] = "getFileName",
    [V8_SITE_FUNCTION] = "getFunction",
    [V8_SITE_FUNCTION_NAME] = "getFunctionName",
    [V8_SITE_LINE] = "getLineNumber",
    [V8_SITE_METHOD_NAME] = "getMethodName",
    [V8_SITE_POSITION] = "getPosition",
    [V8_SITE_PROMISE_INDEX] = "getPromiseIndex",
    [V8_SITE_SCRIPT_NAME] = "getScriptNameOrSourceURL",
    [V8_SITE_SCRIPT_HASH] = "getScriptHash",
    [V8_SITE_THIS] = "getThis",
    [V8_SITE_TYPE_NAME] = "getTypeName",
    [V8_SITE_IS_ASYNC] = "isAsync",
    [V8_SITE_IS_CONSTRUCTOR] = "isConstructor",
    [V8_SITE_IS_EVAL] = "isEval",
    [V8_SITE_IS_NATIVE] = "isNative",
    [V8_SITE_IS_PROMISE_ALL] = "isPromiseAll",
    [V8_SITE_IS_TOPLEVEL] = "isToplevel",
    [V8_SITE_TO_STRING] = "toString",
};

static JSValue v8_call_site_prototype;

static V8Position v8_function_position(JSContext *ctx, JSFunctionBytecode *code)
{
    V8Position position = { code->line_num, code->col_num };
    map_position(ctx, code->filename, &position.line, &position.column);
    return position;
}

static JSValue v8_site_receiver(JSContext *ctx, const V8Frame *frame)
{
    if (frame->flags & V8_FRAME_STRICT)
        return JS_UNDEFINED;
    if (JS_IsUndefined(frame->receiver) || JS_IsNull(frame->receiver))
        return js_dup(ctx->global_obj);
    return JS_ToObject(ctx, frame->receiver);
}

static JSValue v8_site_to_string(JSContext *ctx, const V8Frame *frame)
{
    StringBuffer out;
    string_buffer_init(ctx, &out, 64);
    v8_append_frame(&out, frame);
    return string_buffer_end(&out);
}

static JSValue v8_call_site_method(JSContext *ctx, JSValueConst site, int argc, JSValueConst *argv,
                                   int method)
{
    V8Trace *trace = JS_GetOpaque(site, v8_trace_class);
    if (!trace) {
        return JS_ThrowTypeError(ctx, "CallSite method %s expects CallSite as receiver",
                                 v8_site_method_names[method]);
    }
    const V8Frame *frame = &trace->frames[0];
    JSFunctionBytecode *code = v8_frame_code(frame);
    bool is_promise_all = frame->flags & V8_FRAME_PROMISE_ALL;
    switch ((V8SiteMethod)method) {
    case V8_SITE_LINE:
        return code ? js_int32(v8_frame_position(ctx, frame).line) : JS_NULL;
    case V8_SITE_COLUMN:
        return code ? js_int32(v8_frame_position(ctx, frame).column) : JS_NULL;
    case V8_SITE_ENCLOSING_LINE:
        return code ? js_int32(v8_function_position(ctx, code).line) : JS_NULL;
    case V8_SITE_ENCLOSING_COLUMN:
        return code ? js_int32(v8_function_position(ctx, code).column) : JS_NULL;
    case V8_SITE_EVAL_ORIGIN:
        return v8_frame_is_eval(ctx, frame) ? JS_NewString(ctx, "eval at <anonymous>") : JS_UNDEFINED;
    case V8_SITE_FILE:
    case V8_SITE_SCRIPT_NAME:
        if (!code)
            return JS_NULL;
        return v8_frame_is_eval(ctx, frame) ? JS_UNDEFINED : JS_AtomToString(ctx, code->filename);
    case V8_SITE_FUNCTION:
        return frame->flags & V8_FRAME_STRICT ? JS_UNDEFINED : js_dup(frame->function);
    case V8_SITE_FUNCTION_NAME:
        return is_promise_all ? JS_NewString(ctx, "all") : v8_frame_function_name(ctx, frame);
    case V8_SITE_METHOD_NAME:
        return v8_frame_method_name(ctx, frame);
    /* QuickJS keeps neither offsets nor whole scripts. These are V8's answers for built-ins. */
    case V8_SITE_POSITION:
        return js_int32(0);
    case V8_SITE_SCRIPT_HASH:
        return js_empty_string(ctx->rt);
    case V8_SITE_PROMISE_INDEX:
        return is_promise_all ? js_int32(frame->offset) : JS_NULL;
    case V8_SITE_THIS:
        return v8_site_receiver(ctx, frame);
    case V8_SITE_TYPE_NAME:
        return v8_frame_type_name(ctx, frame);
    case V8_SITE_IS_ASYNC:
        return js_bool(frame->flags & V8_FRAME_ASYNC);
    case V8_SITE_IS_CONSTRUCTOR:
        return js_bool(frame->flags & V8_FRAME_CONSTRUCTOR);
    case V8_SITE_IS_EVAL:
        return js_bool(v8_frame_is_eval(ctx, frame));
    case V8_SITE_IS_NATIVE:
        return JS_FALSE;
    case V8_SITE_IS_PROMISE_ALL:
        return js_bool(is_promise_all);
    case V8_SITE_IS_TOPLEVEL:
        return js_bool(v8_frame_is_toplevel(ctx, frame));
    case V8_SITE_TO_STRING:
        return v8_site_to_string(ctx, frame);
    }
    abort();
}

static JSValue v8_call_site_constructor(JSContext *ctx, JSValueConst new_target, int argc,
                                        JSValueConst *argv)
{
    return JS_ThrowPlainError(ctx, "Not supported");
}

static JSValue v8_new_call_site(JSContext *ctx, V8Frame frame)
{
    JSValue site = v8_new_trace(ctx, v8_call_site_prototype);
    if (JS_IsException(site) || v8_push_frame(ctx->rt, JS_GetOpaque(site, v8_trace_class), frame))
        return site;
    JS_FreeValue(ctx, site);
    return JS_ThrowOutOfMemory(ctx);
}

static JSValue v8_new_call_sites(JSContext *ctx, const V8Trace *trace)
{
    JSValue sites = JS_NewArray(ctx);
    if (JS_IsException(sites))
        return sites;
    for (int i = 0; i < trace->count; i++) {
        JSValue site = v8_new_call_site(ctx, trace->frames[i]);
        if (JS_IsException(site) ||
            JS_DefinePropertyValueUint32(ctx, sites, i, site, JS_PROP_C_W_E) < 0) {
            JS_FreeValue(ctx, sites);
            return JS_EXCEPTION;
        }
    }
    return sites;
}

static int v8_install_call_sites(JSContext *ctx)
{
    v8_call_site_prototype = JS_NewObject(ctx);
    JSValue constructor = JS_NewCFunction2(ctx, v8_call_site_constructor, "CallSite", 0,
                                           JS_CFUNC_constructor_or_func, 0);
    if (JS_IsException(v8_call_site_prototype) || JS_IsException(constructor))
        return -1;
    JS_SetConstructor(ctx, constructor, v8_call_site_prototype);
    JS_FreeValue(ctx, constructor);
    for (size_t i = 0; i < countof(v8_site_method_names); i++) {
        const char *name = v8_site_method_names[i];
        JSValue method =
            JS_NewCFunctionMagic(ctx, v8_call_site_method, name, 0, JS_CFUNC_generic_magic, i);
        if (JS_DefinePropertyValueStr(ctx, v8_call_site_prototype, name, method, 0) < 0)
            return -1;
    }
    return 0;
}
