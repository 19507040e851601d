//! Internal to Stile: a throw-away control plane, the demo and the end-to-end tests.
