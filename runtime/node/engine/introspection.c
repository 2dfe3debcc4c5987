// What V8 tells Node about a value, and JavaScript cannot find out.

static JSValue native_has_class(JSContext *ctx, JSValueConst this_val, int argc, JSValueConst *argv, int class)
{
    return js_bool(JS_GetClassID(argv[0]) == (JSClassID)class);
}

static JSValue pair(JSContext *ctx, JSValueConst first, JSValueConst second)
{
    JSValueConst both[] = {first, second};
    return js_create_array(ctx, 2, both);
}

// [state, result], where the states are pending, fulfilled and rejected.
NATIVE(native_promise_details)
{
    JSPromiseData *promise = JS_GetOpaque(argv[0], JS_CLASS_PROMISE);
    return promise ? pair(ctx, js_int32(promise->promise_state), promise->promise_result) : JS_UNDEFINED;
}

// [target, handler].
NATIVE(native_proxy_details)
{
    JSProxyData *proxy = JS_GetOpaque(argv[0], JS_CLASS_PROXY);
    if (!proxy)
        return JS_UNDEFINED;
    return proxy->is_revoked ? pair(ctx, JS_NULL, JS_NULL) : pair(ctx, proxy->target, proxy->handler);
}

// [entries, whether they are keys and values in turn], of a collection or of what its iterator has left.
NATIVE(native_preview_entries)
{
    JSClassID class = JS_GetClassID(argv[0]);
    JSValueConst collection = argv[0];
    JSIteratorKindEnum kind = class == JS_CLASS_MAP || class == JS_CLASS_WEAKMAP ? JS_ITERATOR_KIND_KEY_AND_VALUE
                                                                                 : JS_ITERATOR_KIND_KEY;
    JSMapRecord *visited = NULL;
    if (class == JS_CLASS_MAP_ITERATOR || class == JS_CLASS_SET_ITERATOR) {
        JSMapIteratorData *iterator = JS_GetOpaque(argv[0], class);
        collection = iterator->obj;
        kind = iterator->kind;
        visited = iterator->cur_record;
        class = JS_GetClassID(collection);
    }
    JSValue entries = JS_NewArray(ctx);
    if (class >= JS_CLASS_MAP && class <= JS_CLASS_WEAKSET) {
        JSMapState *map = JS_GetOpaque(collection, class);
        bool is_set = class == JS_CLASS_SET || class == JS_CLASS_WEAKSET;
        uint32_t count = 0;
        for (struct list_head *at = (visited ? &visited->link : &map->records)->next; at != &map->records; at = at->next) {
            JSMapRecord *record = list_entry(at, JSMapRecord, link);
            if (record->empty)
                continue;
            if (kind != JS_ITERATOR_KIND_VALUE)
                JS_SetPropertyUint32(ctx, entries, count++, js_dup(record->key));
            if (kind != JS_ITERATOR_KIND_KEY)
                JS_SetPropertyUint32(ctx, entries, count++, js_dup(is_set ? record->key : record->value));
        }
    }
    JSValue result = pair(ctx, entries, js_bool(kind == JS_ITERATOR_KIND_KEY_AND_VALUE));
    JS_FreeValue(ctx, entries);
    return result;
}

// An object's own keys that are not array indices. It must not take as long as listing a large buffer's would.
NATIVE(native_named_keys)
{
    JSValue keys = JS_NewArray(ctx);
    if (!JS_IsObject(argv[0]))
        return keys;
    bool only_enumerable = JS_ToBool(ctx, argv[1]);
    JSShape *shape = JS_VALUE_GET_OBJ(argv[0])->shape;
    uint32_t count = 0, index;
    for (JSAtomKindEnum kind = JS_ATOM_KIND_STRING; kind <= JS_ATOM_KIND_SYMBOL; kind++) {
        for (int at = 0; at < shape->prop_count; at++) {
            JSShapeProperty *property = &get_shape_prop(shape)[at];
            if (property->atom == JS_ATOM_NULL || JS_AtomGetKind(ctx, property->atom) != kind)
                continue;
            if (JS_AtomIsArrayIndex(ctx, &index, property->atom))
                continue;
            if (!only_enumerable || property->flags & JS_PROP_ENUMERABLE)
                JS_SetPropertyUint32(ctx, keys, count++, JS_AtomToValue(ctx, property->atom));
        }
    }
    return keys;
}

