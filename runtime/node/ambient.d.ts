declare module "skill-sandbox:*";

// The build's tools are only ever installed in the cache.
declare module "@yowasp/clang";
declare module "diff";
