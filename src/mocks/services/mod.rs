//! The Alexa service APIs.
