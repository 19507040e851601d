//! Internal to Stile: decides admission requests.
