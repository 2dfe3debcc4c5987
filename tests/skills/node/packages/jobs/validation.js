const failure = require('../failure');

const GOOD = { name: 'Zoë', age: '7', email: 'zoe@example.com' };
const BAD = { name: '', age: 'old', email: 'zoe@' };

module.exports = {
  zod() {
    const { z } = require('zod');
    const player = z.object({ name: z.string().min(1), age: z.coerce.number().int(), email: z.email(), level: z.enum(['easy', 'hard']).default('easy') });
    return [player.parse(GOOD), z.flattenError(player.safeParse(BAD).error), z.toJSONSchema(player).required];
  },

  joi() {
    const Joi = require('joi');
    const player = Joi.object({ name: Joi.string().required(), age: Joi.number().integer(), email: Joi.string().email() });
    return [player.validate(GOOD), player.validate(BAD, { abortEarly: false }).error.message];
  },

  ajv() {
    const Ajv = require('ajv');
    const properties = { name: { type: 'string', minLength: 1 }, age: { type: 'integer' }, email: { type: 'string', pattern: '^\\S+@\\S+$' } };
    const validate = new Ajv({ allErrors: true, coerceTypes: true }).compile({ type: 'object', properties });
    return [validate({ ...GOOD }), validate({ ...BAD }), validate.errors];
  },

  async yup() {
    const { number, object, string } = require('yup');
    const player = object({ name: string().required(), age: number().integer(), email: string().email() });
    return [await player.validate(GOOD), await failure(() => player.validate(BAD, { abortEarly: false }), ['name', 'errors'])];
  },

  validator() {
    const validator = require('validator');
    return [
      [GOOD.email, BAD.email].map((email) => validator.isEmail(email)),
      validator.isURL('https://example.com/a?b=c'),
      validator.isPostalCode('SW1A 1AA', 'GB'),
      validator.isDate('2026-02-30'),
      validator.escape('<a & b>'),
    ];
  },
};
