// The runtime's entry. The engine runs it once, before the first snapshot, and then calls the hooks.
import { bindings } from "./bindings/index.js";
import { hooks } from "./core/engine.js";
import { installGlobals } from "./core/globals.js";
import { bootLibrary } from "./core/library.js";
import { prepare } from "./lambda/prepare.js";
import { handle, start } from "./lambda/runtime.js";
import { installCommonJs } from "./modules/commonjs.js";

Object.assign(hooks, { handle, prepare, start });
bootLibrary(bindings);
installCommonJs();
installGlobals();
