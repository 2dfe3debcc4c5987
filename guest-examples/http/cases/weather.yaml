given:
  http:
    - { url: "https://weather.example/now?city=Oslo", json: { degrees: -3 } }
    - { url: "https://weather.example/now?city=Atlantis", delay: 5s, json: { degrees: 4 } }
    - { url: "https://weather.example/*", status: 404 }
cases:
  - name: the temperature is read out
    turns:
      - { request: LaunchRequest, says: "Which city?", calls: [] }
      - intent: WeatherIntent
        slots: { city: Oslo }
        says: It is -3 degrees in Oslo.
        calls: [{ service: http, operation: GET, url: "*city=Oslo" }]

  - name: a service that ${trouble} gets an apology
    examples:
      - { trouble: is slow, city: Atlantis, logged: Timeout }
      - { trouble: knows no such city, city: El Dorado, logged: status 404 }
    turns:
      - intent: WeatherIntent
        slots: { city: "${city}" }
        says: I cannot get the weather right now.
        logs: ${logged}
