Object.defineProperty(exports, '__esModule', { value: true });
exports.default = 'still a property';
