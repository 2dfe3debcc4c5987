//! The DynamoDB mock against dynalite.
