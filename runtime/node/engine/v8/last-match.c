/* `RegExp.$1` and its kin. A match only notes offsets; the strings are cut when they are read. */

/* 0 is the whole match, and 1 to 9 are the groups. */
enum { V8_LAST_GROUP = 10, V8_LEFT_CONTEXT, V8_RIGHT_CONTEXT };

typedef struct V8Span {
    int start;
    int end;
} V8Span;

static struct {
    JSValue subject;
    JSValue input; /* differs from the subject only after the program has set it */
    int span_count;
    V8Span spans[V8_LAST_GROUP + 1];
} v8_last_match;

static V8Span v8_captured_span(JSString *subject, uint8_t **captures, int group)
{
    uint8_t *start = captures[2 * group];
    uint8_t *end = captures[2 * group + 1];
    if (!start || !end)
        return (V8Span){ 0, 0 };
    uint8_t *text = str8(subject);
    return (V8Span){ (start - text) >> subject->is_wide_char, (end - text) >> subject->is_wide_char };
}

static void v8_note_match(JSContext *ctx, JSString *subject, uint8_t **captures,
                          const uint8_t *bytecode)
{
    int count = lre_get_capture_count(bytecode);
    v8_last_match.span_count = min_int(count, V8_LAST_GROUP);
    for (int group = 0; group < v8_last_match.span_count; group++)
        v8_last_match.spans[group] = v8_captured_span(subject, captures, group);
    v8_last_match.spans[V8_LAST_GROUP] =
        count > 1 ? v8_captured_span(subject, captures, count - 1) : (V8Span){ 0, 0 };
    set_value(ctx, &v8_last_match.subject, js_dup(JS_MKPTR(JS_TAG_STRING, subject)));
    set_value(ctx, &v8_last_match.input, js_dup(v8_last_match.subject));
}

static JSValue v8_get_match_part(JSContext *ctx, JSValueConst this_val, int part)
{
    JSString *subject = JS_VALUE_GET_STRING(v8_last_match.subject);
    V8Span span = { 0, 0 };
    if (part == V8_LEFT_CONTEXT)
        span = (V8Span){ 0, v8_last_match.spans[0].start };
    else if (part == V8_RIGHT_CONTEXT)
        span = (V8Span){ v8_last_match.spans[0].end, subject->len };
    else if (part == V8_LAST_GROUP || part < v8_last_match.span_count)
        span = v8_last_match.spans[part];
    return js_sub_string(ctx, subject, span.start, span.end);
}

static JSValue v8_ignore_match_part(JSContext *ctx, JSValueConst this_val, JSValueConst value,
                                    int part)
{
    return JS_UNDEFINED;
}

static JSValue v8_get_match_input(JSContext *ctx, JSValueConst this_val)
{
    return js_dup(v8_last_match.input);
}

static JSValue v8_set_match_input(JSContext *ctx, JSValueConst this_val, JSValueConst value)
{
    JSValue input = JS_ToString(ctx, value);
    if (JS_IsException(input))
        return input;
    set_value(ctx, &v8_last_match.input, input);
    return JS_UNDEFINED;
}

#define V8_MATCH_PART(name, part) \
    JS_CGETSET_MAGIC_DEF(name, v8_get_match_part, v8_ignore_match_part, part)

static const JSCFunctionListEntry v8_last_match_properties[] = {
    JS_CGETSET_DEF("input", v8_get_match_input, v8_set_match_input),
    JS_CGETSET_DEF("$_", v8_get_match_input, v8_set_match_input),
    V8_MATCH_PART("lastMatch", 0),
    V8_MATCH_PART("$&", 0),
    V8_MATCH_PART("lastParen", V8_LAST_GROUP),
    V8_MATCH_PART("$+", V8_LAST_GROUP),
    V8_MATCH_PART("leftContext", V8_LEFT_CONTEXT),
    V8_MATCH_PART("$`", V8_LEFT_CONTEXT),
    V8_MATCH_PART("rightContext", V8_RIGHT_CONTEXT),
    V8_MATCH_PART("$'", V8_RIGHT_CONTEXT),
    V8_MATCH_PART("$1", 1),
    V8_MATCH_PART("$2", 2),
    V8_MATCH_PART("$3", 3),
    V8_MATCH_PART("$4", 4),
    V8_MATCH_PART("$5", 5),
    V8_MATCH_PART("$6", 6),
    V8_MATCH_PART("$7", 7),
    V8_MATCH_PART("$8", 8),
    V8_MATCH_PART("$9", 9),
};

static void v8_install_last_match(JSContext *ctx)
{
    v8_last_match.subject = js_empty_string(ctx->rt);
    v8_last_match.input = js_empty_string(ctx->rt);
}

static int v8_prepare_regexp_constructor(JSContext *ctx)
{
    return JS_SetPropertyFunctionList(ctx, ctx->regexp_ctor, v8_last_match_properties,
                                      countof(v8_last_match_properties));
}
