// Compiles scripts and ES modules, and links modules as the runtime's JavaScript directs.
//
// JavaScript holds a module as its address. Modules are never freed once they are loaded.

static JSModuleDef *module_at(JSValueConst address)
{
    return (JSModuleDef *)(uintptr_t)JS_VALUE_GET_INT(address);
}

// (text, file, number of the first line, whether it is a module) to bytecode.
NATIVE(native_compile)
{
    size_t length;
    JSEvalOptions options = {.version = JS_EVAL_OPTIONS_VERSION, .eval_flags = JS_EVAL_FLAG_COMPILE_ONLY};
    if (JS_ToInt32(ctx, &options.line_num, argv[2]))
        return JS_EXCEPTION;
    if (JS_ToBool(ctx, argv[3]))
        options.eval_flags |= JS_EVAL_TYPE_MODULE;
    const char *text = JS_ToCStringLen(ctx, &length, argv[0]);
    options.filename = JS_ToCString(ctx, argv[1]);
    JSValue code = text && options.filename ? JS_Eval2(ctx, text, length, &options) : JS_EXCEPTION;
    JS_FreeCString(ctx, text);
    JS_FreeCString(ctx, options.filename);
    if (JS_IsException(code))
        return code;

    uint8_t *bytes = JS_WriteObject(ctx, &length, code, JS_WRITE_OBJ_BYTECODE);
    JS_FreeValue(ctx, code);
    if (JS_VALUE_GET_TAG(code) == JS_TAG_MODULE)
        js_free_module_def(ctx, JS_VALUE_GET_PTR(code));
    if (!bytes)
        return JS_EXCEPTION;
    JSValue result = JS_NewUint8ArrayCopy(ctx, bytes, length);
    js_free(ctx, bytes);
    return result;
}

// Runs a script's bytecode and gives its value, or gives the module that a module's bytecode holds.
NATIVE(native_load)
{
    Span bytes;
    if (!find_bytes(argv[0], &bytes))
        return JS_ThrowTypeError(ctx, "bytecode expected");
    JSValue code = JS_ReadObject(ctx, (const uint8_t *)bytes.start, bytes.length, JS_READ_OBJ_BYTECODE);
    if (JS_VALUE_GET_TAG(code) == JS_TAG_MODULE)
        return js_int32((uintptr_t)JS_VALUE_GET_PTR(code));
    return JS_IsException(code) ? code : JS_EvalFunction(ctx, code);
}

// [global object, `load` for it] of a new realm.
NATIVE(native_new_realm)
{
    JSContext *realm = JS_NewContext(ctx->rt);
    if (!realm)
        return JS_ThrowOutOfMemory(ctx);
    JSValue parts[] = {JS_GetGlobalObject(realm), JS_NewCFunction(realm, native_load, "load", 1)};
    // Its functions keep it alive.
    JS_FreeContext(realm);
    return JS_NewArrayFrom(ctx, 2, parts);
}

// For each module that it imports: [specifier, whether it has attributes, the names that it takes from it].
NATIVE(native_module_requests)
{
    JSModuleDef *module = module_at(argv[0]);
    JSValue requests = JS_NewArray(ctx);
    for (int at = 0; at < module->req_module_entries_count; at++) {
        JSValue names = JS_NewArray(ctx);
        uint32_t count = 0;
        for (int entry = 0; entry < module->import_entries_count; entry++) {
            JSImportEntry *import = &module->import_entries[entry];
            if (import->req_module_idx == at && import->import_name != JS_ATOM__star_)
                JS_SetPropertyUint32(ctx, names, count++, JS_AtomToString(ctx, import->import_name));
        }
        for (int entry = 0; entry < module->export_entries_count; entry++) {
            JSExportEntry *export = &module->export_entries[entry];
            bool is_passed_on = export->export_type == JS_EXPORT_TYPE_INDIRECT && export->u.req_module_idx == at;
            if (is_passed_on && export->local_name != JS_ATOM__star_)
                JS_SetPropertyUint32(ctx, names, count++, JS_AtomToString(ctx, export->local_name));
        }
        JSReqModuleEntry *request = &module->req_module_entries[at];
        JSValue parts[] = {JS_AtomToString(ctx, request->module_name), js_dup(request->attributes), names};
        JS_SetPropertyUint32(ctx, requests, at, JS_NewArrayFrom(ctx, 3, parts));
    }
    return requests;
}

// (module, the module for each of its requests).
NATIVE(native_connect_module)
{
    JSModuleDef *module = module_at(argv[0]);
    for (int at = 0; at < module->req_module_entries_count; at++)
        module->req_module_entries[at].module = module_at(JS_GetPropertyUint32(ctx, argv[1], at));
    module->resolved = true;
    return JS_UNDEFINED;
}

NATIVE(native_module_has_export)
{
    JSModuleDef *owner;
    JSExportEntry *entry;
    JSAtom name = JS_ValueToAtom(ctx, argv[1]);
    JSResolveResultEnum found = js_resolve_export(ctx, &owner, &entry, module_at(argv[0]), name);
    JS_FreeAtom(ctx, name);
    return found == JS_RESOLVE_RES_EXCEPTION ? JS_EXCEPTION : js_bool(found != JS_RESOLVE_RES_NOT_FOUND);
}

