/* Builds error messages, showing values as V8 does and without running the program's code. */

static void v8_append_value(StringBuffer *out, JSValueConst value);

static void v8_append_utf8(StringBuffer *out, const char *text)
{
    string_buffer_concat_value_free(out, JS_NewString(out->ctx, text));
}

static void v8_append_atom(StringBuffer *out, JSAtom atom)
{
    JSContext *ctx = out->ctx;
    bool is_symbol = JS_AtomGetKind(ctx, atom) == JS_ATOM_KIND_SYMBOL;
    string_buffer_puts8(out, is_symbol ? "Symbol(" : "");
    string_buffer_concat_value_free(out, JS_AtomToString(ctx, atom));
    string_buffer_puts8(out, is_symbol ? ")" : "");
}

static void v8_append_function(StringBuffer *out, JSValueConst function)
{
    JSValue source = js_function_toString(out->ctx, function, 0, NULL);
    if (JS_VALUE_GET_TAG(source) == JS_TAG_STRING && JS_VALUE_GET_STRING(source)->len > 128) {
        JSString *text = JS_VALUE_GET_STRING(source);
        string_buffer_concat(out, text, 0, 111);
        string_buffer_puts8(out, "...<omitted>...");
        string_buffer_concat(out, text, text->len - 2, text->len);
    } else {
        string_buffer_concat_value(out, source);
    }
    JS_FreeValue(out->ctx, source);
}

static void v8_append_error(StringBuffer *out, JSObject *error)
{
    JSValueConst name = v8_inherited_data(out->ctx, error, JS_ATOM_name);
    JSValueConst message = v8_inherited_data(out->ctx, error, JS_ATOM_message);
    if (v8_is_text(name))
        string_buffer_concat_value(out, name);
    if (v8_is_text(name) && v8_is_text(message))
        string_buffer_puts8(out, ": ");
    if (v8_is_text(message))
        string_buffer_concat_value(out, message);
}

static void v8_append_object(StringBuffer *out, JSObject *object)
{
    JSContext *ctx = out->ctx;
    bool is_plain =
        v8_is_c_function(v8_inherited_data(ctx, object, JS_ATOM_toString), js_object_toString);
    JSValue name = v8_function_name(ctx, v8_inherited_data(ctx, object, JS_ATOM_constructor));
    if (is_plain && !JS_IsNull(name)) {
        string_buffer_puts8(out, "#<");
        string_buffer_concat_value(out, name);
        string_buffer_putc8(out, '>');
    } else {
        JSValueConst tag = v8_inherited_data(ctx, object, JS_ATOM_Symbol_toStringTag);
        string_buffer_puts8(out, "[object ");
        if (JS_IsString(tag))
            string_buffer_concat_value(out, tag);
        else
            v8_append_atom(out, ctx->rt->class_array[object->class_id].class_name);
        string_buffer_putc8(out, ']');
    }
    JS_FreeValue(ctx, name);
}

static void v8_append_value(StringBuffer *out, JSValueConst value)
{
    while (JS_IsProxy(value))
        value = JS_VALUE_GET_OBJ(value)->u.proxy_data->target;
    if (JS_IsSymbol(value))
        v8_append_atom(out, js_symbol_to_atom(out->ctx, value));
    else if (!JS_IsObject(value))
        string_buffer_concat_value(out, value);
    else if (JS_IsFunction(out->ctx, value))
        v8_append_function(out, value);
    else if (JS_IsError(value))
        v8_append_error(out, JS_VALUE_GET_OBJ(value));
    else
        v8_append_object(out, JS_VALUE_GET_OBJ(value));
}

static void v8_append_type(StringBuffer *out, JSValueConst value)
{
    v8_append_atom(out, js_operator_typeof(out->ctx, unsafe_unconst(value)));
}

/* Such as `undefined`, `object`, `object null` and `string "a"`. */
static void v8_append_type_and_value(StringBuffer *out, JSValueConst value)
{
    v8_append_type(out, value);
    if (JS_IsString(value) || JS_IsNumber(value) || JS_IsBool(value) || JS_IsNull(value)) {
        string_buffer_puts8(out, JS_IsString(value) ? " \"" : " ");
        string_buffer_concat_value(out, value);
        string_buffer_puts8(out, JS_IsString(value) ? "\"" : "");
    }
}

/* In a format, %s takes a C string, %d an int and %a an atom. These take a value: %v shows it,
 * %t its type, and %T both. */
static JSValue v8_format_list(JSContext *ctx, const char *format, va_list arguments)
{
    StringBuffer out;
    string_buffer_init(ctx, &out, 64);
    for (const char *c = format; *c; c++) {
        if (*c != '%') {
            string_buffer_putc8(&out, *c);
            continue;
        }
        switch (*++c) {
        case 's':
            v8_append_utf8(&out, va_arg(arguments, const char *));
            break;
        case 'd':
            v8_append_number(&out, va_arg(arguments, int));
            break;
        case 'a':
            v8_append_atom(&out, va_arg(arguments, JSAtom));
            break;
        case 'v':
            v8_append_value(&out, va_arg(arguments, JSValueConst));
            break;
        case 't':
            v8_append_type(&out, va_arg(arguments, JSValueConst));
            break;
        case 'T':
            v8_append_type_and_value(&out, va_arg(arguments, JSValueConst));
            break;
        default:
            abort();
        }
    }
    return string_buffer_end(&out);
}

static void v8_set_message(JSContext *ctx, JSValueConst error, JSValue message)
{
    if (JS_IsException(message) || !JS_IsError(error))
        JS_FreeValue(ctx, message);
    else
        JS_DefinePropertyValue(ctx, error, JS_ATOM_message, message,
                               JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
}

/* Gives the pending exception another message. */
static void v8_reword(JSContext *ctx, const char *format, ...)
{
    JSValue error = JS_GetException(ctx);
    va_list arguments;
    va_start(arguments, format);
    v8_set_message(ctx, error, v8_format_list(ctx, format, arguments));
    va_end(arguments);
    JS_Throw(ctx, error);
}

/* Throws a TypeError. */
static JSValue v8_throw(JSContext *ctx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    JSValue message = v8_format_list(ctx, format, arguments);
    va_end(arguments);
    if (JS_IsException(message))
        return message;
    JS_ThrowTypeError(ctx, "%s", "");
    v8_set_message(ctx, ctx->rt->current_exception, message);
    return JS_EXCEPTION;
}
