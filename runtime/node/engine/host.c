// The engine's one import, `call` of `../node.wit`, by the canonical ABI.

#define MAX_ARGUMENTS 12

typedef enum { NOTHING, FLAG, NUMBER, TEXT, BYTES, JSON, FAILURE } ValueKind;

typedef struct {
    uint8_t kind;
    union {
        uint8_t flag;
        double number;
        Span span;
    };
} HostValue;

typedef struct {
    HostValue *values;
    size_t count;
} HostValues;

__attribute__((import_module("host"), import_name("call"))) void host_call(
    const char *name, size_t name_length, const HostValue *arguments, size_t count, HostValues *results);

static bool to_host(JSContext *ctx, JSValueConst value, HostValue *out)
{
    if (JS_IsUndefined(value) || JS_IsNull(value)) {
        out->kind = NOTHING;
    } else if (JS_IsBool(value)) {
        out->kind = FLAG;
        out->flag = JS_ToBool(ctx, value);
    } else if (JS_IsNumber(value)) {
        out->kind = NUMBER;
        JS_ToFloat64(ctx, &out->number, value);
    } else if (JS_IsString(value)) {
        out->kind = TEXT;
        out->span = to_utf8(ctx, value);
        return out->span.start != NULL;
    } else if (find_bytes(value, &out->span)) {
        out->kind = BYTES;
    } else {
        JSValue json = JS_JSONStringify(ctx, value, JS_UNDEFINED, JS_UNDEFINED);
        if (JS_IsException(json))
            return false;
        out->kind = JSON;
        out->span = to_utf8(ctx, json);
        JS_FreeValue(ctx, json);
        return out->span.start != NULL;
    }
    return true;
}

static JSValue from_host(JSContext *ctx, const HostValue *value)
{
    if (value->kind == NOTHING)
        return JS_UNDEFINED;
    if (value->kind == FLAG)
        return js_bool(value->flag);
    if (value->kind == NUMBER)
        return js_number(value->number);

    char *start = (char *)value->span.start;
    size_t length = value->span.length;
    JSValue result;
    if (value->kind == TEXT) {
        result = JS_NewStringLen(ctx, start, length);
    } else if (value->kind == BYTES) {
        result = JS_NewUint8ArrayCopy(ctx, (uint8_t *)start, length);
    } else {
        start[length] = '\0';
        result = JS_ParseJSON(ctx, start, length, "host");
    }
    free(start);
    if (value->kind == FAILURE && !JS_IsException(result)) {
        // The hook throws it as one of Node's errors.
        JS_FreeValue(ctx, call_hook(ctx, "hostFailed", 1, vc(&result)));
        JS_FreeValue(ctx, result);
        return JS_EXCEPTION;
    }
    return result;
}

// No result is `undefined`, one is itself, and more are an array.
static JSValue ask_host(JSContext *ctx, const char *name, int count, JSValueConst *values)
{
    HostValue arguments[MAX_ARGUMENTS];
    HostValues results;
    int converted = 0;
    if (count > MAX_ARGUMENTS)
        return JS_ThrowRangeError(ctx, "too many arguments for the host");
    while (converted < count && to_host(ctx, values[converted], &arguments[converted]))
        converted++;
    if (converted == count)
        host_call(name, strlen(name), arguments, count, &results);
    for (int at = 0; at < converted; at++) {
        if (arguments[at].kind == TEXT || arguments[at].kind == JSON)
            JS_FreeCString(ctx, arguments[at].span.start);
    }
    if (converted < count)
        return JS_EXCEPTION;

    JSValue result = JS_UNDEFINED;
    if (results.count == 1) {
        result = from_host(ctx, &results.values[0]);
    } else if (results.count > 1) {
        result = JS_NewArray(ctx);
        for (size_t at = 0; at < results.count; at++)
            JS_DefinePropertyValueUint32(ctx, result, at, from_host(ctx, &results.values[at]), JS_PROP_C_W_E);
    }
    free(results.values);
    return result;
}

NATIVE(native_host)
{
    const char *name = JS_ToCString(ctx, argv[0]);
    if (!name)
        return JS_EXCEPTION;
    JSValue result = ask_host(ctx, name, argc - 1, argv + 1);
    JS_FreeCString(ctx, name);
    return result;
}

// For an error that the runtime's own JavaScript let through.
static _Noreturn void crash(JSContext *ctx, JSValue error)
{
    JSValue parts[] = {JS_ToString(ctx, error), JS_UNDEFINED};
    if (JS_IsObject(error))
        parts[1] = JS_GetPropertyStr(ctx, error, "stack");
    ask_host(ctx, "process.crash", 2, vc(parts));
    __builtin_trap();
}

static void install_host(JSContext *ctx, JSValueConst engine)
{
    JS_SetPropertyStr(ctx, engine, "host", JS_NewCFunction(ctx, native_host, "host", 1));
}
