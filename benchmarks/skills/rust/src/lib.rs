//! Adds up numbers, as `../node` does.

use serde::{Deserialize, Serialize};
use skill_sandbox_guest::{Request, Response, Result};

#[derive(Default, Serialize, Deserialize)]
struct Sum {
    total: i64,
}

skill_sandbox_guest::skill!(handle);

fn handle(request: &Request) -> Result<Response> {
    let Sum { mut total } = request.attributes()?.unwrap_or_default();
    Ok(match request.name() {
        "LaunchRequest" => {
            Response::ask("Welcome. What shall I add?", "What shall I add?").attributes(&Sum { total })?
        }
        "AddIntent" => {
            total += request.slot("n").and_then(|n| n.value.as_deref()?.parse().ok()).unwrap_or(0);
            Response::ask(format!("That makes {total}. What next?"), "What next?").attributes(&Sum { total })?
        }
        "SessionEndedRequest" => Response::default(),
        _ => Response::tell(format!("The total is {total}. Goodbye.")),
    })
}
