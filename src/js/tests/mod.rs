mod convert;
mod outline;
mod resolve;
