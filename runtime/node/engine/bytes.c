// Between strings and bytes, for the encodings that map code units directly, and searches in bytes.

typedef struct {
    const char *start;
    size_t length;
} Span;

// Free it with `JS_FreeCString`. A lone surrogate becomes U+FFFD, which is as long.
static Span to_utf8(JSContext *ctx, JSValueConst value)
{
    Span text = {0};
    text.start = JS_ToCStringLen(ctx, &text.length, value);
    if (!text.start)
        return text;
    uint8_t *at = (uint8_t *)text.start, *end = at + text.length;
    while ((at = memchr(at, 0xed, end - at))) {
        if (at[1] >= 0xa0)
            memcpy(at, "\xef\xbf\xbd", 3);
        at += 3;
    }
    return text;
}

// The bytes of an ArrayBuffer or of any view of one. False for other values.
static bool find_bytes(JSValueConst value, Span *bytes)
{
    JSClassID class = JS_GetClassID(value);
    if (class < JS_CLASS_ARRAY_BUFFER || class > JS_CLASS_DATAVIEW)
        return false;
    JSObject *object = JS_VALUE_GET_OBJ(value);
    if (class <= JS_CLASS_SHARED_ARRAY_BUFFER) {
        *bytes = (Span){(char *)object->u.array_buffer->data, object->u.array_buffer->byte_length};
        return true;
    }
    JSTypedArray *view = object->u.typed_array;
    JSArrayBuffer *buffer = view->buffer->u.array_buffer;
    *bytes = (Span){0};
    if (view->offset <= (uint32_t)buffer->byte_length) {
        size_t room = buffer->byte_length - view->offset;
        *bytes = (Span){(char *)buffer->data + view->offset, view->track_rab ? room : min_uint32(view->length, room)};
    }
    return true;
}

// The part of the first argument between the offsets in the next two.
static bool find_range(JSContext *ctx, JSValueConst *argv, Span *range)
{
    uint32_t start, end;
    if (JS_ToUint32(ctx, &start, argv[1]) || JS_ToUint32(ctx, &end, argv[2]))
        return false;
    if (!find_bytes(argv[0], range)) {
        JS_ThrowTypeError(ctx, "argument must be a buffer");
        return false;
    }
    end = min_uint32(end, range->length);
    start = min_uint32(start, end);
    *range = (Span){range->start + start, end - start};
    return true;
}

static bool is_ascii(Span bytes)
{
    uint8_t all = 0;
    for (size_t at = 0; at < bytes.length; at++)
        all |= bytes.start[at];
    return all < 0x80;
}

NATIVE(native_is_ascii)
{
    Span range;
    return find_range(ctx, argv, &range) ? js_bool(is_ascii(range)) : JS_EXCEPTION;
}

NATIVE(native_decode_latin1)
{
    Span range;
    return find_range(ctx, argv, &range) ? js_new_string8_len(ctx, range.start, range.length) : JS_EXCEPTION;
}

NATIVE(native_decode_utf16)
{
    Span range;
    if (!find_range(ctx, argv, &range))
        return JS_EXCEPTION;
    return JS_NewStringUTF16(ctx, (const uint16_t *)range.start, range.length / 2);
}

NATIVE(native_encode_utf8)
{
    Span text = to_utf8(ctx, argv[0]);
    if (!text.start)
        return JS_EXCEPTION;
    JSValue bytes = JS_NewUint8ArrayCopy(ctx, (const uint8_t *)text.start, text.length);
    JS_FreeCString(ctx, text.start);
    return bytes;
}

NATIVE(native_utf8_length)
{
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    if (!text)
        return JS_EXCEPTION;
    JS_FreeCString(ctx, text);
    return js_uint32(length);
}

// Each code unit as its low byte, or as two bytes if the second argument is true.
NATIVE(native_encode_units)
{
    size_t count;
    const uint16_t *units = JS_ToCStringLenUTF16(ctx, &count, argv[0]);
    if (!units)
        return JS_EXCEPTION;
    bool is_wide = JS_ToBool(ctx, argv[1]);
    JSValue result = JS_NewUint8ArrayCopy(ctx, (const uint8_t *)units, is_wide ? count * 2 : count);
    Span bytes;
    if (!is_wide && find_bytes(result, &bytes)) {
        for (size_t at = 0; at < count; at++)
            ((uint8_t *)bytes.start)[at] = units[at];
    }
    JS_FreeCStringUTF16(ctx, units);
    return result;
}

// Of two ranges: -1, 0 or 1.
NATIVE(native_compare_bytes)
{
    Span left, right;
    if (!find_range(ctx, argv, &left) || !find_range(ctx, argv + 3, &right))
        return JS_EXCEPTION;
    int order = memcmp(left.start, right.start, min_uint32(left.length, right.length));
    if (order == 0)
        order = (int)left.length - (int)right.length;
    return js_int32((order > 0) - (order < 0));
}

// (haystack, needle, from, step): the first offset with the needle, going by steps that may be negative.
NATIVE(native_search_bytes)
{
    Span haystack, needle;
    int32_t at, step;
    if (JS_ToInt32(ctx, &at, argv[2]) || JS_ToInt32(ctx, &step, argv[3]))
        return JS_EXCEPTION;
    if (!find_bytes(argv[0], &haystack) || !find_bytes(argv[1], &needle))
        return JS_ThrowTypeError(ctx, "argument must be a buffer");
    for (; at >= 0 && at + needle.length <= haystack.length; at += step) {
        if (haystack.start[at] == needle.start[0] && memcmp(haystack.start + at, needle.start, needle.length) == 0)
            return js_int32(at);
    }
    return js_int32(-1);
}

static void install_bytes(JSContext *ctx, JSValueConst engine)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("isAscii", 3, native_is_ascii),
        JS_CFUNC_DEF("decodeLatin1", 3, native_decode_latin1),
        JS_CFUNC_DEF("decodeUtf16", 3, native_decode_utf16),
        JS_CFUNC_DEF("encodeUtf8", 1, native_encode_utf8),
        JS_CFUNC_DEF("utf8Length", 1, native_utf8_length),
        JS_CFUNC_DEF("encodeUnits", 2, native_encode_units),
        JS_CFUNC_DEF("compareBytes", 6, native_compare_bytes),
        JS_CFUNC_DEF("searchBytes", 4, native_search_bytes),
    };
    JS_SetPropertyFunctionList(ctx, engine, functions, countof(functions));
}
