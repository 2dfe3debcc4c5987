//! What the mocks of AWS services have in common.

use url::Url;

/// The most data that one mock stores for one case.
pub const STORAGE_LIMIT: usize = 256 << 20;

/// The same on every response, so that transcripts repeat.
pub const REQUEST_ID: &str = "SKILLSANDBOX0000";

/// The labels of the host before AWS's domain: `["dynamodb", "eu-west-1"]`. None for any other host or port.
pub fn service_labels(url: &Url) -> Vec<&str> {
    if url.port().is_some() {
        return Vec::new();
    }
    let host = url.host_str().unwrap_or_default();
    let domains = [".amazonaws.com", ".amazonaws.com.cn", ".api.aws"];
    let service = domains.iter().find_map(|domain| host.strip_suffix(domain));
    service.map(|service| service.split('.').collect()).unwrap_or_default()
}

/// By its shape, as in `eu-west-1`, since regions are added all the time.
pub fn is_region(label: &str) -> bool {
    label.contains('-') && label.ends_with(|c: char| c.is_ascii_digit()) && !label.starts_with("s3")
}

pub fn storage_limit_reason(service: &str) -> String {
    format!("the {service} mock holds at most {} MiB for one case", STORAGE_LIMIT >> 20)
}
