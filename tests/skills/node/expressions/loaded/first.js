exports.early = 1;
exports.seenBySecond = require('./second').seen;
exports.late = 2;
