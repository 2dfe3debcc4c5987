//! Spoken input against interaction models.
