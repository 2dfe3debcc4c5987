//! What a user agrees to during a case, on top of the account that the case declares.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::{Account, products};

#[derive(Clone, Debug, Default)]
pub struct Grants {
    pub permissions: Vec<String>,
    /// With the product's id, in order.
    pub trades: Vec<(Trade, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trade {
    Buy,
    Refund,
}

/// How a user stands with a product.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub is_owned: bool,
    pub is_for_sale: bool,
}

impl Grants {
    /// `None` if no declared product has this id.
    pub fn standing(&self, declared: &[Map<String, Value>], id: &str) -> Option<Standing> {
        let product = self.products(declared).find(|product| product["productId"] == id)?;
        Some(Standing {
            is_owned: product["entitled"] == "ENTITLED",
            is_for_sale: product["purchasable"] == "PURCHASABLE",
        })
    }

    /// The account as it is now.
    pub(super) fn applied_to<'a>(&self, account: &'a Account) -> Cow<'a, Account> {
        if self.permissions.is_empty() && self.trades.is_empty() {
            return Cow::Borrowed(account);
        }
        Cow::Owned(Account {
            permissions: [&account.permissions[..], &self.permissions].concat(),
            products: self.products(&account.products).collect(),
            ..account.clone()
        })
    }

    fn products(&self, declared: &[Map<String, Value>]) -> impl Iterator<Item = Map<String, Value>> {
        declared.iter().map(products::complete).map(|product| {
            self.trades.iter().fold(product, |product, (trade, id)| {
                if product["productId"] == *id { products::traded(product, *trade) } else { product }
            })
        })
    }
}
