/* V8's messages for JSON. Text that QuickJS has refused is read again, to find V8's complaint. */

#define V8_JSON_END (-1)
#define V8_JSON_CONTEXT 10

typedef struct V8JsonReader {
    JSString *text;
    int position;
    const char *complaint; /* NULL when it is only that the next token was not expected */
} V8JsonReader;

static int v8_json_char(V8JsonReader *in)
{
    return in->position < (int)in->text->len ? string_get(in->text, in->position) : V8_JSON_END;
}

static bool v8_json_skip(V8JsonReader *in, const char *choices)
{
    int c = v8_json_char(in);
    if (c <= 0 || c > 0x7f || !strchr(choices, c))
        return false;
    in->position++;
    return true;
}

static bool v8_json_skip_all(V8JsonReader *in, const char *choices)
{
    int start = in->position;
    while (v8_json_skip(in, choices))
        continue;
    return in->position > start;
}

static bool v8_json_skip_token(V8JsonReader *in, const char *choices)
{
    v8_json_skip_all(in, " \t\r\n");
    return v8_json_skip(in, choices);
}

static bool v8_json_complain(V8JsonReader *in, const char *complaint)
{
    in->complaint = complaint;
    return false;
}

/* Reads what follows the opening quote. */
static bool v8_read_json_string(V8JsonReader *in)
{
    while (!v8_json_skip(in, "\"")) {
        int c = v8_json_char(in);
        if (c == V8_JSON_END)
            return v8_json_complain(in, "Unterminated string in JSON");
        if (c < 0x20)
            return v8_json_complain(in, "Bad control character in string literal in JSON");
        in->position++;
        if (c != '\\' || v8_json_skip(in, "\"\\/bfnrt"))
            continue;
        if (v8_json_char(in) == V8_JSON_END || v8_json_char(in) > 0xff)
            return false;
        if (!v8_json_skip(in, "u"))
            return v8_json_complain(in, "Bad escaped character in JSON");
        for (int i = 0; i < 4; i++) {
            if (!v8_json_skip(in, "0123456789abcdefABCDEF"))
                return v8_json_complain(in, "Bad Unicode escape in JSON");
        }
    }
    return true;
}

static bool v8_read_json_number(V8JsonReader *in)
{
    static const char digits[] = "0123456789";
    v8_json_skip(in, "-");
    if (v8_json_skip(in, "0")) {
        if (is_digit(v8_json_char(in)))
            return false;
    } else if (!v8_json_skip_all(in, digits)) {
        return v8_json_complain(in, "No number after minus sign in JSON");
    }
    if (v8_json_skip(in, ".") && !v8_json_skip_all(in, digits))
        return v8_json_complain(in, "Unterminated fractional number in JSON");
    if (v8_json_skip(in, "eE")) {
        v8_json_skip(in, "+-");
        if (!v8_json_skip_all(in, digits))
            return v8_json_complain(in, "Exponent part is missing a number in JSON");
    }
    return true;
}

static bool v8_read_json_scalar(V8JsonReader *in)
{
    if (v8_json_skip_token(in, "\""))
        return v8_read_json_string(in);
    int c = v8_json_char(in);
    if (c == '-' || is_digit(c))
        return v8_read_json_number(in);
    const char *word = c == 't' ? "true" : c == 'f' ? "false" : "null";
    for (; *word && v8_json_char(in) == *word; word++)
        in->position++;
    return *word == '\0';
}

static bool v8_read_json_key(V8JsonReader *in, bool is_first)
{
    if (!v8_json_skip_token(in, "\""))
        return v8_json_complain(in, is_first ? "Expected property name or '}' in JSON"
                                             : "Expected double-quoted property name in JSON");
    if (!v8_read_json_string(in))
        return false;
    if (v8_json_skip_token(in, ":"))
        return true;
    return v8_json_complain(in, "Expected ':' after property name in JSON");
}

