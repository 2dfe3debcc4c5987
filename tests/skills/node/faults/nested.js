exports.explode = function explode() {
  throw new RangeError('out of questions');
};
