/** These fields of the error that the work must end in. */
module.exports = async function failure(work, fields = ['name', 'code', 'message']) {
  try {
    await work();
  } catch (error) {
    return Object.fromEntries(fields.map((field) => [field, error[field]]));
  }
  throw new Error('the work should have failed');
};
