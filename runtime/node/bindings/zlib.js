export const bindings = {};
