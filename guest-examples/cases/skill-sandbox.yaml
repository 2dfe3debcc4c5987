given:
  locales: [en-US, de-DE]
  i18n: ../strings.json
  model: ../models
  persistence: { table: Scores }
  rules: { question-mark: error }
