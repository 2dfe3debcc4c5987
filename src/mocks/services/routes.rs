//! The method and path of each operation, as in `ask-sdk-model`.

use percent_encoding::percent_decode_str;
use url::Url;

use self::Api::{Address, Products, Profile, Progressive, Reminders, Settings, Timers};
use crate::mocks::http::HttpRequest;

/// The ASK SDK's method names with a capital, but for `ProgressiveResponse`, which it calls `enqueue`.
pub const OPERATIONS: &[&str] = &{
    let mut names = [""; ROUTES.len()];
    let mut at = 0;
    while at < names.len() {
        names[at] = ROUTES[at].operation;
        at += 1;
    }
    names
};

#[derive(Clone, Copy)]
pub enum Api {
    Address,
    Profile,
    Settings,
    Progressive,
    Reminders,
    Timers,
    Products,
}

pub struct Route {
    pub api: Api,
    pub operation: &'static str,
    /// The method and the path, in which `*` is one segment.
    pattern: &'static str,
}

pub fn is_endpoint(url: &Url) -> bool {
    matches!(url.host_str(), Some("api.amazonalexa.com" | "api.eu.amazonalexa.com" | "api.fe.amazonalexa.com"))
}

pub fn operation_of(request: &HttpRequest) -> Option<&'static str> {
    find(request).map(|(route, _)| route.operation)
}

/// The route, and what its `*` stands for.
pub fn find(request: &HttpRequest) -> Option<(&'static Route, String)> {
    // Skills join `apiEndpoint` and the path in every way, and some SDKs leave a slash at the end.
    let segments = request.url.path().trim_matches('/').split('/');
    let segments: Vec<_> = segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy()).collect();
    ROUTES.iter().find_map(|route| {
        let (method, path) = route.pattern.split_once(" /")?;
        let pairs = || path.split('/').zip(&segments);
        let fits = method == request.method
            && path.split('/').count() == segments.len()
            && pairs().all(|(wanted, given)| wanted == "*" || wanted == given);
        fits.then(|| (route, pairs().filter(|(wanted, _)| *wanted == "*").map(|(_, given)| &**given).collect()))
    })
}

const fn route(api: Api, operation: &'static str, pattern: &'static str) -> Route {
    Route { api, operation, pattern }
}

const ROUTES: &[Route] = &[
    route(Address, "GetFullAddress", "GET /v1/devices/*/settings/address"),
    route(Address, "GetCountryAndPostalCode", "GET /v1/devices/*/settings/address/countryAndPostalCode"),
    route(Profile, "GetProfileName", "GET /v2/accounts/~current/settings/Profile.name"),
    route(Profile, "GetProfileGivenName", "GET /v2/accounts/~current/settings/Profile.givenName"),
    route(Profile, "GetProfileEmail", "GET /v2/accounts/~current/settings/Profile.email"),
    route(Profile, "GetProfileMobileNumber", "GET /v2/accounts/~current/settings/Profile.mobileNumber"),
    route(Profile, "GetPersonsProfileName", "GET /v2/persons/~current/profile/name"),
    route(Profile, "GetPersonsProfileGivenName", "GET /v2/persons/~current/profile/givenName"),
    route(Profile, "GetPersonsProfileMobileNumber", "GET /v2/persons/~current/profile/mobileNumber"),
    route(Settings, "GetSystemTimeZone", "GET /v2/devices/*/settings/System.timeZone"),
    route(Settings, "GetSystemDistanceUnits", "GET /v2/devices/*/settings/System.distanceUnits"),
    route(Settings, "GetSystemTemperatureUnit", "GET /v2/devices/*/settings/System.temperatureUnit"),
    route(Progressive, "ProgressiveResponse", "POST /v1/directives"),
    route(Reminders, "CreateReminder", "POST /v1/alerts/reminders"),
    route(Reminders, "GetReminders", "GET /v1/alerts/reminders"),
    route(Reminders, "GetReminder", "GET /v1/alerts/reminders/*"),
    route(Reminders, "UpdateReminder", "PUT /v1/alerts/reminders/*"),
    route(Reminders, "DeleteReminder", "DELETE /v1/alerts/reminders/*"),
    route(Timers, "CreateTimer", "POST /v1/alerts/timers"),
    route(Timers, "GetTimers", "GET /v1/alerts/timers"),
    route(Timers, "DeleteTimers", "DELETE /v1/alerts/timers"),
    route(Timers, "GetTimer", "GET /v1/alerts/timers/*"),
    route(Timers, "DeleteTimer", "DELETE /v1/alerts/timers/*"),
    route(Timers, "PauseTimer", "POST /v1/alerts/timers/*/pause"),
    route(Timers, "ResumeTimer", "POST /v1/alerts/timers/*/resume"),
    route(Products, "GetInSkillProducts", "GET /v1/users/~current/skills/~current/inSkillProducts"),
    route(Products, "GetInSkillProduct", "GET /v1/users/~current/skills/~current/inSkillProducts/*"),
    route(
        Products,
        "GetInSkillProductsTransactions",
        "GET /v1/users/~current/skills/~current/inSkillProductsTransactions",
    ),
    route(
        Products,
        "GetVoicePurchaseSetting",
        "GET /v1/users/~current/skills/~current/settings/voicePurchasing.enabled",
    ),
];
