exports.named = 1;
Object.assign(exports, { hidden: 2 });
