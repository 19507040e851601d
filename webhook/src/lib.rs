//! Internal to Stile: the admission webhook server.
