/* An error's `stack`. As in Node 22, it is an own accessor. The frames are recorded when the error
 * is made, and the text, with its header, is made when it is first read. */

static struct {
    bool installed;
    JSValue getter;
    JSValue setter;
    JSAtom trace_key; /* private; holds the record of an object that is no Error */
    JSAtom limit_key;
    JSValue prepare_callback;
    bool preparing;
} v8_stacks;

/* For a new error, before its message, so that the keys come in V8's order. */
static void v8_add_stack_property(JSContext *ctx, JSValueConst error)
{
    if (!v8_stacks.installed || !JS_IsObject(error))
        return;
    JSProperty *property = add_property(ctx, JS_VALUE_GET_OBJ(error), JS_ATOM_stack,
                                        JS_PROP_GETSET | JS_PROP_CONFIGURABLE);
    if (!property)
        return;
    property->u.getset.getter = JS_VALUE_GET_OBJ(js_dup(v8_stacks.getter));
    property->u.getset.setter = JS_VALUE_GET_OBJ(js_dup(v8_stacks.setter));
}

/* An error that bytecode raises gets its frames only once the interpreter has saved its place. */
static bool v8_lacks_stack(JSValueConst error)
{
    return JS_IsError(error) && JS_IsUndefined(JS_VALUE_GET_OBJ(error)->u.object_data);
}

static JSValueConst v8_own_trace(JSObject *object)
{
    if (object->class_id == JS_CLASS_ERROR)
        return object->u.object_data;
    return v8_own_data(object, v8_stacks.trace_key);
}

/* The record of an object, or of the nearest of its prototypes that has one, or undefined. */
static JSValueConst v8_find_trace(JSValueConst value)
{
    if (!JS_IsObject(value))
        return JS_UNDEFINED;
    for (JSObject *object = JS_VALUE_GET_OBJ(value); object; object = object->shape->proto) {
        JSValueConst trace = v8_own_trace(object);
        if (JS_IsObject(trace))
            return trace;
    }
    return JS_UNDEFINED;
}

static JSValue v8_record_stack(JSContext *ctx, JSValueConst skip_through)
{
    JSValue record = v8_new_trace(ctx, JS_NULL);
    if (JS_IsException(record))
        return record;
    V8Trace *trace = JS_GetOpaque(record, v8_trace_class);
    JSValueConst limit = v8_own_data(JS_VALUE_GET_OBJ(ctx->error_ctor), v8_stacks.limit_key);
    if (JS_IsNumber(limit)) {
        int count;
        JS_ToInt32Sat(ctx, &count, limit);
        v8_record_frames(ctx->rt, trace, skip_through, count);
    } else {
        trace->stack = JS_UNDEFINED;
    }
    return record;
}

/* Gives a new error its frames, leaving out those up to `constructor` if that is a function. */
static void v8_capture_stack(JSContext *ctx, JSValueConst error, JSValueConst constructor)
{
    if (!v8_stacks.installed || !v8_lacks_stack(error))
        return;
    JSClassID kind = JS_GetClassID(constructor);
    if (kind == JS_CLASS_PROXY || kind == JS_CLASS_BOUND_FUNCTION)
        constructor = JS_GetActiveFunction(ctx);
    /* The error may be the pending exception, which running out of memory would replace. */
    JSValue held = js_dup(error);
    JSValue record = v8_record_stack(ctx, constructor);
    if (!JS_IsException(record))
        JS_VALUE_GET_OBJ(held)->u.object_data = record;
    JS_FreeValue(ctx, held);
}

static void v8_set_syntax_error_place(JSContext *ctx, JSValueConst error, const char *file,
                                      int line, int column)
{
    V8Trace *trace = JS_GetOpaque(v8_find_trace(error), v8_trace_class);
    if (!trace || trace->syntax_error_file != JS_ATOM_NULL)
        return;
    trace->syntax_error_position = (V8Position){ line, column };
    trace->syntax_error_file = JS_NewAtom(ctx, file);
}

