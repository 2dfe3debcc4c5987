/* V8's words for the errors that QuickJS throws. Most are looked up by QuickJS's own format. Those
 * that name a value which only the throwing place knows have a function at the end. */

/* What went wrong last, if the instruction that failed can say more. See failed-instruction.c. */
typedef enum {
    V8_EXPLAINED,
    V8_NOT_CALLABLE,
    V8_NOT_CONSTRUCTOR,
    V8_NOT_ITERABLE,
    V8_NOT_AN_OBJECT,
    V8_BAD_OPERAND,
} V8Failure;

static V8Failure v8_last_failure;

/* In `message`, $s is the first argument of QuickJS's format. The rest come from the function that
 * is running: $f is its name, $m the same with its owner's, $r its receiver, and $0 and $1 its
 * arguments. */
typedef struct V8Wording {
    const char *format;
    /* The built-in that must be running, as $m shows it. A leading or trailing `*` is a wildcard. */
    const char *function;
    const char *message; /* NULL keeps QuickJS's */
    V8Failure failure;
} V8Wording;

#include "wordings.c"

static JSStackFrame *v8_running_builtin(JSContext *ctx)
{
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    return frame && JS_GetClassID(frame->cur_func) == JS_CLASS_C_FUNCTION ? frame : NULL;
}

static bool v8_has_own_function(JSValueConst holder, JSAtom name, JSValueConst function)
{
    return JS_IsObject(holder) &&
           v8_is_object(v8_own_data(JS_VALUE_GET_OBJ(holder), name), JS_VALUE_GET_OBJ(function));
}

/* Such as `Array.prototype.map`, `Reflect.get` or `Map`. */
static JSValue v8_builtin_path(JSContext *ctx, JSValueConst function)
{
    JSValueConst name = v8_own_data(JS_VALUE_GET_OBJ(function), JS_ATOM_name);
    if (!JS_IsString(name))
        return js_empty_string(ctx->rt);
    JSAtom key = JS_ValueToAtom(ctx, name);
    StringBuffer out;
    string_buffer_init(ctx, &out, 32);
    JSObject *global = JS_VALUE_GET_OBJ(ctx->global_obj);
    for (int i = 0; i < global->shape->prop_count && out.len == 0; i++) {
        JSShapeProperty *shape = &get_shape_prop(global->shape)[i];
        if (shape->atom == JS_ATOM_NULL || (shape->flags & JS_PROP_TMASK) != JS_PROP_NORMAL)
            continue;
        JSValueConst owner = global->prop[i].u.value;
        if (!JS_IsObject(owner) || JS_VALUE_GET_OBJ(owner) == global)
            continue;
        bool is_static = v8_has_own_function(owner, key, function);
        JSValueConst prototype = v8_own_data(JS_VALUE_GET_OBJ(owner), JS_ATOM_prototype);
        if (is_static || v8_has_own_function(prototype, key, function)) {
            v8_append_atom(&out, shape->atom);
            string_buffer_puts8(&out, is_static ? "." : ".prototype.");
        }
    }
    JS_FreeAtom(ctx, key);
    string_buffer_concat_value(&out, name);
    return string_buffer_end(&out);
}

static bool v8_matches_pattern(const char *text, const char *pattern)
{
    size_t length = strlen(pattern);
    if (pattern[length - 1] == '*')
        return !strncmp(text, pattern, length - 1);
    if (pattern[0] == '*')
        return js__has_suffix(text, pattern + 1);
    return !strcmp(text, pattern);
}

static bool v8_is_running(JSContext *ctx, const char *pattern)
{
    JSStackFrame *frame = v8_running_builtin(ctx);
    if (!frame)
        return false;
    JSValue path = v8_builtin_path(ctx, frame->cur_func);
    const char *text = JS_IsException(path) ? NULL : JS_ToCString(ctx, path);
    bool matches = text && v8_matches_pattern(text, pattern);
    JS_FreeCString(ctx, text);
    JS_FreeValue(ctx, path);
    return matches;
}

static const V8Wording *v8_find_wording(JSContext *ctx, const char *format)
{
    for (size_t i = 0; i < countof(v8_wordings); i++) {
        const V8Wording *wording = &v8_wordings[i];
        if (wording->format[0] == format[0] && !strcmp(wording->format, format) &&
            (!wording->function || v8_is_running(ctx, wording->function)))
            return wording;
    }
    return NULL;
}

static JSValue v8_fill_wording(JSContext *ctx, const char *message, va_list arguments)
{
    JSStackFrame *frame = ctx->rt->current_stack_frame;
    StringBuffer out;
    string_buffer_init(ctx, &out, 64);
    for (const char *c = message; *c; c++) {
        if (*c != '$') {
            string_buffer_putc8(&out, *c);
            continue;
        }
        switch (*++c) {
        case 's':
            v8_append_utf8(&out, va_arg(arguments, const char *));
            break;
        case 'f':
            v8_append_value(&out, v8_own_data(JS_VALUE_GET_OBJ(frame->cur_func), JS_ATOM_name));
            break;
        case 'm':
            string_buffer_concat_value_free(&out, v8_builtin_path(ctx, frame->cur_func));
            break;
        case 'r':
            v8_append_value(&out, frame->this_val);
            break;
        default:
            v8_append_value(&out, *c - '0' < frame->arg_count ? frame->arg_buf[*c - '0']
                                                              : JS_UNDEFINED);
        }
    }
    return string_buffer_end(&out);
}

