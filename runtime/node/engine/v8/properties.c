/* Looks at objects without running any of the program's code, as describing an error must. */

/* The value of an own data property, or undefined. */
static JSValueConst v8_own_data(JSObject *object, JSAtom key)
{
    JSProperty *property;
    JSShapeProperty *shape = find_own_property(&property, object, key);
    if (!shape || (shape->flags & JS_PROP_TMASK) != JS_PROP_NORMAL)
        return JS_UNDEFINED;
    return property->u.value;
}

/* As v8_own_data, but also makes a built-in property that QuickJS creates on first use. */
static JSValueConst v8_own_builtin_data(JSContext *ctx, JSObject *object, JSAtom key)
{
    JSProperty *property;
    JSShapeProperty *shape = find_own_property(&property, object, key);
    if (shape && (shape->flags & JS_PROP_TMASK) == JS_PROP_AUTOINIT &&
        js_autoinit_get_id(property) == JS_AUTOINIT_ID_PROP)
        JS_AutoInitProperty(ctx, object, key, property, shape);
    return v8_own_data(object, key);
}

/* The value of an own or inherited data property, or undefined. */
static JSValueConst v8_inherited_data(JSContext *ctx, JSObject *object, JSAtom key)
{
    for (; object; object = object->shape->proto) {
        if (find_own_property1(object, key))
            return v8_own_builtin_data(ctx, object, key);
    }
    return JS_UNDEFINED;
}

static bool v8_is_text(JSValueConst value)
{
    return JS_IsString(value) && !JS_IsEmptyString(value);
}

static bool v8_is_object(JSValueConst value, JSObject *object)
{
    return JS_IsObject(value) && JS_VALUE_GET_OBJ(value) == object;
}

static bool v8_is_c_function(JSValueConst value, JSCFunction *function)
{
    if (JS_GetClassID(value) != JS_CLASS_C_FUNCTION)
        return false;
    return JS_VALUE_GET_OBJ(value)->u.cfunc.c_function.generic == function;
}

static bool v8_atom_starts_with(JSRuntime *rt, JSAtom atom, const char *prefix)
{
    if (atom == JS_ATOM_NULL || __JS_AtomIsTaggedInt(atom))
        return false;
    JSString *text = rt->atom_array[atom];
    for (uint32_t i = 0; prefix[i]; i++) {
        if (i >= text->len || string_get(text, i) != prefix[i])
            return false;
    }
    return true;
}

/* A function's name, or null if it has none. */
static JSValue v8_function_name(JSContext *ctx, JSValueConst function)
{
    if (!JS_IsObject(function))
        return JS_NULL;
    JSValueConst name = v8_own_data(JS_VALUE_GET_OBJ(function), JS_ATOM_name);
    if (v8_is_text(name))
        return js_dup(name);
    return JS_NULL;
}

/* What V8 calls the type of an object: its tag, or its constructor's name, or its class. */
static JSValue v8_constructor_name(JSContext *ctx, JSObject *object)
{
    JSValue object_name = JS_AtomToString(ctx, JS_ATOM_Object);
    JSValue name = JS_NULL;
    for (JSObject *holder = object; holder && JS_IsNull(name); holder = holder->shape->proto) {
        JSValueConst tag = v8_own_builtin_data(ctx, holder, JS_ATOM_Symbol_toStringTag);
        if (v8_is_text(tag)) {
            name = js_dup(tag);
        } else if (holder != object) {
            name = v8_function_name(ctx, v8_own_data(holder, JS_ATOM_constructor));
            if (js_same_value(ctx, name, object_name)) {
                JS_FreeValue(ctx, name);
                name = JS_NULL;
            }
        }
    }
    JS_FreeValue(ctx, object_name);
    if (JS_IsNull(name))
        return JS_AtomToString(ctx, ctx->rt->class_array[object->class_id].class_name);
    return name;
}

static int v8_delete(JSContext *ctx, JSValueConst object, const char *name)
{
    JSAtom key = JS_NewAtom(ctx, name);
    int result = JS_DeleteProperty(ctx, object, key, JS_PROP_THROW);
    JS_FreeAtom(ctx, key);
    return result < 0 ? -1 : 0;
}

/* Defines a method as the built-in ones are: writable, configurable and not enumerable. */
static int v8_define_method(JSContext *ctx, JSValueConst object, const char *name,
                            JSCFunction *function, int length)
{
    JSValue method = JS_NewCFunction(ctx, function, name, length);
    int flags = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE;
    return JS_DefinePropertyValueStr(ctx, object, name, method, flags) < 0 ? -1 : 0;
}

static void v8_append_number(StringBuffer *out, int number)
{
    char digits[16];
    snprintf(digits, sizeof(digits), "%d", number);
    string_buffer_puts8(out, digits);
}