static JSValue v8_default_stack(JSContext *ctx, JSValueConst error, const V8Trace *trace)
{
    JSValue header = js_error_toString(ctx, error, 0, NULL);
    if (JS_IsException(header))
        return header;
    StringBuffer out;
    string_buffer_init(ctx, &out, 256);
    string_buffer_concat_value_free(&out, header);
    for (int i = 0; i < trace->count; i++) {
        string_buffer_puts8(&out, "\n    at ");
        v8_append_frame(&out, &trace->frames[i]);
    }
    return string_buffer_end(&out);
}

static JSValue v8_format_stack(JSContext *ctx, JSValueConst error, const V8Trace *trace)
{
    /* A stack that the callback itself reads is formatted without it. */
    if (v8_stacks.preparing || JS_IsUndefined(v8_stacks.prepare_callback))
        return v8_default_stack(ctx, error, trace);
    JSValue sites = v8_new_call_sites(ctx, trace);
    if (JS_IsException(sites))
        return sites;
    JSValueConst arguments[] = { ctx->global_obj, error, sites };
    v8_stacks.preparing = true;
    JSValue stack = JS_Call(ctx, v8_stacks.prepare_callback, JS_UNDEFINED, 3, arguments);
    v8_stacks.preparing = false;
    JS_FreeValue(ctx, sites);
    return stack;
}

static void v8_store_stack(JSContext *ctx, V8Trace *trace, JSValueConst stack)
{
    set_value(ctx, &trace->stack, js_dup(stack));
    v8_release_frames(ctx->rt, trace);
}

static JSValue v8_get_stack(JSContext *ctx, JSValueConst receiver, int argc, JSValueConst *argv)
{
    JSValueConst found = v8_find_trace(receiver);
    V8Trace *trace = JS_GetOpaque(found, v8_trace_class);
    if (!trace)
        return JS_UNDEFINED;
    if (!JS_IsUninitialized(trace->stack))
        return js_dup(trace->stack);

    JSObject *holder = JS_VALUE_GET_OBJ(receiver);
    while (!JS_IsObject(v8_own_trace(holder)))
        holder = holder->shape->proto;
    /* Formatting runs the program's code, which may drop either. */
    JSValue error = js_dup(JS_MKPTR(JS_TAG_OBJECT, holder));
    JSValue record = js_dup(found);
    JSValue stack = v8_format_stack(ctx, error, trace);
    if (!JS_IsException(stack))
        v8_store_stack(ctx, trace, stack);
    JS_FreeValue(ctx, record);
    JS_FreeValue(ctx, error);
    return stack;
}

static JSValue v8_set_stack(JSContext *ctx, JSValueConst receiver, int argc, JSValueConst *argv)
{
    V8Trace *trace = JS_GetOpaque(v8_find_trace(receiver), v8_trace_class);
    if (trace)
        v8_store_stack(ctx, trace, argv[0]);
    return JS_UNDEFINED;
}

static JSValue v8_capture_stack_trace(JSContext *ctx, JSValueConst this_val, int argc,
                                      JSValueConst *argv)
{
    if (!JS_IsObject(argv[0]) || JS_IsProxy(argv[0]))
        return JS_ThrowTypeError(ctx, "Invalid argument");
    JSObject *object = JS_VALUE_GET_OBJ(argv[0]);
    if (!object->extensible)
        return JS_ThrowTypeError(ctx, "Cannot define property stack, object is not extensible");
    int flags = JS_PROP_HAS_GET | JS_PROP_HAS_SET | JS_PROP_HAS_ENUMERABLE |
                JS_PROP_HAS_CONFIGURABLE | JS_PROP_CONFIGURABLE | JS_PROP_THROW;
    if (JS_DefineProperty(ctx, argv[0], JS_ATOM_stack, JS_UNDEFINED, v8_stacks.getter,
                          v8_stacks.setter, flags) < 0)
        return JS_EXCEPTION;

    JSValueConst skip_through = JS_GetActiveFunction(ctx);
    if (JS_GetFunctionBytecode(argv[1]) || JS_GetClassID(argv[1]) == JS_CLASS_C_FUNCTION)
        skip_through = argv[1];
    JSValue record = v8_record_stack(ctx, skip_through);
    if (JS_IsException(record))
        return record;
    if (object->class_id == JS_CLASS_ERROR)
        set_value(ctx, &object->u.object_data, record);
    else if (JS_DefinePropertyValue(ctx, argv[0], v8_stacks.trace_key, record, JS_PROP_C_W_E) < 0)
        return JS_EXCEPTION;
    return JS_UNDEFINED;
}

