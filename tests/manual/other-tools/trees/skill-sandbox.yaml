# A tree is in `en-GB`, for which the quiz has no model.
given: { i18n: ../strings.json }
