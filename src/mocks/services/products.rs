//! In-skill products.

use serde_json::{Map, Value, json};

use super::account::check_choice;
use super::{Call, Outcome, Trade, error, ok, require};

pub const PRODUCT_FIELDS: &[&str] = &[
    "productId",
    "referenceName",
    "name",
    "type",
    "summary",
    "purchasable",
    "entitled",
    "entitlementReason",
    "activeEntitlementCount",
    "purchaseMode",
];

type Declared = Map<String, Value>;

/// The query parameter, the field that it filters by, and the values of both.
const FILTERS: [(&str, &str, &[&str]); 3] = [
    ("purchasable", "purchasable", &["PURCHASABLE", "NOT_PURCHASABLE"]),
    ("entitled", "entitled", &["ENTITLED", "NOT_ENTITLED"]),
    ("productType", "type", &["ENTITLEMENT", "SUBSCRIPTION", "CONSUMABLE"]),
];
const PAGE: usize = 100;

pub fn validate(declared: &Declared) -> Result<(), String> {
    let name = declared.get("referenceName").and_then(Value::as_str).ok_or("a product needs a `referenceName`")?;
    let product = complete(declared);
    let choices = FILTERS.into_iter().map(|(_, field, values)| (field, values));
    let others: [(&str, &[&str]); 2] = [
        ("entitlementReason", &["PURCHASED", "NOT_PURCHASED", "AUTO_ENTITLED", "BUNDLE_ENTITLED"]),
        ("purchaseMode", &["TEST", "LIVE"]),
    ];
    let checked = choices.chain(others).try_for_each(|(field, values)| check_choice(&product, field, values));
    checked.map_err(|reason| format!("product `{name}`: {reason}"))
}

pub(super) fn serve(declared: &[Declared], call: &Call) -> Outcome {
    let mut products = declared.iter().map(complete);
    match call.operation {
        "GetInSkillProducts" => list(products.collect(), call),
        "GetInSkillProduct" => match products.find(|product| product["productId"] == call.id) {
            Some(product) => ok(&product.into()),
            None => Err(error(404, "NOT_FOUND", "No product in `given.user.products` has this `productId`.")),
        },
        // These are a child's requests to buy, which a case has no way to declare.
        "GetInSkillProductsTransactions" => ok(&json!({"results": [], "metadata": {"resultSet": {"nextToken": null}}})),
        _ => ok(&true.into()),
    }
}

fn list(mut products: Vec<Declared>, call: &Call) -> Outcome {
    for (parameter, field, values) in FILTERS {
        if let Some(wanted) = call.parameter(parameter) {
            require(values.contains(&wanted.as_str()), "INVALID_INPUT", &format!("`{parameter}` is not valid."))?;
            products.retain(|product| product[field] == wanted);
        }
    }
    let number = |name, default| call.parameter(name).map_or(Some(default), |text| text.parse::<usize>().ok());
    let (Some(start), Some(size @ 1..=PAGE)) = (number("nextToken", 0), number("maxResults", PAGE)) else {
        return Err(error(400, "INVALID_INPUT", "`nextToken` or `maxResults` is not valid."));
    };
    let next = Some(start.saturating_add(size)).filter(|next| *next < products.len()).map(|next| next.to_string());
    let page: Vec<_> = products.into_iter().skip(start).take(size).collect();
    ok(&json!({"inSkillProducts": page, "isTruncated": next.is_some(), "nextToken": next}))
}

/// A completed product after one purchase or refund.
pub(super) fn traded(mut product: Declared, trade: Trade) -> Declared {
    let count = product["activeEntitlementCount"].as_u64().unwrap_or(0);
    let count = match trade {
        Trade::Buy => count.saturating_add(1),
        Trade::Refund => count.saturating_sub(1),
    };
    // These follow from the count.
    product.retain(|field, _| !matches!(field.as_str(), "entitled" | "entitlementReason" | "purchasable"));
    product.insert("activeEntitlementCount".into(), count.into());
    complete(&product)
}

/// Fills in what the case leaves out. `entitled` and `purchasable` may be declared as booleans.
pub(super) fn complete(declared: &Declared) -> Declared {
    let given = |field| declared.get(field).unwrap_or(&Value::Null);
    let name = given("referenceName").as_str().unwrap_or_default();
    let is_owned = match given("entitled") {
        Value::Null => given("activeEntitlementCount").as_u64() > Some(0),
        stated => stated == true || stated == "ENTITLED",
    };
    let is_for_sale = given("purchasable").as_bool().unwrap_or(!is_owned || given("type") == "CONSUMABLE");
    let defaults: [Value; PRODUCT_FIELDS.len()] = [
        format!("amzn1.adg.product.{name}").into(),
        name.into(),
        name.into(),
        "ENTITLEMENT".into(),
        declared.get("name").cloned().unwrap_or(name.into()),
        if is_for_sale { "PURCHASABLE" } else { "NOT_PURCHASABLE" }.into(),
        if is_owned { "ENTITLED" } else { "NOT_ENTITLED" }.into(),
        if is_owned { "PURCHASED" } else { "NOT_PURCHASED" }.into(),
        u8::from(is_owned).into(),
        "TEST".into(),
    ];
    let fill = |(field, default): (&&str, Value)| {
        let stated = declared.get(*field).filter(|value| !value.is_boolean());
        ((*field).to_owned(), stated.cloned().unwrap_or(default))
    };
    PRODUCT_FIELDS.iter().zip(defaults).map(fill).collect()
}
