declare module 'skill-sandbox:*';

/** What componentize-qjs adds to the engine. */
declare const __cqjs: { runGc(): void };
