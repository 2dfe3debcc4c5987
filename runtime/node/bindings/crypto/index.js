export const bindings = { crypto: () => ({ createNativeKeyObjectClass: (f) => f(class {}), startLoadingCertificatesOffThread() {}, getFipsCrypto: () => 0, testFipsCrypto: () => false }) };
