//! Internal to Stile: validates, defaults and renders each kind of policy.