/* Reads up to the first fault. `open` holds the brackets that are not yet closed. */
static bool v8_read_json(V8JsonReader *in, DynBuf *open)
{
    while (!dbuf_error(open)) {
        if (v8_json_skip_token(in, "[")) {
            if (!v8_json_skip_token(in, "]")) {
                dbuf_putc(open, '[');
                continue;
            }
        } else if (v8_json_skip_token(in, "{")) {
            if (!v8_json_skip_token(in, "}")) {
                dbuf_putc(open, '{');
                if (!v8_read_json_key(in, true))
                    return false;
                continue;
            }
        } else if (!v8_read_json_scalar(in)) {
            return false;
        }

        while (open->size > 0 && v8_json_skip_token(in, open->buf[open->size - 1] == '[' ? "]" : "}"))
            open->size--;
        if (open->size == 0) {
            v8_json_skip_token(in, "");
            return v8_json_char(in) == V8_JSON_END ||
                   v8_json_complain(in, "Unexpected non-whitespace character after JSON");
        }
        bool in_array = open->buf[open->size - 1] == '[';
        if (!v8_json_skip(in, ","))
            return v8_json_complain(in, in_array ? "Expected ',' or ']' after array element in JSON"
                                                 : "Expected ',' or '}' after property value in JSON");
        if (!in_array && !v8_read_json_key(in, false))
            return false;
    }
    return true;
}

