//! Internal to Stile: watches, status, certificates and webhook configurations.
