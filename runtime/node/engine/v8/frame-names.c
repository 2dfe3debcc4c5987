/* Describes a recorded frame as V8 does: `Type.function [as method] (file:line:column)`. */

static JSFunctionBytecode *v8_frame_code(const V8Frame *frame)
{
    return JS_GetFunctionBytecode(frame->function);
}

/* QuickJS gives one file name to all code from `eval` and `new Function`. */
static bool v8_frame_is_eval(JSContext *ctx, const V8Frame *frame)
{
    JSFunctionBytecode *code = v8_frame_code(frame);
    return code && v8_atom_starts_with(ctx->rt, code->filename, "<input>");
}

static bool v8_frame_is_toplevel(JSContext *ctx, const V8Frame *frame)
{
    if (frame->flags & V8_FRAME_CONSTRUCTOR)
        return false;
    /* A module's body is called with a boolean, which tells linking from running. */
    JSFunctionBytecode *code = v8_frame_code(frame);
    if (code && code->func_name == JS_ATOM__eval_)
        return true;
    return JS_IsUndefined(frame->receiver) || JS_IsNull(frame->receiver) ||
           v8_is_object(frame->receiver, JS_VALUE_GET_OBJ(ctx->global_obj));
}

static bool v8_frame_is_method_call(JSContext *ctx, const V8Frame *frame)
{
    return !(frame->flags & V8_FRAME_CONSTRUCTOR) && !v8_frame_is_toplevel(ctx, frame);
}

static V8Position v8_frame_position(JSContext *ctx, const V8Frame *frame)
{
    JSFunctionBytecode *code = v8_frame_code(frame);
    V8Position position = { code->line_num, code->col_num };
    if (frame->offset >= 0 && code->pc2line_buf)
        position.line = find_line_num(ctx, code, frame->offset, &position.column);
    map_position(ctx, code->filename, &position.line, &position.column);
    return position;
}

/* See v8_infer_function_name. */
static bool v8_is_inferred_name(JSRuntime *rt, JSAtom name)
{
    return v8_atom_starts_with(rt, name, ".");
}

static JSValue v8_frame_function_name(JSContext *ctx, const V8Frame *frame)
{
    JSFunctionBytecode *code = v8_frame_code(frame);
    bool is_eval = v8_frame_is_eval(ctx, frame);
    JSValue name = JS_NULL;
    if (!code || code->func_name != JS_ATOM__eval_)
        name = v8_function_name(ctx, frame->function);
    if (JS_IsNull(name) && code && v8_is_inferred_name(ctx->rt, code->func_name)) {
        JSString *marked = ctx->rt->atom_array[code->func_name];
        return js_sub_string(ctx, marked, 1, marked->len);
    }
    if (is_eval && (JS_IsNull(name) || v8_atom_starts_with(ctx->rt, code->func_name, "anonymous"))) {
        JS_FreeValue(ctx, name);
        return JS_AtomToString(ctx, JS_ATOM_eval);
    }
    return name;
}

/* The receiver if it is an object, and otherwise the prototype of its wrapper. */
static JSObject *v8_frame_holder(JSContext *ctx, const V8Frame *frame)
{
    if (JS_IsObject(frame->receiver))
        return JS_VALUE_GET_OBJ(frame->receiver);
    return JS_VALUE_GET_OBJ(JS_GetPrototypePrimitive(ctx, frame->receiver));
}

static bool v8_is_class(JSValueConst value)
{
    JSFunctionBytecode *code = JS_GetFunctionBytecode(value);
    return code && JS_VALUE_GET_OBJ(value)->is_constructor && !code->has_prototype;
}

static JSValue v8_frame_type_name(JSContext *ctx, const V8Frame *frame)
{
    if (!v8_frame_is_method_call(ctx, frame))
        return JS_NULL;
    JSObject *holder = v8_frame_holder(ctx, frame);
    if (holder->class_id == JS_CLASS_PROXY)
        return JS_AtomToString(ctx, JS_ATOM_Proxy);
    if (!JS_IsObject(frame->receiver))
        return v8_function_name(ctx, v8_own_data(holder, JS_ATOM_constructor));
    if (v8_is_class(frame->receiver)) {
        JSValue name = v8_function_name(ctx, frame->receiver);
        if (!JS_IsNull(name))
            return name;
    }
    return v8_constructor_name(ctx, holder);
}

static bool v8_property_holds(JSShapeProperty *shape, JSProperty *property, JSObject *function)
{
    switch (shape->flags & JS_PROP_TMASK) {
    case JS_PROP_NORMAL:
        return v8_is_object(property->u.value, function);
    case JS_PROP_GETSET:
        return property->u.getset.getter == function || property->u.getset.setter == function;
    default:
        return false;
    }
}

/* The key under which the receiver has the function: the function's own name if that fits, or
 * else the only enumerable key that does. */