static void v8_reword_json_position(JSContext *ctx, V8JsonReader *in, const char *complaint)
{
    int line = 1;
    int line_start = 0;
    for (int i = 0; i < in->position; i++) {
        int c = string_get(in->text, i);
        if (c == '\r' && i + 1 < in->position && string_get(in->text, i + 1) == '\n')
            continue;
        if (c == '\r' || c == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    v8_reword(ctx, "%s at position %d (line %d column %d)", complaint, in->position, line,
              in->position - line_start + 1);
}

static void v8_reword_json_excerpt(JSContext *ctx, V8JsonReader *in)
{
    int length = in->text->len;
    bool is_long = length > 2 * V8_JSON_CONTEXT;
    bool cuts_start = is_long && in->position >= V8_JSON_CONTEXT;
    bool cuts_end = is_long && in->position < length - V8_JSON_CONTEXT;
    JSValue token = js_sub_string(ctx, in->text, in->position, in->position + 1);
    JSValue excerpt = js_sub_string(ctx, in->text, cuts_start ? in->position - V8_JSON_CONTEXT : 0,
                                    cuts_end ? in->position + V8_JSON_CONTEXT : length);
    v8_reword(ctx, "Unexpected token '%v', %s\"%v\"%s is not valid JSON", token,
              cuts_start ? "..." : "", excerpt, cuts_end ? "..." : "");
    JS_FreeValue(ctx, token);
    JS_FreeValue(ctx, excerpt);
}

static bool v8_is_stringified_by_mistake(const char *utf8, size_t length)
{
    static const char *const texts[] = { "undefined", "[object Object]", "NaN", "Infinity" };
    for (size_t i = 0; i < countof(texts); i++) {
        if (length == strlen(texts[i]) && !strcmp(utf8, texts[i]))
            return true;
    }
    return false;
}

/* Rewords the SyntaxError that parsing `utf8` has just thrown. */
static void v8_explain_json(JSContext *ctx, const char *utf8, size_t length)
{
    JSValueConst error = ctx->rt->current_exception;
    if (!JS_IsError(error) ||
        !v8_is_object(ctx->native_error_proto[JS_SYNTAX_ERROR], JS_VALUE_GET_OBJ(error)->shape->proto))
        return;
    JSValue text = JS_NewStringLen(ctx, utf8, length);
    if (JS_IsException(text))
        return;
    V8JsonReader in = { JS_VALUE_GET_STRING(text) };
    DynBuf open;
    js_dbuf_init(ctx, &open);
    if (!v8_read_json(&in, &open)) {
        int c = v8_json_char(&in);
        if (in.complaint)
            v8_reword_json_position(ctx, &in, in.complaint);
        else if (c == V8_JSON_END)
            v8_reword(ctx, "Unexpected end of JSON input");
        else if (c == '-' || is_digit(c))
            v8_reword_json_position(ctx, &in, "Unexpected number in JSON");
        else if (c == '"')
            v8_reword_json_position(ctx, &in, "Unexpected string in JSON");
        else if (v8_is_stringified_by_mistake(utf8, length))
            v8_reword(ctx, "\"%v\" is not valid JSON", text);
        else
            v8_reword_json_excerpt(ctx, &in);
    }
    dbuf_free(&open);
    JS_FreeValue(ctx, text);
}

/* QuickJS does not keep the keys that it followed, so the child is looked for in its parent. */
static void v8_append_json_key(StringBuffer *out, JSObject *parent, JSObject *child)
{
    if (parent->class_id == JS_CLASS_ARRAY && parent->fast_array) {
        for (uint32_t i = 0; i < parent->u.array.count; i++) {
            if (v8_is_object(parent->u.array.u.values[i], child)) {
                string_buffer_puts8(out, "index ");
                v8_append_number(out, i);
                return;
            }
        }
    }
    JSShapeProperty *shapes = get_shape_prop(parent->shape);
    for (int i = 0; i < parent->shape->prop_count; i++) {
        JSAtom key = shapes[i].atom;
        if (key != JS_ATOM_NULL && key != JS_ATOM_empty_string &&
            (shapes[i].flags & JS_PROP_ENUMERABLE) &&
            JS_AtomGetKind(out->ctx, key) == JS_ATOM_KIND_STRING &&
            v8_property_holds(&shapes[i], &parent->prop[i], child)) {
            string_buffer_puts8(out, "property '");
            v8_append_atom(out, key);
            string_buffer_putc8(out, '\'');
            return;
        }
    }
    string_buffer_puts8(out, "<anonymous>");
}

static void v8_append_json_object(StringBuffer *out, JSObject *object)
{
    string_buffer_puts8(out, "object with constructor '");
    string_buffer_concat_value_free(out, v8_constructor_name(out->ctx, object));
    string_buffer_putc8(out, '\'');
}

/* `stack` is the array of objects being written, among which is `repeated`. */
static void v8_throw_circular_json(JSContext *ctx, JSValueConst stack, JSValueConst repeated)
{
    JSValue *objects = JS_VALUE_GET_OBJ(stack)->u.array.u.values;
    int last = JS_VALUE_GET_OBJ(stack)->u.array.count - 1;
    JSObject *start = JS_VALUE_GET_OBJ(repeated);
    int first = 0;
    while (!v8_is_object(objects[first], start))
        first++;

    StringBuffer out;
    string_buffer_init(ctx, &out, 256);
    string_buffer_puts8(&out, "Converting circular structure to JSON\n    --> starting at ");
    v8_append_json_object(&out, start);
    for (int i = first + 1; i <= last; i++) {
        if (i == first + 3 && i < last) {
            string_buffer_puts8(&out, "\n    |     ...");
            i = last;
        }
        string_buffer_puts8(&out, "\n    |     ");
        v8_append_json_key(&out, JS_VALUE_GET_OBJ(objects[i - 1]), JS_VALUE_GET_OBJ(objects[i]));
        string_buffer_puts8(&out, " -> ");
        v8_append_json_object(&out, JS_VALUE_GET_OBJ(objects[i]));
    }
    string_buffer_puts8(&out, "\n    --- ");
    v8_append_json_key(&out, JS_VALUE_GET_OBJ(objects[last]), start);
    string_buffer_puts8(&out, " closes the circle");
    JSValue message = string_buffer_end(&out);
    if (!JS_IsException(message))
        v8_throw(ctx, "%v", message);
    JS_FreeValue(ctx, message);
}
