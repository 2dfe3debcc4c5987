# The probe's orders: it has one fault to find.
given:
  model: models
  env:
    AMAZON.HelpIntent: '{"do": [{"error": "no help here"}]}'