static JSValue v8_frame_method_name(JSContext *ctx, const V8Frame *frame)
{
    if (!v8_frame_is_method_call(ctx, frame))
        return JS_NULL;
    JSObject *function = JS_VALUE_GET_OBJ(frame->function);
    JSValueConst own_name = v8_own_data(function, JS_ATOM_name);
    JSAtom own_key = v8_is_text(own_name) ? JS_ValueToAtom(ctx, own_name) : JS_ATOM_NULL;
    JSAtom found = JS_ATOM_NULL;
    bool ambiguous = false;
    for (JSObject *holder = v8_frame_holder(ctx, frame); holder; holder = holder->shape->proto) {
        JSShapeProperty *shapes = get_shape_prop(holder->shape);
        for (int i = 0; i < holder->shape->prop_count; i++) {
            JSAtom key = shapes[i].atom;
            if (key == JS_ATOM_NULL || !v8_property_holds(&shapes[i], &holder->prop[i], function))
                continue;
            if (key == own_key) {
                JS_FreeAtom(ctx, own_key);
                return js_dup(own_name);
            }
            bool is_accessor = (shapes[i].flags & JS_PROP_TMASK) == JS_PROP_GETSET;
            bool is_listed = is_accessor || (shapes[i].flags & JS_PROP_ENUMERABLE);
            if (is_listed && !__JS_AtomIsTaggedInt(key) &&
                JS_AtomGetKind(ctx, key) == JS_ATOM_KIND_STRING) {
                ambiguous |= found != JS_ATOM_NULL && found != key;
                found = key;
            }
        }
    }
    JS_FreeAtom(ctx, own_key);
    if (found == JS_ATOM_NULL || ambiguous)
        return JS_NULL;
    return JS_AtomToString(ctx, found);
}

static bool v8_is_identifier(JSValueConst name)
{
    if (JS_VALUE_GET_TAG(name) != JS_TAG_STRING)
        return false;
    JSString *text = JS_VALUE_GET_STRING(name);
    for (uint32_t i = 0; i < text->len; i++) {
        int c = string_get(text, i);
        if (i == 0 ? !lre_js_is_ident_first(c) : !lre_js_is_ident_next(c))
            return false;
    }
    return true;
}

/* Whether `name` is `method`, or ends with it after a dot or a space. */
static bool v8_name_includes_method(JSValueConst name, JSValueConst method)
{
    if (JS_VALUE_GET_TAG(name) != JS_TAG_STRING || JS_VALUE_GET_TAG(method) != JS_TAG_STRING)
        return false;
    JSString *whole = JS_VALUE_GET_STRING(name);
    JSString *part = JS_VALUE_GET_STRING(method);
    int start = (int)whole->len - (int)part->len;
    if (start < 0 || string_cmp(whole, part, start, 0, part->len) != 0)
        return false;
    return start == 0 || string_get(whole, start - 1) == '.' || string_get(whole, start - 1) == ' ';
}

static void v8_append_name(StringBuffer *out, JSValueConst name)
{
    if (JS_IsString(name))
        string_buffer_concat_value(out, name);
    else
        string_buffer_puts8(out, "<anonymous>");
}

static void v8_append_method_call(StringBuffer *out, const V8Frame *frame, JSValueConst name)
{
    JSContext *ctx = out->ctx;
    JSValue type = v8_frame_type_name(ctx, frame);
    JSValue method = v8_frame_method_name(ctx, frame);
    bool wants_type = JS_IsNull(name) || (v8_is_identifier(name) && !js_same_value(ctx, name, type));
    if (wants_type && JS_IsString(type)) {
        string_buffer_concat_value(out, type);
        string_buffer_putc8(out, '.');
    }
    v8_append_name(out, JS_IsNull(name) ? method : name);
    if (!JS_IsNull(name) && JS_IsString(method) && !v8_name_includes_method(name, method)) {
        string_buffer_puts8(out, " [as ");
        string_buffer_concat_value(out, method);
        string_buffer_putc8(out, ']');
    }
    JS_FreeValue(ctx, type);
    JS_FreeValue(ctx, method);
}

static void v8_append_location(StringBuffer *out, const V8Frame *frame)
{
    JSContext *ctx = out->ctx;
    JSFunctionBytecode *code = v8_frame_code(frame);
    if (!code || code->filename == JS_ATOM_NULL || v8_frame_is_eval(ctx, frame))
        string_buffer_puts8(out, "<anonymous>");
    else
        string_buffer_concat_value_free(out, JS_AtomToString(ctx, code->filename));
    if (code) {
        V8Position position = v8_frame_position(ctx, frame);
        string_buffer_putc8(out, ':');
        v8_append_number(out, position.line);
        string_buffer_putc8(out, ':');
        v8_append_number(out, position.column);
    }
}

static void v8_append_frame(StringBuffer *out, const V8Frame *frame)
{
    JSContext *ctx = out->ctx;
    if (frame->flags & V8_FRAME_ASYNC)
        string_buffer_puts8(out, "async ");
    if (frame->flags & V8_FRAME_PROMISE_ALL) {
        string_buffer_puts8(out, "Promise.all (index ");
        v8_append_number(out, frame->offset);
        string_buffer_putc8(out, ')');
        return;
    }
    JSValue name = v8_frame_function_name(ctx, frame);
    if (v8_frame_is_method_call(ctx, frame)) {
        v8_append_method_call(out, frame, name);
    } else if (frame->flags & V8_FRAME_CONSTRUCTOR) {
        string_buffer_puts8(out, "new ");
        v8_append_name(out, name);
    } else if (!JS_IsNull(name)) {
        v8_append_name(out, name);
    } else {
        v8_append_location(out, frame);
        return;
    }
    JS_FreeValue(ctx, name);
    string_buffer_puts8(out, " (");
    v8_append_location(out, frame);
    string_buffer_putc8(out, ')');
}