// The name of the engine's class for an object, such as `Object` for a plain one or an instance of a user's class.
NATIVE(native_class_name)
{
    JSClassID class = JS_GetClassID(argv[0]);
    return class ? JS_AtomToString(ctx, ctx->rt->class_array[class].class_name) : JS_UNDEFINED;
}

// A key that no reflection lists.
NATIVE(native_private_symbol)
{
    const char *description = JS_ToCString(ctx, argv[0]);
    if (!description)
        return JS_EXCEPTION;
    JSValue symbol = JS_NewPrivateSymbol(ctx, description);
    JS_FreeCString(ctx, description);
    return symbol;
}

// The files of the functions that are running, innermost first.
NATIVE(native_running_files)
{
    enum { MOST = 100 };
    JSValue files = JS_NewArray(ctx);
    uint32_t count = 0;
    for (JSStackFrame *frame = ctx->rt->current_stack_frame; frame && count < MOST; frame = frame->prev_frame) {
        JSFunctionBytecode *code = JS_GetFunctionBytecode(frame->cur_func);
        if (code)
            JS_SetPropertyUint32(ctx, files, count++, JS_AtomToString(ctx, code->filename));
    }
    return files;
}

#define CLASS_TEST(name, class) JS_CFUNC_MAGIC_DEF(name, 1, native_has_class, class)

static void install_introspection(JSContext *ctx, JSValueConst engine)
{
    static const JSCFunctionListEntry class_tests[] = {
        CLASS_TEST("isArrayBuffer", JS_CLASS_ARRAY_BUFFER),
        CLASS_TEST("isBigIntObject", JS_CLASS_BIG_INT),
        CLASS_TEST("isBooleanObject", JS_CLASS_BOOLEAN),
        CLASS_TEST("isDataView", JS_CLASS_DATAVIEW),
        CLASS_TEST("isDate", JS_CLASS_DATE),
        CLASS_TEST("isMap", JS_CLASS_MAP),
        CLASS_TEST("isMapIterator", JS_CLASS_MAP_ITERATOR),
        CLASS_TEST("isModuleNamespaceObject", JS_CLASS_MODULE_NS),
        CLASS_TEST("isNativeError", JS_CLASS_ERROR),
        CLASS_TEST("isNumberObject", JS_CLASS_NUMBER),
        CLASS_TEST("isPromise", JS_CLASS_PROMISE),
        CLASS_TEST("isProxy", JS_CLASS_PROXY),
        CLASS_TEST("isRegExp", JS_CLASS_REGEXP),
        CLASS_TEST("isSet", JS_CLASS_SET),
        CLASS_TEST("isSetIterator", JS_CLASS_SET_ITERATOR),
        CLASS_TEST("isSharedArrayBuffer", JS_CLASS_SHARED_ARRAY_BUFFER),
        CLASS_TEST("isStringObject", JS_CLASS_STRING),
        CLASS_TEST("isSymbolObject", JS_CLASS_SYMBOL),
        CLASS_TEST("isWeakMap", JS_CLASS_WEAKMAP),
        CLASS_TEST("isWeakSet", JS_CLASS_WEAKSET),
    };
    static const JSCFunctionListEntry functions[] = {
        JS_OBJECT_DEF("classTests", class_tests, countof(class_tests), JS_PROP_C_W_E),
        JS_CFUNC_DEF("promiseDetails", 1, native_promise_details),
        JS_CFUNC_DEF("proxyDetails", 1, native_proxy_details),
        JS_CFUNC_DEF("previewEntries", 1, native_preview_entries),
        JS_CFUNC_DEF("namedKeys", 2, native_named_keys),
        JS_CFUNC_DEF("className", 1, native_class_name),
        JS_CFUNC_DEF("privateSymbol", 1, native_private_symbol),
        JS_CFUNC_DEF("runningFiles", 0, native_running_files),
    };
    JS_SetPropertyFunctionList(ctx, engine, functions, countof(functions));
}