/* engine.setPrepareStackTraceCallback((globalThis, error, callSites) => stack) */
static JSValue v8_set_prepare_callback(JSContext *ctx, JSValueConst this_val, int argc,
                                       JSValueConst *argv)
{
    set_value(ctx, &v8_stacks.prepare_callback, js_dup(argv[0]));
    return JS_UNDEFINED;
}

/* engine.syntaxErrorPlace(error) gives [file, line, column], counted from 1, or undefined. */
static JSValue v8_syntax_error_place(JSContext *ctx, JSValueConst this_val, int argc,
                                     JSValueConst *argv)
{
    V8Trace *trace = JS_GetOpaque(v8_find_trace(argv[0]), v8_trace_class);
    if (!trace || trace->syntax_error_file == JS_ATOM_NULL)
        return JS_UNDEFINED;
    V8Position position = trace->syntax_error_position;
    map_position(ctx, trace->syntax_error_file, &position.line, &position.column);
    JSValue place[] = {
        JS_AtomToString(ctx, trace->syntax_error_file),
        js_int32(position.line),
        js_int32(position.column),
    };
    return JS_NewArrayFrom(ctx, countof(place), place);
}

static int v8_install_stacks(JSContext *ctx, JSValueConst engine)
{
    v8_stacks.getter = JS_NewCFunction(ctx, v8_get_stack, "", 0);
    v8_stacks.setter = JS_NewCFunction(ctx, v8_set_stack, "", 1);
    v8_stacks.limit_key = JS_NewAtom(ctx, "stackTraceLimit");
    v8_stacks.prepare_callback = JS_UNDEFINED;
    JSValue key = JS_NewSymbolFromAtom(ctx, JS_ATOM_stack, JS_ATOM_TYPE_PRIVATE);
    if (JS_IsException(v8_stacks.getter) || JS_IsException(v8_stacks.setter) || JS_IsException(key))
        return -1;
    v8_stacks.trace_key = js_symbol_to_atom(ctx, key);

    if (v8_define_method(ctx, engine, "setPrepareStackTraceCallback", v8_set_prepare_callback, 1) ||
        v8_define_method(ctx, engine, "syntaxErrorPlace", v8_syntax_error_place, 1))
        return -1;
    v8_stacks.installed = true;
    return 0;
}

static int v8_prepare_error_constructor(JSContext *ctx)
{
    JSValueConst error = ctx->error_ctor;
    if (v8_delete(ctx, ctx->class_proto[JS_CLASS_ERROR], "stack") ||
        v8_delete(ctx, error, "stackTraceLimit") || v8_delete(ctx, error, "prepareStackTrace") ||
        v8_define_method(ctx, error, "captureStackTrace", v8_capture_stack_trace, 2) ||
        JS_DefinePropertyValueStr(ctx, error, "prepareStackTrace", JS_UNDEFINED,
                                  JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE) < 0 ||
        JS_DefinePropertyValue(ctx, error, v8_stacks.limit_key, js_int32(10), JS_PROP_C_W_E) < 0)
        return -1;
    return 0;
}
