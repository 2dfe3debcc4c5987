"""Lambda's Python runtime, as a WebAssembly component. `component` is where it starts."""
