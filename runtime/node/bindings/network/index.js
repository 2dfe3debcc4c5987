const f = () => new Promise(() => {});
globalThis.WebAssembly = { compile: f, instantiate: f };
export const bindings = { cares_wrap: () => ({ ChannelWrap: class {} }), http2: () => ({ setCallbackFunctions() {} }) };
