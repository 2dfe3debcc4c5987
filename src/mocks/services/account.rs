//! The user's account as a case declares it, and the APIs that read it: address, profile and device settings.

use serde_json::{Map, Value, json};

use super::{Call, Outcome, error, ok, products};
use crate::mocks::http::HttpResponse;

#[derive(Clone, Debug, Default)]
pub struct Account {
    /// The scopes that the user has granted.
    pub permissions: Vec<String>,
    pub profile: Map<String, Value>,
    pub address: Map<String, Value>,
    /// Each has a `referenceName`. Its other fields have defaults.
    pub products: Vec<Map<String, Value>>,
    pub settings: Map<String, Value>,
}

pub const SCOPES: &[&str] = &[
    FULL_ADDRESS[0],
    FULL_ADDRESS[1],
    POSTAL_CODE[0],
    POSTAL_CODE[1],
    NAME,
    GIVEN_NAME,
    EMAIL,
    MOBILE_NUMBER,
    REMINDERS,
    TIMERS,
    // No mock asks for these, but a skill may look for them in the request.
    "alexa::devices:all:geolocation:read",
    "alexa::devices:all:notifications:write",
    "alexa::household:lists:read",
    "alexa::household:lists:write",
    "alexa::person_id:read",
    "payments:autopay_consent",
];
pub const PROFILE_FIELDS: &[&str] = &["name", "givenName", "email", "mobileNumber"];
pub const ADDRESS_FIELDS: &[&str] = &[
    "addressLine1",
    "addressLine2",
    "addressLine3",
    "city",
    "districtOrCounty",
    "stateOrRegion",
    "countryCode",
    "postalCode",
];
pub const SETTINGS_FIELDS: &[&str] = &["distanceUnits", "temperatureUnit"];

// The manifest and the permission card spell the address scopes differently.
const FULL_ADDRESS: [&str; 2] = ["alexa::devices:all:address:full:read", "read::alexa:device:all:address"];
const POSTAL_CODE: [&str; 2] = [
    "alexa:devices:all:address:country_and_postal_code:read",
    "read::alexa:device:all:address:country_and_postal_code",
];
const NAME: &str = "alexa::profile:name:read";
const GIVEN_NAME: &str = "alexa::profile:given_name:read";
const EMAIL: &str = "alexa::profile:email:read";
const MOBILE_NUMBER: &str = "alexa::profile:mobile_number:read";
pub(super) const REMINDERS: &str = "alexa::alerts:reminders:skill:readwrite";
pub(super) const TIMERS: &str = "alexa::alerts:timers:skill:readwrite";

impl Account {
    /// Finds values that Alexa would never send. The names of fields and scopes are the reader's to check.
    pub fn validate(&self) -> Result<(), String> {
        let is_phone = |number: &Value| number.get("countryCode").is_some() && number.get("phoneNumber").is_some();
        if self.profile.get("mobileNumber").is_some_and(|number| !is_phone(number)) {
            return Err("`mobileNumber` must be a map of `countryCode` and `phoneNumber`".into());
        }
        check_choice(&self.settings, "distanceUnits", &["METRIC", "IMPERIAL"])?;
        check_choice(&self.settings, "temperatureUnit", &["CELSIUS", "FAHRENHEIT"])?;
        self.products.iter().try_for_each(products::validate)
    }

    pub(super) fn serve_address(&self, call: &Call) -> Outcome {
        let is_full = call.operation == "GetFullAddress";
        let (scopes, fields) =
            if is_full { (FULL_ADDRESS, ADDRESS_FIELDS) } else { (POSTAL_CODE, &["countryCode", "postalCode"][..]) };
        if !scopes.iter().chain(&FULL_ADDRESS).any(|scope| self.grants(scope)) {
            return Err(forbidden_address(&lacking(scopes[0])));
        }
        if call.id != call.caller.device_id {
            return Err(forbidden_address(OTHER_DEVICE));
        }
        if self.address.is_empty() {
            return Ok(HttpResponse::empty(204));
        }
        ok(&fields.iter().map(|field| (*field, self.address.get(*field).map_or(Value::Null, as_text))).collect())
    }

    pub(super) fn serve_profile(&self, call: &Call) -> Outcome {
        let (field, scope) = match call.operation.rsplit("Profile").next() {
            Some("GivenName") => ("givenName", GIVEN_NAME),
            Some("Email") => ("email", EMAIL),
            Some("MobileNumber") => ("mobileNumber", MOBILE_NUMBER),
            _ => ("name", NAME),
        };
        if !self.grants(scope) {
            return Err(error(403, "ACCESS_DENIED", &lacking(scope)));
        }
        self.profile.get(field).map_or(Ok(HttpResponse::empty(204)), |value| ok(&as_text(value)))
    }

    pub(super) fn serve_setting(&self, call: &Call) -> Outcome {
        if call.id != call.caller.device_id {
            return Err(error(403, "ACCESS_DENIED", OTHER_DEVICE));
        }
        let is_american = call.caller.locale.as_str().ends_with("-US");
        let (field, default) = match call.operation {
            "GetSystemDistanceUnits" => ("distanceUnits", if is_american { "IMPERIAL" } else { "METRIC" }),
            "GetSystemTemperatureUnit" => ("temperatureUnit", if is_american { "FAHRENHEIT" } else { "CELSIUS" }),
            _ => return ok(&call.caller.time_zone.into()),
        };
        ok(self.settings.get(field).unwrap_or(&default.into()))
    }

    /// Unlike the other APIs, reminders and timers answer 401 when the scope is lacking.
    pub(super) fn authorize_alerts(&self, scope: &str) -> Outcome<()> {
        if self.grants(scope) { Ok(()) } else { Err(error(401, "UNAUTHORIZED", &lacking(scope))) }
    }

    fn grants(&self, scope: &str) -> bool {
        self.permissions.iter().any(|granted| granted == scope)
    }
}

const OTHER_DEVICE: &str = "The token is not for this device; use the request's `deviceId`.";

pub(super) fn forbidden_address(message: &str) -> HttpResponse {
    HttpResponse::json(403, &json!({"type": "FORBIDDEN", "message": message}))
}

pub(super) fn check_choice(fields: &Map<String, Value>, name: &str, choices: &[&str]) -> Result<(), String> {
    match fields.get(name) {
        Some(value) if !choices.iter().any(|choice| value == choice) => {
            let hint = crate::suggest::hint(value.as_str().unwrap_or_default(), choices.iter().copied());
            Err(format!("`{name}` cannot be {value}; {hint}"))
        }
        _ => Ok(()),
    }
}

fn lacking(scope: &str) -> String {
    format!("Access denied (skill-sandbox: `given.user.permissions` lacks `{scope}`)")
}

/// Alexa sends postal codes and phone numbers as strings, and YAML reads them as numbers.
fn as_text(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.to_string().into(),
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), as_text(value))).collect(),
        _ => value.clone(),
    }
}
