// What the runtime knows about particular libraries. Their answers stay their own; only their cost changes.
import { keepShapes } from "../core/heap.js";
import { cache, hooks } from "../core/modules.js";
import * as v2 from "./aws-v2.js";
import * as v3 from "./aws-v3.js";

const AWS_V2 = /\/aws-sdk(@\d+)?\//;
const AWS_V3 = /\/@(aws|aws-sdk|smithy)\//;
const DOCUMENT_CLIENT_V3 = /\/@aws-sdk\/lib-dynamodb(@\d+)?\/dist-cjs\/index\.js$/;
const CLIENT_V3 = /\/@aws-sdk\/client-(dynamodb|s3)(@\d+)?\/dist-cjs\/index\.js$/;
const ASK_CORE = /\/ask-sdk-core(@\d+)?\/dist\/index\.js$/;
const ALEXA_LOCALES =
  "ar-SA de-DE en-AU en-CA en-GB en-IN en-US es-ES es-MX es-US fr-CA fr-FR hi-IN it-IT ja-JP nl-NL pt-BR";

/** Whether a file's top level depends on the case only in ways that its adapter makes good. @param {string} filename */
export const isTrusted = (filename) => AWS_V2.test(filename);

/**
 * Whether what a file's top level does with the world never shows. lodash times its own set-up to find hot functions,
 * and debug lists the environment for settings that only count once `DEBUG` is set.
 * @param {string} filename
 */
export const hasIdleEffects = (filename) => /\/lodash[^/]*\/|\/debug(@\d+)?\/src\/node\.js$/.test(filename);

hooks.rewrite = (filename, text) => {
  if (AWS_V2.test(filename)) return filename.endsWith("/clients/all.js") ? v2.listClients(text) : text;
  if (AWS_V3.test(filename)) return DOCUMENT_CLIENT_V3.test(filename) ? v3.exposeMarshalling(text) : text;
  v3.watchForMiddleware(text);
  return text;
};

hooks.loaded = (module) => {
  const { filename } = module;
  if (!filename.includes("aws-sdk")) return;
  if (DOCUMENT_CLIENT_V3.test(filename)) v3.shortenDocumentClient(module);
  if (!AWS_V2.test(filename)) return;
  if (filename.endsWith("/clients/all.js")) v2.loadClientsLazily(module);
  if (filename.endsWith("/lib/dynamodb/document_client.js")) v2.shortenDocumentClient(module);
};

/**
 * Does in the snapshot what libraries put off until first use, so that no instance has to.
 * @param {string[]} words The AWS services that the skill's own source names.
 */
export function warmLibraries(words) {
  const modules = Object.values(cache);
  for (const module of modules) {
    if (module.filename.endsWith("/lib/node_loader.js") && AWS_V2.test(module.filename)) v2.warm(module, words);
    if (ASK_CORE.test(module.filename)) keepAskShapes(module.exports);
    // It only saves time, so it may fail in a release that differs.
    if (CLIENT_V3.test(module.filename)) v3.warmClient(module).catch(() => {});
  }
  if (modules.some(({ filename }) => filename.includes("/i18next/"))) {
    for (const locale of ALEXA_LOCALES.split(" ")) {
      for (const name of [locale, locale.slice(0, 2)])
        new Intl.PluralRules(Intl.getCanonicalLocales(name)[0]).select(1);
    }
  }
}

/** The two large objects that the ASK SDK builds for each request. @param {any} sdk */
function keepAskShapes({ AttributesManagerFactory, ResponseFactory }) {
  keepShapes([AttributesManagerFactory?.init({ requestEnvelope: {} }), ResponseFactory?.init()]);
}
