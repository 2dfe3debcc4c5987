//! DynamoDB, on the dynoxide engine.
