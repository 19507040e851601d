//! Internal to Stile: Go templates with the Sprig functions.