/* The error in V8's words, or undefined to leave it to QuickJS. */
static JSValue v8_make_error(JSContext *ctx, JSErrorEnum kind, bool add_backtrace,
                             const char *format, va_list arguments)
{
    const V8Wording *wording = v8_find_wording(ctx, format);
    v8_last_failure = wording ? wording->failure : V8_EXPLAINED;
    if (!wording || !wording->message)
        return JS_UNDEFINED;
    JSValue error = JS_MakeError2(ctx, kind, add_backtrace, "");
    v8_set_message(ctx, error, v8_fill_wording(ctx, wording->message, arguments));
    return error;
}

static JSValue v8_throw_not_callable(JSContext *ctx, JSValueConst value)
{
    if (v8_is_running(ctx, "Promise"))
        v8_throw(ctx, "Promise resolver %v is not a function", value);
    else if (v8_is_running(ctx, "Function.prototype.bind"))
        v8_throw(ctx, "Bind must be called on a function");
    else if (v8_is_running(ctx, "*sort") || v8_is_running(ctx, "*toSorted"))
        v8_throw(ctx, "The comparison function must be either a function or undefined: %v", value);
    else
        v8_throw(ctx, "%T is not a function", value);
    v8_last_failure = V8_NOT_CALLABLE;
    return JS_EXCEPTION;
}

static JSValue v8_throw_not_constructor(JSContext *ctx, JSValueConst value)
{
    v8_throw(ctx, "%v is not a constructor", value);
    v8_last_failure = V8_NOT_CONSTRUCTOR;
    return JS_EXCEPTION;
}

static JSValue v8_throw_not_iterable(JSContext *ctx, JSValueConst value)
{
    if (v8_is_running(ctx, "Object.fromEntries") && (JS_IsUndefined(value) || JS_IsNull(value)))
        v8_throw(ctx, "undefined is not iterable");
    else
        v8_throw(ctx, "%T is not iterable (cannot read property Symbol(Symbol.iterator))", value);
    v8_last_failure = V8_NOT_ITERABLE;
    return JS_EXCEPTION;
}

static JSValue v8_throw_cannot_read(JSContext *ctx, JSValueConst nothing, JSAtom key)
{
    if (key == JS_ATOM_Symbol_iterator)
        return v8_throw_not_iterable(ctx, nothing);
    return v8_throw(ctx, "Cannot read properties of %v (reading '%a')", nothing, key);
}

static JSValue v8_throw_cannot_read_key(JSContext *ctx, JSValueConst nothing, JSValueConst key)
{
    if (JS_IsSymbol(key))
        return v8_throw_cannot_read(ctx, nothing, js_symbol_to_atom(ctx, key));
    return v8_throw(ctx, "Cannot read properties of %v (reading '%v')", nothing, key);
}

/* A write to a property fails: silently in sloppy code, and otherwise with a message whose format
 * takes the key and then the object, twice. */
static int v8_refuse_write(JSContext *ctx, int flags, const char *format, JSAtom key,
                           JSValueConst object)
{
    if (!(flags & JS_PROP_THROW) && !((flags & JS_PROP_THROW_STRICT) && is_strict_mode(ctx)))
        return false;
    v8_throw(ctx, format, key, object, object);
    return -1;
}

static int v8_call_setter(JSContext *ctx, JSAtom key, JSObject *setter, JSValueConst object,
                          JSValue value, int flags)
{
    if (setter)
        return call_setter(ctx, setter, object, value, flags);
    JS_FreeValue(ctx, value);
    return v8_refuse_write(ctx, flags, "Cannot set property %a of %v which has only a getter", key,
                           object);
}

static JSValue v8_throw_bad_regexp(JSContext *ctx, JSValueConst pattern, JSValueConst flags,
                                   const char *reason)
{
    for (size_t i = 0; i < countof(v8_regexp_wordings); i++) {
        if (!strcmp(v8_regexp_wordings[i][0], reason))
            reason = v8_regexp_wordings[i][1];
    }
    /* QuickJS has one reason for both. */
    if (!strcmp(reason, "unexpected end") && JS_VALUE_GET_TAG(pattern) == JS_TAG_STRING) {
        JSString *text = JS_VALUE_GET_STRING(pattern);
        bool ends_in_escape = string_get(text, text->len - 1) == '\\';
        reason = ends_in_escape ? "\\ at end of pattern" : "Unterminated character class";
    }
    JS_ThrowSyntaxError(ctx, "%s", reason);
    if (JS_IsUndefined(flags))
        v8_reword(ctx, "Invalid regular expression: /%v/: %s", pattern, reason);
    else
        v8_reword(ctx, "Invalid regular expression: /%v/%v: %s", pattern, flags, reason);
    return JS_EXCEPTION;
}
