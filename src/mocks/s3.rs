//! S3 objects.