NATIVE(native_module_awaits)
{
    return js_bool(module_at(argv[0])->has_tla);
}

static int run_synthetic_module(JSContext *ctx, JSModuleDef *module)
{
    JSValue values = JS_Call(ctx, module->private_value, JS_UNDEFINED, 0, NULL);
    if (JS_IsException(values))
        return -1;
    for (int at = 0; at < module->export_entries_count; at++)
        set_value(ctx, module->export_entries[at].u.local.var_ref->pvalue, JS_GetPropertyUint32(ctx, values, at));
    JS_FreeValue(ctx, values);
    return 0;
}

// (names, a function that gives their values when the module's turn comes).
NATIVE(native_synthetic_module)
{
    uint32_t count;
    JSModuleDef *module = JS_NewCModule(ctx, "sandbox:synthetic", run_synthetic_module);
    if (!module || js_get_length32(ctx, &count, argv[0]))
        return JS_EXCEPTION;
    for (uint32_t at = 0; at < count; at++) {
        JSValue text = JS_GetPropertyUint32(ctx, argv[0], at);
        JSAtom name = JS_ValueToAtom(ctx, text);
        JSExportEntry *added = add_export_entry2(ctx, NULL, module, JS_ATOM_NULL, name, JS_EXPORT_TYPE_LOCAL);
        JS_FreeAtom(ctx, name);
        JS_FreeValue(ctx, text);
        if (!added)
            return JS_EXCEPTION;
    }
    module->private_value = js_dup(argv[1]);
    module->resolved = true;
    return js_int32((uintptr_t)module);
}

// Links a connected module and runs it. Gives a promise.
NATIVE(native_evaluate_module)
{
    JSModuleDef *module = module_at(argv[0]);
    if (module->status == JS_MODULE_STATUS_EVALUATING)
        return JS_UNDEFINED;
    if (js_create_module_function(ctx, module) || js_link_module(ctx, module))
        return JS_EXCEPTION;
    return js_evaluate_module(ctx, module);
}

NATIVE(native_module_namespace)
{
    return JS_GetModuleNamespace(ctx, module_at(argv[0]));
}

NATIVE(native_module_meta)
{
    return JS_GetImportMeta(ctx, module_at(argv[0]));
}

static void import_dynamically(
    JSContext *ctx, const char *importer, const char *specifier, JSValue settlers, JSValueConst attributes, void *opaque)
{
    JSValue arguments[] = {JS_NewString(ctx, specifier), JS_NewString(ctx, importer), js_dup(attributes), settlers};
    JSValue result = call_hook(ctx, "importDynamically", countof(arguments), vc(arguments));
    for (size_t at = 0; at < countof(arguments); at++)
        JS_FreeValue(ctx, arguments[at]);
    JS_FreeValue(ctx, JS_IsException(result) ? JS_GetException(ctx) : result);
}

// Only the runtime's own modules come this way, as it boots.
static JSModuleDef *load_runtime_module(JSContext *ctx, const char *name, void *opaque)
{
    JSValue file = JS_NewString(ctx, name);
    JSValue source = ask_host(ctx, "runtime.source", 1, vc(&file));
    Span text = JS_IsException(source) ? (Span){0} : to_utf8(ctx, source);
    JSValue code = JS_EXCEPTION;
    if (text.start)
        code = JS_Eval(ctx, text.start, text.length, name, JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY);
    JS_FreeCString(ctx, text.start);
    JS_FreeValue(ctx, source);
    JS_FreeValue(ctx, file);
    return JS_IsException(code) ? NULL : JS_VALUE_GET_PTR(code);
}

static void install_code(JSContext *ctx, JSValueConst engine)
{
    static const JSCFunctionListEntry functions[] = {
        JS_CFUNC_DEF("compile", 4, native_compile),
        JS_CFUNC_DEF("load", 1, native_load),
        JS_CFUNC_DEF("newRealm", 0, native_new_realm),
        JS_CFUNC_DEF("moduleRequests", 1, native_module_requests),
        JS_CFUNC_DEF("connectModule", 2, native_connect_module),
        JS_CFUNC_DEF("moduleHasExport", 2, native_module_has_export),
        JS_CFUNC_DEF("moduleAwaits", 1, native_module_awaits),
        JS_CFUNC_DEF("syntheticModule", 2, native_synthetic_module),
        JS_CFUNC_DEF("evaluateModule", 1, native_evaluate_module),
        JS_CFUNC_DEF("moduleNamespace", 1, native_module_namespace),
        JS_CFUNC_DEF("moduleMeta", 1, native_module_meta),
    };
    JS_SetPropertyFunctionList(ctx, engine, functions, countof(functions));
    JS_SetModuleLoaderFunc(ctx->rt, NULL, load_runtime_module, NULL);
    ctx->rt->dynamic_import = import_dynamically;
}
