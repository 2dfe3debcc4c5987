//! Which of a project's files hold secrets. Names are paths below the skill's folder, with `/` between their parts.

use std::io::Cursor;

use wildmatch::WildMatch;

/// The files and folders in which a developer's tools keep their logins.
const TOOL_CREDENTIALS: [&str; 16] = [
    ".aws",
    ".azure",
    ".docker",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".ssh",
    ".vault-token",
    ".yarnrc",
    ".yarnrc.yml",
    "_netrc",
];
/// What tools leave in a project, and nobody deploys.
pub const LEFTOVERS: [&str; 15] = [
    ".ask",
    ".aws-sam",
    ".cache",
    ".direnv",
    ".git",
    ".hg",
    ".npm",
    ".nyc_output",
    ".pnpm-store",
    ".serverless",
    ".svn",
    ".terraform",
    ".tox",
    ".yarn",
    "__pycache__",
];
/// Key stores, what consoles name their downloads, and the settings of test tools, which hold tokens. In lower case.
const SECRET_NAMES: [&str; 18] = [
    "*.jks",
    "*.keystore",
    "*.p12",
    "*.pfx",
    "*.tfstate*",
    "*.tfvars",
    "*accesskeys.csv",
    "*credentials",
    "*credentials.csv",
    "*credentials.json",
    "botium*.json",
    "client_secret*.json",
    "secrets.json",
    "secrets.toml",
    "secrets.y*ml",
    "skill-sandbox.y*ml",
    "skill-testing.json",
    "testing.json",
];
/// A private key in PEM, AWS's credentials file, and the tokens of Login with Amazon.
const SECRET_CONTENT: [&str; 4] = ["PRIVATE KEY-----", "aws_secret_access_key", "Atza|", "Atzr|"];
/// Credentials are small, and a skill's data can be large.
const MAX_SEARCHED_BYTES: usize = 1 << 20;
const CODE_EXTENSIONS: [&str; 9] = ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx", "py"];

/// These belong to the developer and not to the skill, so not even a run from source gets them.
pub fn is_tool_credential(name: &str) -> bool {
    name.split('/').any(|part| TOOL_CREDENTIALS.contains(&part))
}

/// `.env`, `.env.local`, `.envrc`, `production.env` and the like.
pub fn is_dotenv(name: &str) -> bool {
    let file = file_name(name);
    file.starts_with(".env") || file.ends_with(".env")
}

/// Whether one of the skill's own files must stay out of anything that is passed on, such as a built skill.
pub fn is_private(name: &str, content: &[u8]) -> bool {
    let file = file_name(name).to_lowercase();
    if is_tool_credential(name) || is_dotenv(name) || file.starts_with('.') {
        return true;
    }
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    if CODE_EXTENSIONS.contains(&extension) {
        return false;
    }
    // Editors keep tokens in their hidden folders, as in `.vscode/launch.json`.
    let is_in_hidden_folder = name.split('/').any(|part| part.starts_with('.'));
    is_in_hidden_folder
        || SECRET_NAMES.iter().any(|pattern| WildMatch::new(pattern).matches(&file))
        || holds_secret_text(content)
        || extension == "zip" && zips_secret_file(content)
}

fn file_name(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, file)| file)
}

fn holds_secret_text(content: &[u8]) -> bool {
    content.len() <= MAX_SEARCHED_BYTES
        && str::from_utf8(content).is_ok_and(|text| SECRET_CONTENT.iter().any(|sign| text.contains(sign)))
}

/// A deployment package often lies beside the code that it was made from.
fn zips_secret_file(content: &[u8]) -> bool {
    let Ok(archive) = zip::ZipArchive::new(Cursor::new(content)) else { return false };
    archive.file_names().flatten().any(|name| is_private(&name, &[]))
}
