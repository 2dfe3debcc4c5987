/** The value, or these fields of the error. */
module.exports = async function attempt(work, fields = ['name', 'code', 'message']) {
  try {
    return await work();
  } catch (error) {
    return { threw: Object.fromEntries(fields.map((field) => [field, error[field]])) };
  }
};
